"""Following the links between items as far as the reader may see, and storing those that are made by id.

A link names its target in one of two ways. One that a text states (see `link_extraction`) holds a handle, such as
"#12", which is resolved on reading, so the two may arrive in either order. One made by hand holds the target's id.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from backstory.db import Later, Transaction, as_json, compose, handoff
from backstory.domain import statuses
from backstory.store.selection import Selection

# Each type of link, with its name as seen from the other end.
FORWARD = {
    "fixes": "fixed_by",
    "references": "referenced_by",
    "reverts": "reverted_by",
    "contains": "part_of",
    "deploys": "deployed_by",
    "supersedes": "superseded_by",
    "duplicates": "duplicated_by",
    "copies": "copied_by",
    "related": "related",
    "resembles": "resembles",
    "conflicts": "conflicts",
}
INVERSE = FORWARD | {inverse: type_ for type_, inverse in FORWARD.items()}
MOST_FOLLOWED = 2000  # by one read


@dataclass(frozen=True)
class Link:
    """Read it as "`id` `type` `other`". Each end belongs to a thread."""

    id: UUID
    thread_id: UUID
    type: str
    other: UUID
    other_thread_id: UUID
    other_kind: str
    other_status: str | None
    stated_by_opening: bool  # and not in passing, by a comment

    @property
    def leads_to_chat(self) -> bool:
        """Say whether the other end is a message, such as one in Slack."""
        return self.other_kind == "message"

    @property
    def is_in_force(self) -> bool:
        """Say whether the other end has taken effect. A proposal to revert or replace an item has yet to do so."""
        return self.other_status not in ("open", "closed", *statuses.UNDECIDED, *statuses.CANCELED)


@dataclass(frozen=True)
class _LinkRow:
    """A link under the type that it is stored with. It is `outward` if `id` is the end that it is stored from."""

    id: UUID
    thread_id: UUID
    type: str
    outward: bool
    other: UUID
    other_thread_id: UUID
    other_kind: str
    other_status: str | None
    stated_by_opening: bool

    def as_link(self) -> Link:
        """Return the link as seen from `id`."""
        return Link(
            id=self.id,
            thread_id=self.thread_id,
            type=self.type if self.outward else INVERSE[self.type],
            other=self.other,
            other_thread_id=self.other_thread_id,
            other_kind=self.other_kind,
            other_status=self.other_status,
            stated_by_opening=self.stated_by_opening,
        )


def of_threads(
    tx: Transaction, selection: Selection, threads: handoff.Ids, *, handing_on: str | None = None
) -> Later[list[Link]]:
    """Queue a read of every link between any part of these threads and anything else, whichever side stated it.

    `handing_on` is run over the links, as `handoff.followed_by` describes.
    """
    statement = handoff.followed_by(_OF_THREADS, handing_on) if handing_on else _OF_THREADS
    parameters = handoff.as_parameters(threads)
    rows = selection.unfiltered.rows_later(tx, _LinkRow, statement, most=MOST_FOLLOWED, **parameters)
    return lambda: [row.as_link() for row in rows()]


def of_items(tx: Transaction, selection: Selection, ids: handoff.Ids, types: Sequence[str]) -> Later[list[Link]]:
    """Queue a read of the links of these types that the items themselves have, without those of their threads."""
    stored_types = list({*types, *(INVERSE[each] for each in types)})
    rows = selection.unfiltered.rows_later(
        tx, _LinkRow, _OF_ITEMS, types=stored_types, most=MOST_FOLLOWED, **handoff.as_parameters(ids)
    )

    def read() -> list[Link]:
        links = (row.as_link() for row in rows())
        return [link for link in links if link.type in types]

    return read


def add(tx: Transaction, links: Iterable[tuple[UUID, str, UUID]]) -> None:
    """Store links by id. Each is stored one way only, so that stating it from the other side changes nothing."""
    if rows := [_one_way(*link) for link in links]:
        tx.run(
            """
            insert into links (workspace_id, source_id, type, target_id)
            select %(workspace)s, (value ->> 0)::uuid, value ->> 1, (value ->> 2)::uuid
            from jsonb_array_elements(%(rows)s) on conflict do nothing
            """,
            rows=as_json(rows),
        )


def remove(tx: Transaction, one: UUID, type_: str, other: UUID) -> None:
    """Delete a link that was stored by id, from whichever side it is named. One that a text states stays."""
    source, type_, target = _one_way(one, type_, other)
    statement = """
        delete from links
        where workspace_id = %(workspace)s and source_id = %(source)s and type = %(type)s and target_id = %(target)s
    """
    tx.run(statement, source=source, type=type_, target=target)


def _one_way(one: UUID, type_: str, other: UUID) -> tuple[UUID, str, UUID]:
    """Return a link the way round that it is stored: forward, and from the lesser id if it is symmetric."""
    is_symmetric = INVERSE[type_] == type_
    if type_ not in FORWARD or (is_symmetric and other < one):
        return other, INVERSE[type_], one
    return one, type_, other


# The pairs of projects that have had the same name, as when one repository was read in two ways.
_NAMESAKES = """
    select one, other from (
        select array_agg(project_id) as ids from project_names where workspace_id = %(workspace)s
        group by lower(name) having count(*) > 1
    ) named, unnest(ids) one, unnest(ids) other
