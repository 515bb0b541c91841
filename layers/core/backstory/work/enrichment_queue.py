"""The items that wait to be enriched: a row of `work` for each, leased in batches.

Live items go before history. Among workspaces, the one served longest ago is next; the table `turns` keeps that time,
and any pause. A lease moves `due_at` ahead, so a row whose lease has expired is simply due.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple
from uuid import UUID, uuid4

from backstory.db import Database, Transaction, compose

LEASE = timedelta(minutes=10)
BATCH_SIZE = 64
DRAIN_DELAY = timedelta(minutes=2)  # how soon the job `drain` comes for work that nothing was woken for

_SHORTEST_PAUSE = timedelta(seconds=1)
_LONGEST_PAUSE = timedelta(minutes=15)
# An expired lease is a strike: an item may be killing its worker, and is then tried alone.
_STRIKES_TO_ISOLATE = 2
_STRIKES_TO_FAIL = 8
_REASON_CHARACTERS = 500

# A batch's rows, locked in the order in which `add` locks, so that the two cannot deadlock.
_IN_BATCH = """workspace_id = %(workspace)s and observation_id in (
    select observation_id from work where lease = %(lease)s and failure is null order by 1 for update
)"""
_DELETE_BATCH = compose("delete from work where {in_batch}", in_batch=_IN_BATCH)
_RELEASE_BATCH = compose("update work set lease = null, due_at = %(now)s where {in_batch}", in_batch=_IN_BATCH)
_SEND_TO_BACK = compose(
    "update work set lease = null, due_at = %(now)s where {in_batch} and observation_id = any(%(ids)s)",
    in_batch=_IN_BATCH,
)
_DUE = """
    select observation_id, strikes + (lease is not null)::int as strikes from work
    where workspace_id = %(workspace)s and failure is null and due_at <= %(now)s and priority <= %(down_to)s
    order by priority, due_at limit %(size)s for update skip locked
"""
_LEASE_ITEMS = """
    with served as (
        insert into turns (workspace_id, served_at) values (%(workspace)s, %(now)s)
        on conflict (workspace_id) do update set served_at = excluded.served_at
    )
    update work set lease = %(lease)s, due_at = %(expiry)s, strikes = strikes + (lease is not null)::int,
        failure = case when strikes >= %(most_strikes)s then 'Its worker stopped each time that it was tried.' end
    where workspace_id = %(workspace)s and observation_id = any(%(ids)s)
