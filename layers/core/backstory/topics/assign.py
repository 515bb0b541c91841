"""Giving threads their topics, in event time, by one writer a workspace."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pgvector import HalfVector

from backstory.db import Transaction, as_json, locks
from backstory.domain.ids import id_for
from backstory.index import vectors
from backstory.topics import eligibility, labels
from backstory.topics.affinity import CLOSES_AFTER, CONSIDERED, Cluster, Clusters, Thread
from backstory.work import pending
from backstory.work.pending import PendingWork, WorkKind

_AT_ONCE = 2000
_FEW = 10  # threads, for which the database looks up the nearest topics


@dataclass(frozen=True)
class _WaitingRow:
    thread_id: UUID
    at: datetime
    vector: HalfVector | None  # None if the thread is restricted, deleted, or without text
    entities: list[str]
    people: list[str]


@dataclass(frozen=True)
class _TopicRow:
    id: UUID
    opened_at: datetime
    last_at: datetime
    size: int
    centroid: HalfVector
    traits: dict[str, int]

    def as_cluster(self) -> Cluster:
        mean = vectors.as_array(self.centroid)
        return Cluster(self.id, self.opened_at, self.last_at, self.size, mean, Counter(self.traits))


def enqueue(tx: Transaction, observation_ids: Sequence[UUID]) -> None:
    """Queue the threads that these items open, and mark the topics that hold any of the items as changed.

    A thread that has a topic is queued too, since an edit or a merge can take it, or its commits, out of theirs.
    """
    threads = tx.rows(PendingWork, _OPENINGS, ids=list(observation_ids))
    # First this, which may wait for the assigner: holding a topic meanwhile could deadlock with it.
    pending.add(tx, WorkKind.TOPIC, threads)
    tx.run(_MARK_CHANGED, ids=list(observation_ids))


def assign_next(tx: Transaction) -> bool:
    """Give the earliest waiting threads their topics, and return False if none was waiting."""
    lock(tx)
    space = vectors.serving_space(tx)
    waiting = pending.peek(tx, WorkKind.TOPIC, _AT_ONCE)
    if space is None or not waiting:
        return False
    ids = [entry.subject for entry in waiting]
    left_out = eligibility.left_out(tx, ids)
    _take_out(tx, left_out)
    rows = tx.rows(_WaitingRow, _WAITING, space=space.id, ids=ids, times=[entry.ordered_at for entry in waiting])
    threads = [
        Thread(row.thread_id, row.at, vectors.as_array(row.vector), _hashed(row.entities), _hashed(row.people))
        for row in rows
        if row.vector is not None and row.thread_id not in left_out
    ]
    pending.remove(tx, WorkKind.TOPIC, ids)
    if threads:
        clusters = Clusters(_candidates(tx, threads), space, len(threads))
        _save(tx, threads, {thread.id: clusters.assign(thread) for thread in threads})
    return True


def review_next(tx: Transaction) -> bool:
    """Look again at waiting threads that already have a topic, and return False if there is none.

    An upgrade queues them all, and no new item may come to set off `assign_next`.
    """
    lock(tx)
    ids = tx.column(_WAITING_MEMBERS, kind=WorkKind.TOPIC.value, most=_AT_ONCE)
    if not ids:
        return False
    pending.remove(tx, WorkKind.TOPIC, ids)
    _take_out(tx, eligibility.left_out(tx, ids))
    return True


def lock(tx: Transaction) -> None:
    """Become the workspace's only writer of topics, until the transaction ends."""
    locks.take(tx, locks.Lock.TOPICS)


def recentre(tx: Transaction, topic_ids: Sequence[UUID] | None) -> None:
    """Take centroids anew from the members' vectors, and drop the topics that have none. None is all of them."""
    tx.run(
        """
        with centred as (
            select t.id, c.* from topics t, lateral (
                select count(vector) as size, avg(vector) as mean from topic_members m, lateral (
                    select l2_normalize(avg(embedding)) as vector from embeddings
                    where space_id = %(space)s and observation_id = m.thread_id and is_current and part = 0
                ) own where m.topic_id = t.id
            ) c
            where t.workspace_id = %(workspace)s and (%(ids)s::uuid[] is null or t.id = any(%(ids)s))
        ), emptied as (
            delete from topics where workspace_id = %(workspace)s and id in (select id from centred where size = 0)
        )
        update topics t set size = c.size, centroid = c.mean from centred c
        where t.workspace_id = %(workspace)s and t.id = c.id and c.size > 0
        """,
        ids=topic_ids,
        space=vectors.serving_space_id(tx),
    )


def _take_out(tx: Transaction, thread_ids: Set[UUID]) -> None:
    """Take threads out of their topics, if they have any, and bring those up to date."""
    if not thread_ids:
        return
    if topic_ids := tx.column(_TAKE_OUT, ids=list(thread_ids)):
        recentre(tx, topic_ids)
        labels.refresh(tx, topic_ids)


