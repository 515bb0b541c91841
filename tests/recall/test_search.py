import json
import re

import pytest

from backstory.index import vectors
from tests.support.team import event
from tests.support.webhooks import ROOT


@pytest.fixture
def sample(team):
    """A team with the sample history in events/."""
    team.send(*map(json.loads, (ROOT / "events/history.jsonl").read_text().splitlines()))
    return team


def test_an_answer_cites_only_its_results_and_states_its_scope(sample):
    reply = sample.search("why are invoices in a relational database?")

    assert reply["results"][0]["source_id"] == "adr-7"
    assert "Keep invoices in Postgres" in reply["answer"]
    assert {int(n) for n in re.findall(r"\[(\d+)\]", reply["answer"])} <= set(range(1, len(reply["results"]) + 1))
    assert reply["scope"]["searched"] == 4
    assert reply["scope"]["degraded"] == []


def test_a_comment_stands_under_its_thread_unless_asked_otherwise(sample):
    grouped = sample.search("what the provider allows for one account")["results"][0]
    assert grouped["source_id"] == "shop#2"
    assert grouped["match"]["source_id"] == "shop#2/c1"
    assert sample.found("what the provider allows for one account", group="none")[0] == "shop#2/c1"


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("Speed up parseHTTPHeader", "parse header"),
        ("Honour retry_after", "retryAfter"),
        ("修复数据库连接泄漏", "数据库"),
        ("ログイン画面の不具合", "ログイン"),
        ("Café menu encoding", "cafe"),
    ],
)
def test_code_and_other_scripts_are_found_by_keyword(team, title, query):
    team.send(event("wanted", title), event("other", "Something else"))
    assert team.found(query, strategy="keyword") == ["wanted"]


def test_a_rare_word_counts_for_more_than_a_common_one(team):
    team.send(event("rare", "Mutex"), *(event(f"common-{n}", "Cache cache") for n in range(10)))
    assert team.found("cache mutex", strategy="keyword")[0] == "rare"


@pytest.mark.parametrize("strategy", ["keyword", "semantic", "auto"])
def test_a_narrow_filter_still_fills_its_page(team, monkeypatch, strategy):
    monkeypatch.setattr(vectors, "EXACT_SCAN_ITEMS", 5)  # so that the graph is built and used
    crowd = [event(f"crowd-{n}", "Cache eviction", project="big") for n in range(400)]
    few = [event(f"few-{n}", f"Notes {n} on memory, which mention the cache", project="small") for n in range(12)]
    team.send(*crowd, *few)

    assert team.rows("select indexed from spaces") == [(True,)]
    found = team.found("cache eviction", strategy=strategy, filters={"projects": ["small"]})
    assert [id_.partition("-")[0] for id_ in found] == ["few"] * 10


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"kinds": ["issue"]}, {"shop#1"}),
        ({"actors": ["@ADA"]}, {"shop#2"}),
        ({"since": "2026-01-13", "until": "2026-02-01"}, {"shop#2"}),
        ({"sources": ["github"]}, set()),
        ({"actors": ["nobody"]}, set()),
    ],
)
def test_a_filter_narrows_the_results(sample, filters, expected):
    assert set(sample.found("payment provider", filters=filters)) == expected


def test_pages_neither_repeat_nor_skip(team):
    team.send(*(event(f"e{n}", f"Cache {'entry ' * n}") for n in range(25)))
    seen = []
    cursor = None
    for _ in range(3):
        reply = team.search("cache", cursor=cursor)
        seen += [each["source_id"] for each in reply["results"]]
        cursor = reply["next_cursor"]
    assert len(seen) == len(set(seen)) == 25
    assert cursor is None


def test_odd_questions_are_only_text(sample):
    for query in ("?!*", "'; drop table observations; --", "%(workspace)s {x} \\", "\0", "\ud800", "x" * 20_000):
        assert sample.search(query)["answer"]
    assert sample.status()["observations"] == 4


def test_an_empty_workspace_says_that_it_knows_nothing(team):
    reply = team.search("anything")
    assert reply["results"] == []
    assert reply["scope"]["degraded"] == []
    assert "Nothing" in reply["answer"]


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        ({"query": " "}, "query"),
        ({"query": "x", "limit": 101}, "limit"),
        ({"query": "x", "cursor": "zz"}, "cursor"),
        ({"query": "x", "timezone": "../etc"}, "timezone"),
        ({"query": "x", "filters": {"since": "soon"}}, "filters.since"),
        ({"query": "x", "filters": {"author": "ada"}}, "filters.author"),
    ],
)
def test_a_bad_request_names_its_field(shared_shop, request_, field):
    reply = shared_shop.request("POST", "/v1/search", request_)
    assert reply.status == 422
    assert reply.json["field"] == field


def test_the_last_page_of_a_long_ranking_says_that_more_may_match(team):
    team.send(*(event(f"e{number}", f"Walrus sighting {number}") for number in range(70)), settle=False)
    first = team.search("walrus", limit=60)
    last = team.search("walrus", limit=60, cursor=first["next_cursor"])
    assert "more may match" not in first["scope"]["statement"]
    assert "more may match" in last["scope"]["statement"]
