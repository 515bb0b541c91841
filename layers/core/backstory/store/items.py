"""Reading items through a selection: whole, or only their ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from backstory.db import Later, Transaction, compose, handoff
from backstory.domain.ids import is_commit_hash
from backstory.store.selection import Selection
from backstory.text.snippet import shortened

_SHORT_HASH = 8
_LONGEST_LABEL = 60

# Each `lateral (... limit 1)` holds the planner to one look-up by index for each item.
_LOAD = """
    select o.id, v.id as version_id, o.thread_id, o.source, o.source_id, o.reference, o.kind, o.url, o.occurred_at,
        o.details, o.access, v.title, v.body, v.files[:200] as files,
        (select name from project_names where workspace_id = o.workspace_id and project_id = o.project_id
         order by named_at desc, name limit 1) as project,
        w.person_id as author_id, w.name as author, coalesce(w.is_bot, false) as by_bot,
        s.value as status, s.valid_from as status_since,
        coalesce(
            (select category from interpretations where observation_id = o.id and version_id = v.id), a.category
        ) as category,
        a.topics, a.significance, a.factors, a.tone, a.intensity, a.tone_confidence
    from unnest({ids}) wanted (id)
    cross join lateral (select * from observations o where o.id = wanted.id and {selected} limit 1) o
    cross join lateral (select * from versions where id = (select {version}) limit 1) v
    left join lateral (
        select * from who where workspace_id = o.workspace_id and identity_id = o.author_id limit 1
    ) w on true
    left join lateral (
        select * from assessments where workspace_id = o.workspace_id and observation_id = o.id limit 1
    ) a on true
    left join lateral (
        select value, valid_from from states
        where o.status is not null and workspace_id = o.workspace_id and observation_id = o.id and type = 'status'
            and valid_from <= coalesce(%(as_of)s::timestamptz, 'infinity')
        order by position desc limit 1
    ) s on true
"""


@dataclass(frozen=True)
class Item:
    """A commit, issue, comment, note or the like, with one version of its text."""

    id: UUID
    version_id: int
    thread_id: UUID
    source: str
    source_id: str
    reference: str | None
    kind: str
    url: str | None
    occurred_at: datetime
    details: dict[str, Any]
    access: list[str]
    title: str
    body: str
    files: list[str]  # only the first ones, of very many
    project: str | None  # by its latest name
    author_id: UUID | None  # the person's, and not that of one of their identities
    author: str | None
    by_bot: bool
    status: str | None
    status_since: datetime | None
    # The rest comes from enrichment, and is None until then.
    category: str | None
    topics: list[str] | None
    significance: int | None
    factors: dict[str, int] | None
    tone: str | None
    intensity: float | None
    tone_confidence: float | None

    @property
    def label(self) -> str:
        """Return a short name to show: a Slack message's channel, its reference, or else its id at the source."""
        if self.source == "slack" and self.project:
            return self.project
        name = self.reference or self.source_id
        return name[:_SHORT_HASH] if is_commit_hash(name) else shortened(name, _LONGEST_LABEL)


class ThreadAction(NamedTuple):
    """Something that an identity did to an item of a thread."""

    id: UUID  # the item's
    identity_id: UUID
    verb: str
    at: datetime
    own: bool  # whether it is the writing of one of the items that were asked about


def load(tx: Transaction, selection: Selection, ids: Iterable[UUID]) -> dict[UUID, Item]:
    """Return those of the items that are selected, with the text and status of the selection's time."""
    return load_later(tx, selection, ids)()


def load_later(tx: Transaction, selection: Selection, ids: handoff.Ids) -> Later[dict[UUID, Item]]:
    """Queue `load` inside `Transaction.together`."""
    rows = selection.rows_later(tx, Item, compose(_LOAD, ids=handoff.IDS), **handoff.as_parameters(ids))
    return lambda: {item.id: item for item in rows()}


def selected(tx: Transaction, selection: Selection, ids: Iterable[UUID]) -> set[UUID]:
    """Return those of the ids whose items are selected."""
    statement = "select o.id from observations o where o.id = any(%(ids)s) and {selected}"
    return set(selection.column(tx, statement, ids=list(ids)))


def acts_in_threads(tx: Transaction, selection: Selection, ids: Sequence[UUID]) -> list[ThreadAction]:
    """Return the first 500 actions on these items and their replies, oldest first. The filters do not apply."""
    statement = """
        select o.id, a.identity_id, a.verb, a.at, a.authored and o.id = any(%(ids)s) as own
        from observations o, lateral (
            select * from activity where workspace_id = %(workspace)s and observation_id = o.id offset 0
        ) a
        where (o.thread_id = any(%(ids)s) or o.id = any(%(ids)s)) and {selected} order by a.at, a.verb limit 500
    """
    return selection.unfiltered.rows(tx, ThreadAction, statement, ids=list(ids))


def in_threads(tx: Transaction, selection: Selection, threads: Iterable[UUID], most: int) -> list[UUID]:
    """Return the ids of the selected items of these threads: openings first, then commits, then the oldest."""
    statement = """
        select o.id from observations o where o.thread_id = any(%(ids)s) and {selected}
        order by o.id = o.thread_id desc, o.kind = 'commit' desc, o.occurred_at, o.id limit %(most)s
    """
    return selection.column(tx, statement, ids=list(threads), most=most)


def after(tx: Transaction, selection: Selection, last: UUID | None, most: int) -> list[UUID]:
    """Return the next ids of a walk through the selected items, in the order of ids. None starts the walk."""
    statement = "select o.id from observations o where {selected} and o.id > %(last)s order by o.id limit %(most)s"
    return selection.column(tx, statement, last=last or UUID(int=0), most=most)
