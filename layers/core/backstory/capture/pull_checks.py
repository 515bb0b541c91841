"""The queue of pull requests that wait to be checked. Recording fills it, and `checks.pull_requests` works it off.

A pull request's *ready head* is its last commit while it is open and no draft, and is otherwise empty. Opening,
reopening, making ready and pushing all give it a new one, so webhooks and polling are read alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from backstory.db import Transaction, as_json
from backstory.domain.sighting import Sighting
from backstory.services import Services
from backstory.sources.pull_requests import DRAFT
from backstory.work.each_workspace import Due

JOB = "pull-checks"
DELAY = timedelta(seconds=10)  # so that the job does not run before the transaction that sets it is committed
LEASE = timedelta(minutes=15)  # longer than a job may run


@dataclass(frozen=True)
class Waiting:
    """A pull request whose turn it is."""

    observation_id: UUID
    source_id: str
    round: int
    failures: int


# One that is older than the opting in, and not queued before, is compared with what is stored of it.
_ADD = """
    insert into pull_checks as c (workspace_id, observation_id, source_id, ready_head, due_at)
    select %(workspace)s, seen.id, s.id, seen.ready_head, case when seen.ready_head <> '' then %(now)s end
    from jsonb_to_recordset(%(seen)s) as seen (id uuid, via text, ready_head text, opened_at timestamptz)
    join sources s on s.workspace_id = %(workspace)s and s.id = seen.via and s.check_mode <> 'off'
    where seen.opened_at >= date_trunc('second', s.checks_since)
        or exists (select from pull_checks where workspace_id = %(workspace)s and observation_id = seen.id)
        or %(is_live)s and exists (
            select from observations o where o.workspace_id = %(workspace)s and o.id = seen.id
                and (o.status <> 'open' or o.details ->> 'draft' = 'true' or o.details ->> 'head' <> seen.ready_head)
        )
    order by seen.id
    on conflict (observation_id, workspace_id) do update
    set (source_id, ready_head, due_at, round, failures, problem) = (
        excluded.source_id, excluded.ready_head, coalesce(c.due_at, excluded.due_at), c.round + 1, 0,
        case when excluded.ready_head <> '' then c.problem end
    )
    where c.ready_head <> excluded.ready_head
    returning due_at
"""
_LEASE = """
    with chosen as materialized (
        select observation_id from pull_checks
        where workspace_id = %(workspace)s and due_at <= %(now)s and leased_until <= %(now)s
        order by due_at limit 1 for update skip locked
    )
    update pull_checks set leased_until = %(until)s
    where workspace_id = %(workspace)s and observation_id in (select * from chosen)
    returning observation_id, source_id, round, failures
"""
_RELEASE = """
    update pull_checks set leased_until = 'epoch', failures = %(failures)s, problem = %(problem)s,
        due_at = case when round = %(round)s or %(due_at)s::timestamptz is not null then %(due_at)s else due_at end,
        ready_head = case when round = %(round)s then coalesce(%(ready_head)s, ready_head) else ready_head end
    where workspace_id = %(workspace)s and observation_id = %(id)s
"""
_PROBLEMS = """
    select distinct on (source_id) problem from pull_checks where workspace_id = %(workspace)s and problem is not null
    order by source_id, due_at desc nulls last, observation_id
"""


def add_changed(services: Services, tx: Transaction, sightings: Sequence[Sighting], *, is_live: bool) -> None:
    """Queue the pull requests that have a new ready head. Call it before the sightings are stored."""
    seen = {
        each.id: {"id": each.id, "via": each.via, "ready_head": _ready_head(each), "opened_at": each.occurred_at}
        for each in sightings
        if each.kind == "pull_request" and each.via and each.details.get("head")
    }
    now = services.clock()
    if seen and any(tx.column(_ADD, seen=as_json(list(seen.values())), now=now, is_live=is_live)):
        services.timers.set(JOB, now + DELAY)


def _ready_head(pull: Sighting) -> str:
    latest = max(pull.transitions, key=lambda each: (each.at, each.tiebreak), default=None)
    is_ready = latest and latest.value == "open" and pull.details.get(DRAFT) != "true"
    return str(pull.details["head"]) if is_ready else ""


def lease(tx: Transaction, now: datetime) -> Waiting | None:
    """Return the pull request that has waited longest, and keep other workers from it."""
    return next(iter(tx.rows(Waiting, _LEASE, now=now, until=now + LEASE)), None)


def finish(tx: Transaction, waiting: Waiting, ready_head: str) -> None:
    """Note that a pull request was checked as it stood. If it has changed meanwhile, it stays due."""
    done = {"due_at": None, "failures": 0, "problem": None}
    tx.run(_RELEASE, id=waiting.observation_id, round=waiting.round, ready_head=ready_head, **done)


def fail(tx: Transaction, waiting: Waiting, problem: str | None, again_at: datetime | None) -> None:
    """Note that a check failed. Without `again_at`, it waits for the pull request's next change."""
    failed = {"due_at": again_at, "failures": waiting.failures + 1, "problem": problem}
    tx.run(_RELEASE, id=waiting.observation_id, round=waiting.round, ready_head=None, **failed)


def put_off_source(tx: Transaction, source_id: str, until: datetime) -> None:
    """Make all that waits of a source wait for the end of its rate limit."""
    statement = """
        update pull_checks set due_at = %(until)s
        where workspace_id = %(workspace)s and source_id = %(source)s and due_at < %(until)s
    """
    tx.run(statement, source=source_id, until=until)


def retry_source(tx: Transaction, source_id: str, now: datetime) -> None:
    """Make a source's failed checks due again."""
    statement = """
        update pull_checks set due_at = %(now)s, failures = 0, problem = null
        where workspace_id = %(workspace)s and source_id = %(source)s and problem is not null
    """
    tx.run(statement, source=source_id, now=now)


def drop_source(tx: Transaction, source_id: str) -> None:
    tx.run("delete from pull_checks where workspace_id = %(workspace)s and source_id = %(source)s", source=source_id)


def drop(tx: Transaction, waiting: Waiting) -> None:
    statement = "delete from pull_checks where workspace_id = %(workspace)s and observation_id = %(id)s"
    tx.run(statement, id=waiting.observation_id)


def next_due(tx: Transaction) -> datetime | None:
    """Return when `lease` is next worth calling, or None if nothing waits."""
    due_at: datetime | None = tx.value("""
        select min(greatest(due_at, leased_until)) from pull_checks
        where workspace_id = %(workspace)s and due_at is not null
    """)
    return due_at


def due_workspaces(tx: Transaction) -> list[Due]:
    """Return each workspace in which a pull request waits, with its `next_due`."""
    return tx.rows(Due, "select workspace_id, due_at from pull_checks_due()")


def problems(tx: Transaction) -> list[str]:
    """Return, for each source, a problem that keeps its pull requests from being checked."""
    return tx.column(_PROBLEMS)
