"""Dropping what is past its time. It leaves no tombstone: an old item that comes alive again is welcome."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from backstory.db import Transaction
from backstory.domain.kinds import KNOWLEDGE
from backstory.lifecycle import declarations, erasure, unused_names
from backstory.ports import next_multiple
from backstory.services import Services
from backstory.store import inheritance
from backstory.store.erasure import start_time_in_trash
from backstory.work.each_workspace import Due
from backstory.workspaces import stored_settings

_TRASH_CHECKED_EVERY = timedelta(days=7)
_THREADS_PER_STEP = 500


def schedule(services: Services) -> None:
    """Have retention run at the next midnight, in UTC."""
    services.timers.set("retention", next_multiple(services.clock(), timedelta(days=1)))


def due_workspaces(tx: Transaction, now: datetime) -> list[Due]:
    """Return the workspaces that limit their threads' age, have items in the trash, or have expired rows in a log."""
    limiting = tx.column("select id from workspaces where settings ->> 'keep_days' <> '0'")
    with_trash = tx.column("select workspaces_with_trash() union select workspaces_with_hidden_replies()")
    return [Due(id_) for id_ in (*limiting, *with_trash, *declarations.workspaces_with_expired_rows(tx, now))]


def apply(services: Services, workspace_id: int) -> bool:
    """Drop some of what is past its time. Returns False once there is nothing more."""
    tx = services.db.statements(workspace_id)
    now = services.clock()
    start_time_in_trash(tx, now)
    if _expired(services, tx):
        services.db.retrying(workspace_id, lambda writing: _drop_expired(services, writing))
        return True

    declarations.drop_expired_rows(tx, now)
    if stored_settings.read(tx).keep_days:
        schedule(services)
    elif tx.value("select true from observations where workspace_id = %(workspace)s and deleted limit 1"):
        services.timers.set("retention", next_multiple(now, _TRASH_CHECKED_EVERY))
    return False


def _drop_expired(services: Services, tx: Transaction) -> None:
    """Erase some expired items, and the names that only they used. Their replies keep what they inherited."""
    erasure.lock(tx)
    ids = _expired(services, tx)  # again, since a thread may have come alive before the lock was taken
    owners = unused_names.owners_of(tx, ids)
    inheritance.remember_as_absent(tx, ids)
    erasure.erase(tx, services.inbox, ids)
    inheritance.pass_down_from_absent_parents(tx)
    unused_names.erase(tx, owners)


def _expired(services: Services, tx: Transaction) -> list[UUID]:
    """Return some items that have been in the trash too long, or else some whose thread has been silent too long."""
    now = services.clock()
    trashed_before = now - timedelta(days=services.settings.retention_days)
    if trashed := tx.column(_TRASHED, before=trashed_before, most=_THREADS_PER_STEP):
        return inheritance.with_descendants(tx, trashed)
    keep_days = stored_settings.read(tx).keep_days
    if not keep_days:
        return []
    tops = tx.column(_SILENT, since=now - timedelta(days=keep_days), kept=list(KNOWLEDGE), most=_THREADS_PER_STEP)
    return _with_expiring_replies(tx, tops)


def _with_expiring_replies(tx: Transaction, ids: Sequence[UUID]) -> list[UUID]:
    """Return the ids and their replies, but for decisions, notes and documents and what lies under those."""
    statement = """
        with recursive expiring (id) as (
            select unnest(%(ids)s::uuid[])
            union
            select reply.id from expiring, lateral (
                select id from observations
                where workspace_id = %(workspace)s and parent_id = expiring.id and kind <> all(%(kept)s) offset 0
            ) reply
        )
        select id from expiring
    """
    return tx.column(statement, ids=list(ids), kept=list(KNOWLEDGE))


# The second half is the replies that came after their parent was emptied from the trash.
_TRASHED = """
    select id from observations where workspace_id = %(workspace)s and deleted and trashed_at < %(before)s
    union all
    select reply.id from absent_parents parent
    join observations reply on reply.workspace_id = parent.workspace_id and reply.parent_id = parent.id
    where parent.workspace_id = %(workspace)s and not parent.visible
    limit %(most)s
"""

# A thread is alive while any part of it is written, edited, acted on or changes its state.
# What is in the trash has its own time, which this must not cut short.
_SILENT = """
    select top.id from observations top
    where top.workspace_id = %(workspace)s and top.occurred_at < %(since)s and top.kind <> all(%(kept)s)
        and (top.id = top.thread_id or top.parent_id = top.thread_id and not exists (
            select from observations where workspace_id = top.workspace_id and id = top.thread_id
        ))
        and not exists (
            select from observations part
            where part.workspace_id = top.workspace_id and part.thread_id = top.thread_id and (
                part.occurred_at >= %(since)s
                or part.deleted
                or exists (
                    select from versions
                    where workspace_id = part.workspace_id and observation_id = part.id and %(since)s <= any(seen_at)
                )
                or exists (
                    select from activity
                    where workspace_id = part.workspace_id and observation_id = part.id and at >= %(since)s
                )
                or exists (
                    select from transitions
                    where workspace_id = part.workspace_id and observation_id = part.id and at >= %(since)s
                )
            )
        )
    limit %(most)s
"""