"""
# The four branches are the links by handle from and to an item, and then those by id.
# `offset 0` holds the planner to this order, in which each step is a few index probes.
_LINKS = """
    select distinct own.id, own.thread_id, edge.type, edge.outward,
        o.id as other, o.thread_id as other_thread_id, o.kind as other_kind, o.status as other_status,
        case when edge.outward then own.kind else o.kind end not in ('comment', 'review') as stated_by_opening
    from unnest({ids}) wanted (id)
    cross join lateral (
        select o.id, o.thread_id, o.project_id, o.kind from observations o
        where {own} = wanted.id and {selected} offset 0
    ) own
    cross join lateral (
        select h.observation_id, l.type, true, l.handle, l.scope, h.scope from links l, lateral (
            select * from handles where workspace_id = %(workspace)s and handle = l.handle offset 0
        ) h where l.workspace_id = %(workspace)s and l.source_id = own.id
        union all
        select l.source_id, l.type, false, l.handle, l.scope, h.scope from handles h, lateral (
            select * from links where workspace_id = %(workspace)s and handle = h.handle offset 0
        ) l where h.workspace_id = %(workspace)s and h.observation_id = own.id
        union all
        select target_id, type, true, null, null, null from links
        where workspace_id = %(workspace)s and source_id = own.id and target_id is not null
        union all
        select source_id, type, false, null, null, null from links
        where workspace_id = %(workspace)s and target_id = own.id
    ) edge (id, type, outward, handle, cited, scope)
    cross join lateral (select * from observations o where o.id = edge.id and {selected} limit 1) o
    where {where} and o.id <> own.id and case
        when edge.handle is null then true
        -- Every repository has its own #12, and `cites` is slow to rule each of them out.
        when edge.handle like '#%%' and edge.cited = '' and o.project_id <> own.project_id
            and (o.project_id, own.project_id) not in ({namesakes}) then false
        else cites(
            %(workspace)s, edge.handle, edge.cited, edge.scope,
            case when edge.outward then own.project_id else o.project_id end,
            case when edge.outward then o.project_id else own.project_id end
        )
    end
    order by 1, 3, 5 limit %(most)s
"""
_OF_THREADS = compose(
    _LINKS, ids=handoff.IDS, namesakes=_NAMESAKES, own="o.thread_id", where="o.thread_id <> own.thread_id"
)
_OF_ITEMS = compose(_LINKS, ids=handoff.IDS, namesakes=_NAMESAKES, own="o.id", where="edge.type = any(%(types)s)")
