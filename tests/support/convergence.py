"""Checks that hold for every tool with a backfill: however its items arrive, the memory ends the same.

A test describes one history twice, as a stand-in's final state and as the webhooks that led to it, in a `Scenario`.
"""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pkgutil import resolve_name
from unittest.mock import patch

import pytest

from backstory.capture.backfill import sync
from backstory.local import worker

ITEMS = """
    select o.id, o.kind, source_id, title, body, status, parent_id, project_id, author_id, access, occurred_at
    from observations o join versions v on v.id = version_id where visible order by source_id, o.id
"""


@dataclass
class Scenario:
    """`connect(team)` posts the connection. `happen()` brings the stand-in from empty to its final state.

    The history's times lie after the team's clock at the start, and within `days` of it.
    """

    connect: Callable
    happen: Callable
    deliveries: Sequence
    days: int = 7
    deliver: Callable = lambda team, delivery: team.deliver(delivery, settle=False)
    items: str = ITEMS


def run_tasks(team):
    """Run the tasks to their end, without enrichment, and with time passing whenever one waits."""
    for _ in range(2000):
        if not any(each["status"] == "running" for each in team.get("/v1/tasks")["tasks"]):
            return
        if not worker.run_due_tasks(team.services):
            team.clock.advance(minutes=16)
            worker.run_due_jobs(team.services)
    pytest.fail(f"A task never ends: {team.get('/v1/tasks')['tasks']}")


def run_tasks_interrupted(team, at, error):
    """Run the tasks to their end, while every other call of the function named `at` raises the error instead."""
    function = resolve_name(at)
    fails = cycle([True, False])

    def unreliable(*arguments, **options):
        if next(fails):
            raise error
        return function(*arguments, **options)

    with patch(at, unreliable):
        while True:
            with suppress(SystemExit):  # as if the process were killed, and another took over
                return run_tasks(team)


def poll(team, **span):
    """Let time pass, take one round of polling, and run the pass that it starts."""
    team.clock.advance(**span or {"minutes": 10})
    sync.reconcile(team.services)
    run_tasks(team)


def in_single_steps():
    """Make each step of a task one step of its reader, so that a test can act between them."""
    return patch("backstory.capture.backfill.reading._MOST_SIGHTINGS", 1)


def _delivered(team, scenario, deliveries):
    for delivery in deliveries:
        scenario.deliver(team, delivery)
    team.record()
    return team.rows(scenario.items)


def _later(new_team, scenario):
    team = new_team()
    team.clock.advance(days=scenario.days)
    return team


def _backfilled(team, scenario):
    scenario.connect(team)
    run_tasks(team)
    assert team.status()["problems"] == []
    return team.rows(scenario.items)


def assert_every_way_gives_the_same_items(new_team, scenario):
    """Compare a backfill alone, the webhooks alone, and the webhooks shuffled among a backfill's steps."""
    scenario.happen()
    expected = _delivered(_later(new_team, scenario), scenario, scenario.deliveries)
    assert expected
    assert _backfilled(_later(new_team, scenario), scenario) == expected

    both = _later(new_team, scenario)
    scenario.connect(both)
    steps = [*scenario.deliveries, *[None] * len(scenario.deliveries)]
    random.Random(1).shuffle(steps)
    with in_single_steps():
        for delivery in steps:
            if delivery is None:
                worker.run_due_tasks(both.services)
            else:
                _delivered(both, scenario, [delivery])
    run_tasks(both)
    assert both.rows(scenario.items) == expected


def assert_one_reconciliation_heals_dropped_deliveries(new_team, scenario):
    """Connect while the tool is empty, drop a third of the deliveries, and poll once."""
    team = new_team()
    _backfilled(team, scenario)
    scenario.happen()
    team.clock.advance(days=scenario.days)
    expected = _delivered(_later(new_team, scenario), scenario, scenario.deliveries)
    kept = random.Random(3).sample(scenario.deliveries, len(scenario.deliveries) * 2 // 3)
    assert _delivered(team, scenario, kept) != expected

    poll(team)
    assert team.rows(scenario.items) == expected


def assert_a_killed_backfill_resumes(new_team, scenario):
    """Kill the process after a step has recorded its items and before it has saved its place."""
    scenario.happen()
    expected = _backfilled(_later(new_team, scenario), scenario)

    team = _later(new_team, scenario)
    scenario.connect(team)
    with in_single_steps():
        worker.run_due_tasks(team.services)
        team.clock.advance(minutes=1)
        with patch("backstory.work.tasks.save", side_effect=SystemExit), pytest.raises(SystemExit):
            worker.run_due_tasks(team.services)
    assert 0 < len(team.rows(scenario.items)) < len(expected)

    run_tasks(team)
    assert team.rows(scenario.items) == expected


every_check = pytest.mark.parametrize(
    "check",
    [
        assert_every_way_gives_the_same_items,
        assert_one_reconciliation_heals_dropped_deliveries,
        assert_a_killed_backfill_resumes,
    ],
)
