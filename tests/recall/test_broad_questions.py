"""Questions that little narrows. They are answered by statements of their own, which suit a large workspace."""

import pytest

from backstory.store import scans
from backstory.store.selection import Selection
from tests.support.depot import BOT, commit, reply, thread
from tests.support.shop import ADA, BO


def test_a_count_pages_through_items_of_one_moment_as_a_narrower_one_does(team):
    team.send(*(commit(f"c{number}", "Tidy", ADA, f"2025-01-0{1 + number // 3}") for number in range(5)))

    first = team.search("how many commits are there?", limit=3)
    second = team.search("how many commits are there?", limit=3, cursor=first["next_cursor"])

    paged = [each["source_id"] for each in first["results"] + second["results"]]
    assert paged == team.found("how many commits did Ada make?")
    assert (len(paged), second["value"], second["next_cursor"]) == (5, 5, None)


@pytest.mark.parametrize(
    ("question", "for_admin", "for_member"),
    [
        ("how many commits are there?", 3, 1),
        ("how many people have made commits?", 2, 1),
        ("who has made the most commits?", "Bo Sample", "Ada Example"),
        ("busiest month for commits", "2025-02", "2025-01"),
    ],
)
def test_restricted_items_count_only_for_those_who_may_read_them(team, question, for_admin, for_member):
    team.send(
        commit("c1", "Tidy", ADA, "2025-01-01"),
        commit("c2", "Patch", BO, "2025-02-01", access=["security"]),
        commit("c3", "Patch again", BO, "2025-02-02", access=["security"]),
    )

    assert team.search(question)["value"] == for_admin
    assert team.member().search(question)["value"] == for_member


def test_the_first_review_is_not_by_the_author_or_a_bot(team):
    team.send(
        thread("api#1", "pull_request", "Rotate keys", ADA, "2025-01-01"),
        reply("own", "review", "api#1", ADA, "2025-01-02"),
        reply("bot", "review", "api#1", BOT, "2025-01-03"),
        reply("remark", "comment", "api#1", BO, "2025-01-04"),
        reply("review", "review", "api#1", BO, "2025-01-05"),
    )

    assert team.search("median time to first review")["value"] == 4


@pytest.mark.parametrize(("between", "month"), [("closed", "2025-02"), ("open", "2025-04")])
def test_closing_again_counts_only_after_a_reopening(team, between, month):
    states = [("closed", "2025-02-01", BO), (between, "2025-03-01", BO), ("closed", "2025-04-01", BO)]
    team.send(thread("api#1", "issue", "Login loops", ADA, "2025-01-01", *states))

    assert team.search("issues closed per month")["groups"][-1]["key"] == month


def test_parallel_workers_are_allowed_for_one_statement_only(team):
    tx = team.services.db.statements(0)
    setting = "select current_setting('max_parallel_workers_per_gather')::int as workers"

    assert scans.rows(tx, Selection(None), dict, setting) == [{"workers": 2}]
    assert tx.value(setting) == 0