"""


class Priority(IntEnum):
    """How soon an item is enriched. The lower number goes first."""

    LIVE = 0
    BACKFILL = 1


@dataclass(frozen=True)
class Batch:
    """A reference to leased rows, small enough to pass between steps."""

    workspace_id: int
    lease: UUID


class NextInLine(NamedTuple):
    """The workspace whose items are enriched next, and when."""

    workspace_id: int
    ready_at: datetime


@dataclass(frozen=True)
class _DueItem:
    observation_id: UUID
    strikes: int


def add(tx: Transaction, ids: Sequence[UUID], priority: Priority, now: datetime) -> None:
    """Queue these items. The caller sets the job `drain` before its commit, and wakes the pipeline after it.

    An item that is leased is taken out of its batch, which keeps a step in flight from settling it with the old text.
    """
    tx.run(
        """
        insert into work (workspace_id, observation_id, owed_since, due_at, priority)
        select %(workspace)s, unnest(%(ids)s::uuid[]), %(now)s, %(now)s, %(priority)s
        on conflict (observation_id, workspace_id) do update set
            due_at = excluded.due_at, priority = least(work.priority, excluded.priority),
            lease = null, strikes = 0, failure = null
        """,
        ids=sorted(ids),
        priority=int(priority),
        now=now,
    )


def next_in_line(db: Database, now: datetime) -> NextInLine | None:
    """Return the workspace to serve next and when, which is `now` if it is ready. None if nothing is pending."""
    with db.transaction() as tx:
        return tx.row(NextInLine, "select workspace_id, ready_at from next_turn(%(now)s)", now=now)


def busy_workspaces(db: Database) -> list[int]:
    """Return the workspaces that have pending items."""
    return db.statements(None).column("select distinct workspace_id from work_heads()")


def backlog_age(db: Database, now: datetime) -> timedelta:
    """Return how long the oldest item has waited, in any workspace. History counts only while an outage holds it up."""
    with db.transaction() as tx:
        oldest: datetime = tx.value("select oldest_owed()") or now
    return now - oldest


def claim(db: Database, now: datetime, down_to: Priority = Priority.BACKFILL) -> Batch | None:
    """Lease a batch of the workspace that is next in line, or return None if it has nothing due.

    The caller must `complete` or `pause` the batch. Otherwise its items are due again when the lease expires.
    """
    upcoming = next_in_line(db, now)
    if upcoming is None or upcoming.ready_at > now:
        return None
    batch = Batch(upcoming.workspace_id, uuid4())
    with db.transaction(batch.workspace_id) as tx:
        due = tx.rows(_DueItem, _DUE, now=now, down_to=int(down_to), size=BATCH_SIZE)
        if not due:
            return None
        ids = [item.observation_id for item in due if item.strikes < _STRIKES_TO_ISOLATE]
        if not ids:
            ids = [due[0].observation_id]
        tx.run(_LEASE_ITEMS, ids=ids, lease=batch.lease, now=now, expiry=now + LEASE, most_strikes=_STRIKES_TO_FAIL)
    return batch


def members(tx: Transaction, batch: Batch) -> list[UUID]:
    """Return the items that are still in the batch. One that has failed or been queued again has left it."""
    return tx.column("select observation_id from work where lease = %(lease)s and failure is null", lease=batch.lease)


def others_remain(tx: Transaction, batch: Batch) -> bool:
    """Say whether the workspace has pending items outside this batch."""
    statement = """
        select exists (
            select from work where workspace_id = %(workspace)s and failure is null and lease is distinct from %(lease)s
        )
    """
    return bool(tx.value(statement, lease=batch.lease))


def complete(tx: Transaction, batch: Batch, *, keep_last: bool = False) -> bool:
    """Remove the batch's items from the queue, end any pause of the workspace, and return True.

    With `keep_last`, the last batch of a backlog stays in the queue, and the result is False.
    """
    # This row is locked first, so that of two batches that end together, one knows itself to be the last.
    tx.run("""
        update turns set paused_since = null, paused_until = null, pause_reason = null
        where workspace_id = %(workspace)s
    """)
    if keep_last and not others_remain(tx, batch):
        return False
    tx.run(_DELETE_BATCH, lease=batch.lease)
    return True


def pause(tx: Transaction, batch: Batch, reason: str, now: datetime) -> None:
    """Give the batch back because of an outage. The workspace waits a quarter of the time that it has lasted."""
    tx.run(
        """
        update turns set pause_reason = %(reason)s, paused_since = coalesce(paused_since, %(now)s),
            paused_until = %(now)s + least(greatest((%(now)s - paused_since) / 4, %(shortest)s), %(longest)s)
        where workspace_id = %(workspace)s
        """,
        reason=reason,
        now=now,
        shortest=_SHORTEST_PAUSE,
        longest=_LONGEST_PAUSE,
    )
    tx.run(_RELEASE_BATCH, lease=batch.lease, now=now)


def send_to_back(tx: Transaction, batch: Batch, ids: Sequence[UUID], now: datetime) -> None:
    """Take these items out of the batch, and queue them behind those that are waiting."""
    tx.run(_SEND_TO_BACK, lease=batch.lease, ids=list(ids), now=now)


def fail(tx: Transaction, batch: Batch, observation_id: UUID, reason: str) -> None:
    """Give up on one item of the batch, until it changes or someone retries it."""
    statement = "update work set failure = %(reason)s, lease = null where lease = %(lease)s and observation_id = %(id)s"
    tx.run(statement, lease=batch.lease, id=observation_id, reason=reason[:_REASON_CHARACTERS])


def revive(tx: Transaction, now: datetime, *, failed: bool) -> int:
    """End the workspace's pause, and make either its `failed` items or its leased ones due. Returns how many."""
    tx.run("update turns set paused_until = null where workspace_id = %(workspace)s")
    return tx.run(
        """
        update work set due_at = %(now)s, lease = null, strikes = 0, failure = null
        where workspace_id = %(workspace)s
            and case when %(failed)s then failure is not null else failure is null and lease is not null end
        """,
        now=now,
        failed=failed,
    )