def _candidates(tx: Transaction, threads: Sequence[Thread]) -> list[Cluster]:
    """Load every topic that these threads could join. For a few, it is cheaper to let the database choose."""
    if len(threads) > _FEW:
        since = threads[0].at - CLOSES_AFTER
        until = threads[-1].at + CLOSES_AFTER
        rows = tx.rows(_TopicRow, _NEAR_IN_TIME, since=since, until=until)
    else:
        rows = tx.rows(
            _TopicRow,
            _NEAREST,
            times=[each.at for each in threads],
            vectors=[HalfVector(each.vector) for each in threads],
            span=CLOSES_AFTER,
            most=CONSIDERED + len(threads),  # each may move a topic out of the nearest of the next
        )
    return [row.as_cluster() for row in rows]


def _hashed(names: Sequence[str]) -> list[str]:
    """Return names as short hashes, so that a topic's traits hold no text."""
    return sorted({id_for(name).hex[:8] for name in names})


def _save(tx: Transaction, threads: Sequence[Thread], assigned: dict[UUID, Cluster]) -> None:
    """Store each thread's membership and the topics that they joined, and label those topics again."""
    by_topic_id = {cluster.id: cluster for cluster in assigned.values()}
    changed = list(by_topic_id.values())
    tx.run(
        """
        with joined as (
            insert into topic_members (workspace_id, thread_id, topic_id, at)
            select %(workspace)s, * from unnest(%(threads)s::uuid[], %(topics)s::uuid[], %(times)s::timestamptz[])
        )
        insert into topics (workspace_id, changed, id, opened_at, last_at, size, traits, centroid)
        select %(workspace)s, true, * from rows from (
            jsonb_to_recordset(%(rows)s) as (id uuid, opened_at timestamptz,
                last_at timestamptz, size int, traits jsonb),
            unnest(%(means)b::halfvec[])
        )
        on conflict (id, workspace_id) do update set (changed, opened_at, last_at, size, traits, centroid)
            = (true, excluded.opened_at, excluded.last_at, excluded.size, excluded.traits, excluded.centroid)
        """,
        threads=list(assigned),
        times=[thread.at for thread in threads],
        topics=[each.id for each in assigned.values()],
        rows=as_json([vars(each) | {"mean": None} for each in changed]),
        means=[HalfVector(each.mean) for each in changed],
    )
    labels.refresh(tx, [each.id for each in changed])


_OPENINGS = """
    select id as subject, occurred_at as ordered_at from observations o
    where workspace_id = %(workspace)s and id = any(%(ids)s) and id = thread_id
"""
_WAITING_MEMBERS = """
    select subject from pending_work p join topic_members m on m.workspace_id = p.workspace_id and thread_id = subject
    where p.workspace_id = %(workspace)s and kind = %(kind)s limit %(most)s
"""
_TAKE_OUT = """
    with removed as (
        delete from topic_members where workspace_id = %(workspace)s and thread_id = any(%(ids)s) returning topic_id
    )
    update topics set changed = true where workspace_id = %(workspace)s and id in (select topic_id from removed)
    returning id
"""
_MARK_CHANGED = """
    update topics set changed = true where workspace_id = %(workspace)s and id in (
        select id from topics where workspace_id = %(workspace)s and not changed and id in (
            select topic_id from topic_members where workspace_id = %(workspace)s and thread_id in (
                select thread_id from observations where workspace_id = %(workspace)s and id = any(%(ids)s)
            )
        ) order by id for update skip locked
    )
"""
# A thread that has a topic keeps it.
_WAITING = """
    select m.thread_id, m.at, (
            select l2_normalize(avg(embedding)) from embeddings
            where space_id = %(space)s and observation_id = o.id and version_id = o.version_id and part = 0
        ) as vector,
        array(
            select key from mentions where observation_id = o.id and version_id = o.version_id
            union all select unnest(files[:20]) from versions where id = o.version_id
        ) as entities,
        array(
            select coalesce((select person_id from persons where identity_id = a.identity_id), a.identity_id)::text
            from activity a where a.observation_id = o.id and a.authored
        ) as people
    from unnest(%(ids)s::uuid[], %(times)s::timestamptz[]) m (thread_id, at)
    left join lateral (
        select * from observations where workspace_id = %(workspace)s and id = m.thread_id and visible and access = '{}'
        limit 1
    ) o on true
    where (select topic_id from topic_members where workspace_id = %(workspace)s and thread_id = m.thread_id) is null
    order by m.at, m.thread_id
"""
_NEAR_IN_TIME = """
    select id, opened_at, last_at, size, centroid, traits from topics
    where workspace_id = %(workspace)s and last_at >= %(since)s and opened_at <= %(until)s order by opened_at, id
"""
_NEAREST = """
    select id, opened_at, last_at, size, centroid, traits from topics where workspace_id = %(workspace)s and id in (
        select id from unnest(%(times)s::timestamptz[], %(vectors)b::halfvec[]) thread (at, vector), lateral (
            select id from topics
            where workspace_id = %(workspace)s and last_at >= at - %(span)s and opened_at <= at + %(span)s
            order by centroid <#> vector limit %(most)s
        ) nearest
    ) order by opened_at, id
"""
