"""A search reads ahead to spare round trips. That changes no reply."""

import random

import pytest

from backstory.db import connection
from backstory.index import keyword_search
from backstory.recall.ranking import read_ahead
from tests.support.round_trips import round_trips
from tests.support.team import event

PARTS = ["cache", "scheduler", "parser", "webhook", "exporter", "login", "index", "queue"]
TROUBLES = ["leaks memory", "times out", "drops events", "crashes at start", "is slow under load", "logs secrets"]
QUESTIONS = ["cache leaks memory", "slow queue", "the parser crashes, like #7", "latest webhook trouble", "timeouts"]


@pytest.fixture
def busy_team(team):
    """Issues with comments, fixes and restricted items, more than one ranking judges."""
    chance = random.Random(0)
    events = []
    for number in range(1, 61):
        title = f"The {chance.choice(PARTS)} {chance.choice(TROUBLES)}"
        issue = {"project": "acme/api", "occurred_at": f"2026-02-{number % 28 + 1:02}T10:{number - 1:02}:00Z"}
        events.append(event(f"acme/api#{number}", title, **issue, access=["staff"] if number % 9 == 0 else []))
        if number % 4 == 0:
            events.append(event(f"c{number}", body=f"{title} here too", kind="comment", parent=f"acme/api#{number}"))
        if number % 5 == 0:
            events.append(
                event(f"acme/api#{number + 100}", "Tidy", body=f"Fixes #{number}", kind="pull_request", **issue)
            )
    team.send(*events)
    return team


def replies(team):
    options = [{"mode": "fast"}, {}, {"limit": 3}, {"group": "none"}]
    found = [team.search(question, **each) for question in QUESTIONS for each in options]
    for result in (result for reply in found for result in reply["results"]):
        del result[
            "likely_duplicates"
        ]  # only those among the loaded hits are named, and reading ahead loads a few more
    return [{**reply, "search_id": None, "timings_ms": None} for reply in found]


@pytest.mark.parametrize("mode", ["fast", "balanced"])
def test_a_search_takes_three_round_trips_with_the_check_of_its_key(busy_team, monkeypatch, mode):
    monkeypatch.setattr(connection, "_SECONDS_TRUSTED", 600)  # a connection that has been idle is tested first
    reader = busy_team.member()
    reader.search("warming up")
    assert round_trips(lambda: reader.search("cache leaks memory", mode=mode)) == 3


def test_replies_are_the_same_without_reading_ahead(busy_team, monkeypatch):
    reader = busy_team.member()
    with_it = replies(reader)
    monkeypatch.setattr(read_ahead, "is_worthwhile", lambda _: False)
    assert all(reply["results"] for reply in with_it[:8])
    assert replies(reader) == with_it


def test_replies_are_the_same_when_every_list_counts_as_long(busy_team, monkeypatch):
    whole = replies(busy_team)
    monkeypatch.setattr(keyword_search, "LONGEST_READ", 0)
    assert replies(busy_team) == whole
