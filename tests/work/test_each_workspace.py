"""Timed jobs visit only the workspaces that have something due, and each of those gets its turn."""

from datetime import timedelta
from unittest.mock import patch

import pytest

from backstory.jobs.registry import JOBS
from backstory.work import each_workspace, enrichment_queue
from backstory.work.each_workspace import Due, in_each_workspace
from tests.support.team import event

ACROSS_WORKSPACES = [
    *("profiles", "summaries", "interpret", "digests", "tasks", "retention", "silence", "pull-checks", "links"),
]


def due(*workspace_ids):
    return lambda _: [Due(each) for each in workspace_ids]


def entered_by(team, action):
    """Return the workspaces in which an action opens a transaction or runs a statement."""
    db = team.services.db
    with (
        patch.object(db, "transaction", wraps=db.transaction) as transactions,
        patch.object(db, "statements", wraps=db.statements) as statements,
    ):
        action(team.services)
    return {call.args[0] for call in transactions.mock_calls + statements.mock_calls if call.args} - {None}


def run_every_job(services):
    for name in ACROSS_WORKSPACES:
        JOBS[name].run(services)


def test_jobs_enter_only_the_workspaces_that_have_something_due(team):
    busy = team.neighbour()
    team.send(event("a", "Uploads stall", actor="Ada Example"))
    run_every_job(team.services)
    busy.send(event("a", "Uploads stall", actor="Ada Example"))

    assert entered_by(team, run_every_job) == {int(busy.rows("select max(id) from workspaces")[0][0])}
    assert entered_by(team, run_every_job) == set()


def test_a_run_that_is_cut_short_is_taken_up_where_it_stopped(team, monkeypatch):
    served = []
    monkeypatch.setattr(each_workspace, "time", type("Time", (), {"monotonic": lambda: 150 * len(served)}))

    def endless(workspace_id):
        served.append(workspace_id)
        return True

    for _ in range(3):
        in_each_workspace(team.services, "profiles", endless, due(1, 2, 3, 4, 5))

    assert served == [1, 2, 3, 4, 5, 1]


def test_a_workspace_that_ends_the_process_goes_last_in_the_next_run(team):
    served = []

    def fatal_in_the_first(workspace_id):
        if workspace_id == 1:
            raise SystemExit
        served.append(workspace_id)

    for _ in range(2):
        with pytest.raises(SystemExit):
            in_each_workspace(team.services, "profiles", fatal_in_the_first, due(1, 2, 3))

    assert served == [2, 3]


def test_a_workspace_that_fails_stops_no_other_and_is_tried_again(team):
    served = []

    def step(workspace_id):
        served.append(1 / (workspace_id - 1))

    with pytest.raises(ZeroDivisionError):
        in_each_workspace(team.services, "profiles", step, due(1, 2, 3))

    assert served == [1, 0.5]
    assert team.services.timers.take_due(team.clock() + timedelta(minutes=15)) == ["profiles"]


def test_a_workspace_that_is_due_later_only_sets_the_timer(team):
    later = team.clock() + timedelta(hours=1)

    in_each_workspace(team.services, "digests", pytest.fail, lambda _: [Due(1, later)])

    assert team.services.timers.take_due(later - timedelta(minutes=1)) == []
    assert team.services.timers.take_due(later) == ["digests"]


def test_with_nothing_due_no_job_sets_a_timer(team):
    run_every_job(team.services)

    assert team.services.timers.take_due(team.clock() + timedelta(days=365)) == []


def test_a_later_workspaces_live_item_goes_before_an_earlier_ones_history(team):
    team.send(*(event(f"old-{number}", "History") for number in range(30)), settle=False)
    team.neighbour("idle")
    team.neighbour("live").send(event("new", "Uploads stall"), settle=False)

    upcoming = enrichment_queue.next_in_line(team.services.db, team.clock())

    assert [(upcoming.workspace_id,)] == team.rows("select id from workspaces where name = 'live'")
