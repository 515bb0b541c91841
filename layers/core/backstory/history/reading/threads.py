"""Loading threads whole, together with those that they fix, are fixed by, or were continued or discussed in."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from pgvector import HalfVector
from psycopg import sql

from backstory.db import Transaction, compose
from backstory.graph import links
from backstory.graph.links import Link
from backstory.index.candidates import QueryVector
from backstory.store.selection import Selection

MOST_READ_OF_A_PART = 12_000  # characters
_MOST_PARTS = 300  # of one thread: its opening, and the latest of the rest
_MOST_LINKED = 3
_MOST_CHATS = 8
IN_CHAT = "discussed_in"  # how a thread of chat is linked, whichever of the two names the other
_FOLLOWED = ("reverted_by", "superseded_by", "fixed_by", "fixes", "part_of", "contains", "duplicates", "reverts")

_PARTS = """
    select o.id, o.thread_id, o.kind, o.source_id, o.url, o.occurred_at, {status} as status, v.title,
        left(v.body, %(most_read)s) as body, w.person_id as author_id, w.name as author,
        coalesce(w.is_bot, false) as by_bot, {similarity} as similarity, exists (
            select from activity where workspace_id = o.workspace_id and observation_id = o.thread_id
                and identity_id = o.author_id and verb in ('closed', 'merged', 'resolved')
        ) as by_who_ended_it, case when o.id = o.thread_id then (
            select reason from transitions
            where workspace_id = o.workspace_id and observation_id = o.id and value = {status} order by at desc limit 1
        ) end as status_reason
    from unnest(%(ids)s::uuid[]) wanted (id)
    cross join lateral (
        select * from observations o where o.thread_id = wanted.id and {selected}
        order by o.id = o.thread_id desc, o.occurred_at desc limit %(most)s
    ) o
    cross join lateral (select * from versions where id = (select {version}) limit 1) v
    left join lateral (
        select * from who where workspace_id = o.workspace_id and identity_id = o.author_id limit 1
    ) w on true
    order by o.id = o.thread_id desc, o.occurred_at, o.id
"""
_SIMILARITY = """(
    select -min(embedding <#> %(question)b) from embeddings
    where space_id = {space} and observation_id = o.id and version_id = v.id and view = 'content'
)"""
_WITH_SIMILARITY = compose(_PARTS, similarity=_SIMILARITY)
_WITHOUT_SIMILARITY = compose(_PARTS, similarity="null::float8")


@dataclass(frozen=True)
class Part:
    """A thread's opening, or one of its comments, reviews and commits."""

    id: UUID
    thread_id: UUID
    kind: str
    source_id: str
    url: str | None
    occurred_at: datetime
    status: str | None
    title: str
    body: str
    author_id: UUID | None
    author: str | None
    by_bot: bool
    similarity: float | None  # to the question, in meaning
    by_who_ended_it: bool  # its author closed or merged the thread
    status_reason: str | None = None  # as its tool gives it, such as not_planned


@dataclass(frozen=True)
class Thread:
    """A thread that is read, and why."""

    id: UUID
    parts: Sequence[Part]  # the opening, and then the rest by date
    relevance: float  # beside the best thread's, from 0 to 1
    place: int  # among those that were asked for; a linked one has that of the thread which led to it
    linked_as: str | None = None  # the type of the link, if only that led to it
    links: Sequence[Link] = field(default=())


def load(
    tx: Transaction, selection: Selection, relevance: Mapping[UUID, float], question: QueryVector | None = None
) -> list[Thread]:
    """Return these threads in their order, and then the few that the first is linked to, if they are readable."""
    with tx.together(probing=True):
        read_links = links.of_threads(tx, selection, relevance)
    links_by_thread: dict[UUID, list[Link]] = defaultdict(list)
    for link in read_links():
        links_by_thread[link.thread_id].append(link)
    first = next(iter(relevance))
    followed = _followed(links_by_thread[first], relevance)

    parts_by_thread: dict[UUID, list[Part]] = defaultdict(list)
    for part in _parts(tx, selection, [*relevance, *followed], question):
        parts_by_thread[part.thread_id].append(part)
    threads = [
        Thread(id_, parts_by_thread[id_], score, place, links=links_by_thread[id_])
        for place, (id_, score) in enumerate(relevance.items())
    ]
    threads += [Thread(id_, parts_by_thread[id_], relevance[first], 0, type_) for id_, type_ in followed.items()]
    return [thread for thread in threads if thread.parts]


def _followed(linked: Sequence[Link], asked_for: Mapping[UUID, float]) -> dict[UUID, str]:
    """Return the linked threads that are worth reading, each with the type of its link."""
    wanted = [link for link in linked if link.type in _FOLLOWED and link.other_kind not in ("release", "deployment")]
    found: dict[UUID, str] = {}
    for link in sorted(wanted, key=lambda link: _FOLLOWED.index(link.type)):
        if link.other_thread_id not in asked_for and len(found) < _MOST_LINKED:
            found.setdefault(link.other_thread_id, link.type)
    chats = [link.other_thread_id for link in linked if link.leads_to_chat and link.other_thread_id not in asked_for]
    return found | dict.fromkeys(list(dict.fromkeys(chats))[:_MOST_CHATS], IN_CHAT)


def _parts(tx: Transaction, selection: Selection, ids: Sequence[UUID], question: QueryVector | None) -> list[Part]:
    parameters: dict[str, object] = {"ids": list(ids), "most": _MOST_PARTS, "most_read": MOST_READ_OF_A_PART}
    if question:
        # In the text, since a kept plan with a parameter would lock every workspace's partition.
        parameters |= {"space": sql.Literal(question.space.id), "question": HalfVector(question.vector)}
    statement = _WITH_SIMILARITY if question else _WITHOUT_SIMILARITY
    with tx.together(probing=True):
        read = selection.unfiltered.rows_later(tx, Part, statement, **parameters)
    return read()
