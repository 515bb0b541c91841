"""The queue of pending work, by kind and subject. It keeps the entries; each kind's own module does the work.

Entries go by priority, highest first, and then by `ordered_at`. There are three ways to work on them:

- `take`, for work that is done within the transaction. If that rolls back, the entries are back.
- `peek` and then `remove`, likewise, for a worker that has the kind to itself or does no harm by repeating another.
- `lease` and then `remove` or `put_off`, for work that calls another service and so outlasts a transaction.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from backstory.db import Transaction, as_json, compose
from backstory.domain.sighting import EPOCH
from backstory.work.each_workspace import Due


class WorkKind(StrEnum):
    """What is to be done. The values are stored."""

    INTERPRETATION = "interpretation"  # have the chat model read an item; the variant is the version's id
    COMPARISON = "comparison"  # look for an item's duplicates and conflicts
    PROFILE = "profile"  # refresh the profile of an identity's person
    TOPIC = "topic"  # give a thread its topic
    FIX_LINKS = "fix_links"  # read again what an item says that it fixes, or was fixed by


@dataclass(frozen=True)
class PendingWork:
    """An entry of the queue. Within a kind, its subject and variant identify it."""

    subject: UUID
    variant: int = 0
    priority: int = 0
    ordered_at: datetime = EPOCH
    attempts: int = 0


_PARTS = {
    "of_kind": "workspace_id = %(workspace)s and kind = %(kind)s",
    "columns": "subject, variant, priority, ordered_at, attempts",
    "order": "priority desc, ordered_at, subject",
}
# In one order, so that two transactions that add the same entries do not deadlock.
_ADD = """
    insert into pending_work (workspace_id, kind, subject, variant, priority, ordered_at, due_at)
    select %(workspace)s, %(kind)s, subject, variant, priority, ordered_at, %(due_at)s
    from jsonb_to_recordset(%(entries)s) as new (subject uuid, variant bigint, priority int, ordered_at timestamptz)
    order by subject, variant
    on conflict do nothing
"""
_MARK = """
    insert into pending_work (workspace_id, kind, subject, variant)
    select %(workspace)s, %(kind)s, unnest(%(subjects)s::uuid[]), pg_current_xact_id()::text::bigint
    on conflict do nothing
"""
_PEEK = compose("select {columns} from pending_work where {of_kind} order by {order} limit %(most)s", **_PARTS)
_TAKE = compose(
    """
    with chosen as materialized (
        select subject, variant from pending_work where {of_kind}
        order by {order} limit %(most)s for update skip locked
    ), taken as (
        delete from pending_work where {of_kind} and (subject, variant) in (select * from chosen)
        returning {columns}
    )
    select * from taken order by {order}
    """,
    **_PARTS,
)
_LEASE = compose(
    """
    with chosen as materialized (
        select subject, variant from pending_work
        where {of_kind} and due_at <= %(now)s and priority >= %(lowest_priority)s
            and not exists (select from pending_work where {of_kind} and put_off and due_at > %(now)s)
        order by {order} limit %(most)s for update skip locked
    ), leased as (
        update pending_work set due_at = %(until)s, put_off = false
        where {of_kind} and (subject, variant) in (select * from chosen)
        returning {columns}
    )
    select * from leased order by {order}
    """,
    **_PARTS,
)
_PUT_OFF = compose(
    """
    update pending_work set put_off = true, due_at = %(until)s, attempts = %(attempts)s
    where {of_kind} and subject = %(subject)s and variant = %(variant)s
    """,
    **_PARTS,
)
_NEXT_DUE = compose(
    """
    select coalesce(max(due_at) filter (where put_off), min(due_at)) from pending_work
    where {of_kind} and priority >= %(lowest_priority)s
    """,
    **_PARTS,
)
_REMOVE = compose(
    """
    delete from pending_work
    where {of_kind} and subject = any(%(subjects)s)
        and (%(variants)s::bigint[] is null or variant = any(%(variants)s::bigint[]))
    """,
    **_PARTS,
)


def add(tx: Transaction, kind: WorkKind, entries: Iterable[PendingWork], due_at: datetime = EPOCH) -> None:
    """Queue the entries. One that is queued already stays as it is."""
    if rows := [vars(entry) for entry in entries]:
        tx.run(_ADD, kind=kind.value, entries=as_json(rows), due_at=due_at)


def mark(tx: Transaction, kind: WorkKind, subjects: Sequence[UUID]) -> None:
    """Queue subjects that many writers name at once, such as a busy person. `remove` clears all their marks.

    The variant is the transaction's id, so each writer has a row of its own. None waits for another, and a mark
    made while a worker is at the subject outlives that worker's `remove`.
    """
    if subjects:
        tx.run(_MARK, kind=kind.value, subjects=list(subjects))


def peek(tx: Transaction, kind: WorkKind, most: int) -> list[PendingWork]:
    """Return the first entries, and leave them queued. The caller must `remove` those that it has done."""
    return tx.rows(PendingWork, _PEEK, kind=kind.value, most=most)


def take(tx: Transaction, kind: WorkKind, most: int) -> list[PendingWork]:
    """Remove and return the first entries that no other transaction has taken."""
    return tx.rows(PendingWork, _TAKE, kind=kind.value, most=most)


def lease(
    tx: Transaction, kind: WorkKind, most: int, *, now: datetime, until: datetime, lowest_priority: int = 0
) -> list[PendingWork]:
    """Return the first entries that are due, and make them due again only at `until`.

    Returns none while any entry of the kind is put off. The caller must `remove` or `put_off` each.
    """
    return tx.rows(
        PendingWork, _LEASE, kind=kind.value, most=most, now=now, until=until, lowest_priority=lowest_priority
    )


def put_off(tx: Transaction, kind: WorkKind, entry: PendingWork, *, until: datetime, attempts: int) -> None:
    """Give a leased entry back because of an outage. Nothing of its kind is leased in the workspace before `until`."""
    tx.run(_PUT_OFF, kind=kind.value, subject=entry.subject, variant=entry.variant, until=until, attempts=attempts)


def next_due(tx: Transaction, kind: WorkKind, *, lowest_priority: int = 0) -> datetime | None:
    """Return when `lease` is next worth calling, or None if nothing is queued."""
    due_at: datetime | None = tx.value(_NEXT_DUE, kind=kind.value, lowest_priority=lowest_priority)
    return due_at


def workspaces_with(tx: Transaction, kind: WorkKind) -> list[Due]:
    """Return the workspaces, of the whole deployment, that have any entry of this kind."""
    return [Due(id_) for id_ in tx.column("select workspaces_with_pending_work(%(kind)s)", kind=kind.value)]


def remove(tx: Transaction, kind: WorkKind, subjects: Sequence[UUID], variants: Sequence[int] | None = None) -> None:
    """Remove these subjects' entries: all of them, or those with one of the `variants`."""
    if subjects:
        tx.run(_REMOVE, kind=kind.value, subjects=list(subjects), variants=variants)
