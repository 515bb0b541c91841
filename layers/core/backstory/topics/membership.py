"""Which topic a thread belongs to."""

from typing import NamedTuple
from uuid import UUID

from backstory.db import Later, Transaction, compose, handoff


class _Membership(NamedTuple):
    thread_id: UUID
    topic_id: UUID


def topics_of_threads(tx: Transaction, thread_ids: handoff.Ids) -> Later[dict[UUID, UUID]]:
    """Queue the look-up of each thread's topic. A thread that has none yet is left out.

    No access is checked: look up only the threads of items that the reader may see.
    """
    statement = """
        select m.thread_id, m.topic_id from unnest({ids}) wanted (id), lateral (
            select * from topic_members where workspace_id = %(workspace)s and thread_id = wanted.id limit 1
        ) m
    """
    rows = tx.rows_later(_Membership, compose(statement, ids=handoff.IDS), **handoff.as_parameters(thread_ids))
    return lambda: {row.thread_id: row.topic_id for row in rows()}
