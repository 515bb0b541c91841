"""PagerDuty by backfill and polling, against a stand-in for its API."""

from datetime import UTC, datetime, timedelta

import pytest

from backstory.sources.pagerduty import windows
from tests.support import convergence
from tests.support.convergence import poll, run_tasks
from tests.support.loopback import serving
from tests.support.pagerduty_api import ADA, ISSUED_SECRET, KEY, History, PagerDuty
from tests.support.shop import BO, thread
from tests.support.webhooks import pagerduty


def bad_week():
    """Return a history with every kind of change that the API tells, and with lists that run to several pages."""
    account = History()
    for number in range(4):
        incident = account.trigger(number)
        account.set_status(incident, "acknowledged")
        account.annotate(incident, f"Restarted worker {number}")
        if number % 2:
            account.set_priority(incident, "P1")
            account.set_status(incident, "resolved", by=ADA)
    return account


@pytest.fixture
def api():
    service = PagerDuty()
    with serving(service) as service.url:
        yield service


@pytest.fixture
def team(new_team):
    """A team whose clock stands after the history."""
    team = new_team()
    team.clock.advance(days=3)
    return team


def connection(api, **changes):
    return {"provider": "pagerduty", "target": "pagerduty", "token": KEY, "api_url": api.url} | changes


def backfill(team, api):
    team.post("/v1/connections", **connection(api))
    run_tasks(team)


def incidents(team):
    return {id_ for (id_,) in team.rows("select source_id from observations where kind = 'incident'")}


def comments(team):
    statement = "select body from observations o join versions v on v.id = version_id where visible and body <> ''"
    return {body for (body,) in team.rows(statement)}


@pytest.fixture
def scenario(api):
    account = bad_week()
    return convergence.Scenario(
        connect=lambda team: team.post("/v1/connections", **connection(api)),
        happen=lambda: setattr(api, "history", account),
        deliveries=account.webhooks,
    )


@convergence.every_check
def test_the_items_are_the_same_however_they_arrive(new_team, scenario, check):
    check(new_team, scenario)


def test_the_log_gives_the_states_and_actions_that_the_webhooks_do(team, new_team, api):
    api.history = bad_week()
    states = """
        select observation_id, type, value, date_trunc('second', valid_from), actor_id from states order by 1, 2, 4
    """
    actions = "select observation_id, identity_id, at, verb from activity order by 1, 3, 4"
    by_webhook = new_team()
    by_webhook.deliver(*api.history.webhooks, settle=False)
    by_webhook.record()
    backfill(team, api)

    assert team.rows(states) == by_webhook.rows(states)
    assert team.rows(actions) == by_webhook.rows(actions)
    assert {"acknowledged", "resolved"} <= {verb for *_, verb in team.rows(actions)}


def test_a_persons_address_is_fetched_once_and_outlasts_their_webhooks(team, api):
    api.history = bad_week()
    backfill(team, api)
    team.deliver(api.history.webhooks[-1])
    assert api.paths.count("/users/PADA001") == 1
    assert "ada@acme.example" in str(team.rows("select * from identities") + team.rows("select * from identity_names"))


def test_a_backfill_goes_back_through_quiet_years_to_the_first_incident(team, api):
    api.history = History(datetime(2023, 1, 5, tzinfo=UTC))
    first = api.history.trigger(1)
    api.history.now += timedelta(days=700)
    second = api.history.trigger(2)
    backfill(team, api)
    assert incidents(team) == {first, second}


@pytest.fixture
def short_lists(api, monkeypatch):
    """Make lists end after six elements, as PagerDuty's do after 10,000."""
    api.most_listed = 6
    monkeypatch.setattr(windows, "MOST_LISTED", 6)
    monkeypatch.setattr(windows, "PAGE_SIZE", 3)


def test_a_window_with_more_incidents_than_can_be_listed_is_halved(team, api, short_lists):
    triggered = {api.history.trigger(number) for number in range(9)}
    backfill(team, api)
    assert incidents(team) == triggered


def test_a_second_with_more_incidents_than_can_be_listed_is_reported(team, api, short_lists):
    for number in range(7):
        api.history.trigger(number)
        api.history.now -= timedelta(hours=1)
    backfill(team, api)
    assert len(incidents(team)) == 6
    assert "some of PagerDuty's incidents from 2026-03-12" in str(team.status())


def test_polling_finds_a_change_to_an_old_incident(team, api):
    api.history = History(datetime(2025, 1, 5, tzinfo=UTC))
    incident = api.history.trigger(1)
    backfill(team, api)
    api.history.now = team.clock()
    api.history.set_status(incident, "resolved")
    poll(team, hours=2)
    assert team.rows("select status from observations") == [("resolved",)]


def test_a_deleted_note_is_hidden_and_a_status_update_is_not(team, api):
    incident = api.history.trigger(1)
    api.history.annotate(incident, "Wrong incident")
    api.history.publish_status_update(incident, "We are rolling back.")
    team.deliver(*api.history.webhooks)
    api.history.notes[incident].clear()
    backfill(team, api)
    assert comments(team) == {"We are rolling back."}


def test_a_note_that_its_webhook_trimmed_is_read_whole(team, api):
    api.history.annotate(api.history.trigger(1), "A long story")
    note = {"id": "PNOTE3", "content": "A long", "trimmed": True, "incident": {"id": "Q1CHECKOUT"}}
    team.deliver(pagerduty("incident.annotated", data=note, occurred_at="2026-03-12T02:00:00.394Z"))
    backfill(team, api)
    assert comments(team) == {"A long story"}


@pytest.mark.parametrize("status", [403, 500])
def test_an_incident_that_cannot_be_read_costs_only_itself(team, api, status):
    api.history = bad_week()
    api.refused = {"/incidents/Q2CHECKOUT/log_entries": status}
    backfill(team, api)
    assert incidents(team) == {"Q0CHECKOUT", "Q1CHECKOUT", "Q3CHECKOUT"}
    assert "PagerDuty's incident Q2CHECKOUT" in str(team.status())


def test_a_rate_limit_is_waited_out(team, api):
    incident = api.history.trigger(1)
    team.post("/v1/connections", **connection(api))
    api.limited_requests = 2
    run_tasks(team)
    assert incidents(team) == {incident}


@pytest.mark.parametrize("path", ["/incidents", "/log_entries", "/users"])
def test_a_key_that_may_not_read_all_that_a_pass_does_is_refused(team, api, path):
    api.refused = {path: 403}
    reply = team.request("POST", "/v1/connections", connection(api))
    assert reply.status == 422
    assert path in reply.text


def test_connecting_adds_the_webhook_and_takes_the_secret_that_pagerduty_issues(new_team, api):
    team = new_team(public_url="https://backstory.example.com")
    backfill(team, api)
    (added,) = api.subscriptions
    path = added["delivery_method"]["url"].removeprefix("https://backstory.example.com")
    assert team.request("POST", path, pagerduty().body, pagerduty().signed(ISSUED_SECRET)).status == 200


def test_an_incident_is_found_by_its_number_beside_an_issue_with_the_same(team, api):
    incident = api.history.trigger(41)
    backfill(team, api)
    team.send(thread(41, "issue", "Sell gift cards", BO, 2))

    assert team.found("incident 41") == [incident]
    assert [result["title"] for result in team.search("#41")["results"]] == ["Sell gift cards"]
