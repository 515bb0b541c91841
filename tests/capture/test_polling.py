"""Reconciliation among many sources: they are polled side by side, and none holds up the others."""

import json
import threading
from unittest.mock import patch

import pytest

from backstory.capture.backfill import sync
from backstory.ports import timer_of_workspace
from backstory.sources.feed import Feed
from tests.support.loopback import serving

TOKENS = [f"token-{number:02}" for number in range(12)]


class QuietProvider:
    """A stand-in for PagerDuty at which nothing changes. It notes whose token asks."""

    def __init__(self):
        self.asked = []
        self.before_answering = lambda: None

    def __call__(self, request):
        self.before_answering()
        self.asked.append(request.headers["authorization"].rpartition("=")[2])
        return 200, {"log_entries": [], "more": False}


@pytest.fixture
def provider():
    with serving(service := QuietProvider()) as url:
        service.url = url
        yield service


def connect_one_in_each_workspace(vault, provider, now):
    for workspace_id, token in enumerate(TOKENS, 1):
        feed = Feed(workspace_id, "feed", "source", "pagerduty", "acme", provider.url, token)
        feed.save(vault)
        feed.advance(vault, now)


def test_many_sources_are_polled_side_by_side_and_each_once(team, provider):
    connect_one_in_each_workspace(team.services.vault, provider, team.clock())
    provider.before_answering = threading.Barrier(3, timeout=15).wait  # it answers only three at a time

    sync.reconcile(team.services)

    assert sorted(provider.asked) == TOKENS


def test_a_source_that_cannot_be_loaded_stops_no_other(team, provider):
    connect_one_in_each_workspace(team.services.vault, provider, team.clock())
    team.services.vault.put("feeds/1/feed", "not a feed")

    sync.reconcile(team.services)

    assert sorted(provider.asked) == TOKENS[1:]


def test_a_workspaces_own_timer_polls_no_other_workspace(team, provider):
    connect_one_in_each_workspace(team.services.vault, provider, team.clock())
    team.services.timers.set(timer_of_workspace("reconcile", 1), team.clock())

    team.wait(minutes=1)

    assert provider.asked == TOKENS[:1]


class CloudVault:
    def __init__(self, cloud):
        self._cloud = cloud

    def put(self, name, value):
        path = f"/backstory/Backstory/vault/{name}"
        self._cloud.aws.ssm.put_parameter(Name=path, Value=json.dumps(value), Type="SecureString")


def test_on_aws_each_share_gets_an_invocation_and_none_wakes_the_database(aws_team, cloud, provider):
    connect_one_in_each_workspace(CloudVault(cloud), provider, cloud.clock())

    with patch("backstory.db.Database._connection", side_effect=AssertionError("the database was woken")) as woken:
        cloud.fire_schedule("reconcile")
        assert provider.asked == []
        assert len(cloud.invoked_later) > 1
        aws_team.settle()

    assert sorted(provider.asked) == TOKENS
    assert not woken.called


def test_on_aws_a_workspaces_own_timer_polls_no_other_workspace(aws_team, cloud, provider):
    connect_one_in_each_workspace(CloudVault(cloud), provider, cloud.clock())

    cloud.invoke(cloud.scheduled_jobs()["reconcile"]["Arn"], {"job": timer_of_workspace("reconcile", 1)})

    assert provider.asked == TOKENS[:1]
