"""One change in all its forms: a pull request, its commits, its merge or squash, and their copies."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from backstory.db import Later, Transaction, compose, handoff
from backstory.graph import links
from backstory.graph.links import Link
from backstory.history.commit_sql import HAS_LANDED, HASH
from backstory.store.selection import Selection

KINDS = ("commit", "pull_request")
_COPIES = ("copies", "copied_by")
LINK_TYPES = ("contains", "part_of", *_COPIES)
_MOST_HOPS = 4  # from a backport to its original, to that one's merge, to the pull request, to its other commits
_MOST_COMMITS = 100  # a pull request with more joins two branches, and is no one change

_MEMBERS = compose(
    """
    select o.id, o.thread_id, o.kind, o.source_id, {hash} as reference, o.occurred_at,
        o.status is not distinct from 'superseded' as is_rewritten,
        case when o.kind = 'commit' then {has_landed} else coalesce(o.status = 'merged', true) end as has_landed,
        case when jsonb_typeof(o.details -> 'commits') = 'array'
            then jsonb_array_length(o.details -> 'commits') else 0 end as commit_count
    from unnest({ids}) wanted (id), lateral (
        select * from observations o where o.id = wanted.id and o.kind = any(%(change_kinds)s) and {selected}
        union all
        select * from observations o where o.thread_id = wanted.id and o.id <> wanted.id and o.kind = 'commit'
            and {selected}
    ) o
    """,
    ids=handoff.IDS,
    hash=HASH,
    has_landed=HAS_LANDED,
)


@dataclass(frozen=True)
class Member:
    """A commit or a pull request, as one form of a change."""

    id: UUID
    thread_id: UUID
    kind: str
    source_id: str
    reference: str  # of a commit, its hash
    occurred_at: datetime
    is_rewritten: bool  # a rebase has replaced it
    has_landed: bool  # on the default branch; a pull request has if it was merged
    commit_count: int  # of a pull request or a merge


@dataclass(frozen=True)
class Change:
    """The forms of one piece of work, and how they belong together."""

    members: Sequence[Member]  # the one that best stands for it comes first
    containers: Mapping[UUID, Set[UUID]]  # by commit: the pull request or merge that it is part of
    copies: Mapping[UUID, Set[UUID]]  # by commit: its rebased copies and backports, and its original

    @property
    def has_landed(self) -> bool:
        """Say whether it has reached the default branch in any form."""
        return any(member.has_landed for member in self.members)


@dataclass(frozen=True)
class Surroundings:
    """What has been read of some items: the commits and pull requests among them and in their threads, and links."""

    ids: Set[UUID] = frozenset()
    members: Sequence[Member] = ()
    links: Sequence[Link] = ()  # all that the items have of `LINK_TYPES`, and perhaps others

    def of(self, ids: Set[UUID]) -> "Surroundings":
        """Return the part that is about these of the items."""
        members = [member for member in self.members if member.id in ids or member.thread_id in ids]
        return Surroundings(ids, members, [link for link in self.links if link.id in ids and link.type in LINK_TYPES])


def members_later(tx: Transaction, selection: Selection, ids: handoff.Ids) -> Later[list[Member]]:
    """Queue the reading of the commits and pull requests among these items, and of the commits in their threads."""
    parameters = handoff.as_parameters(ids)
    return selection.unfiltered.rows_later(tx, Member, _MEMBERS, change_kinds=list(KINDS), **parameters)


def of_items(
    tx: Transaction, selection: Selection, ids: Iterable[UUID], known: Surroundings | None = None
) -> dict[UUID, Change]:
    """Return the change of each of these items that is a commit or a pull request, as far as the reader sees it.

    What is `known` is not read again.
    """
    asked = set(ids)
    members, linked = _explore(tx, selection.unfiltered, asked, known or Surroundings())
    containers = _smallest_containers(members, linked)
    copies: dict[UUID, set[UUID]] = defaultdict(set)
    for link in linked:
        if link.type in _COPIES:
            copies[link.id].add(link.other)
            copies[link.other].add(link.id)

    neighbours: dict[UUID, set[UUID]] = defaultdict(set, {id_: set(others) for id_, others in copies.items()})
    for commit, wholes in containers.items():
        neighbours[commit] |= wholes
        for whole in wholes:
            neighbours[whole].add(commit)
    found: dict[UUID, Change] = {}
    for id_ in asked & members.keys():
        if id_ not in found:
            forms = sorted((members[each] for each in connected([id_], neighbours)), key=_standing)
            found |= dict.fromkeys((form.id for form in forms), Change(forms, containers, copies))
    return found


def connected(starts: Iterable[UUID], neighbours: Mapping[UUID, Set[UUID]]) -> set[UUID]:
    """Return these items, and all that can be reached from them."""
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        new = neighbours.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


def _explore(
    tx: Transaction, selection: Selection, ids: Set[UUID], known: Surroundings
) -> tuple[dict[UUID, Member], list[Link]]:
    """Follow the links between commits and pull requests outward, and return all that they join."""
    members: dict[UUID, Member] = {}
    linked: list[Link] = []
    tried: set[UUID] = set()
    frontier = set(ids)
    for _ in range(_MOST_HOPS):
        if not frontier:
            break
        hop = known.of(frontier) if frontier <= known.ids else _read(tx, selection, frontier)
        members |= {member.id: member for member in hop.members}
        followed = [link for link in hop.links if link.other_kind in KINDS and _is_followed(members.get(link.id))]
        linked += followed
        tried |= frontier
        frontier = {*(link.other for link in followed), *(member.thread_id for member in members.values())} - tried
    return members, [link for link in linked if link.other in members]


def _read(tx: Transaction, selection: Selection, ids: Set[UUID]) -> Surroundings:
    with tx.together(probing=True):
        read_members = members_later(tx, selection, ids)
        read_links = links.of_items(tx, selection, ids, LINK_TYPES)
    return Surroundings(ids, read_members(), read_links())


def _is_followed(member: Member | None) -> bool:
    return member is not None and member.commit_count <= _MOST_COMMITS


def _smallest_containers(members: Mapping[UUID, Member], linked: Sequence[Link]) -> dict[UUID, set[UUID]]:
    """Return what each commit is part of. A pull request that only gathers others for a release does not claim it."""
    candidates: dict[UUID, set[UUID]] = defaultdict(set)
    for member in members.values():
        if member.thread_id != member.id and member.thread_id in members:
            candidates[member.id].add(member.thread_id)
    for link in linked:
        if link.type == "part_of":
            candidates[link.id].add(link.other)
        elif link.type == "contains":
            candidates[link.other].add(link.id)
    chosen = {}
    for part, wholes in candidates.items():
        fewest = min(members[whole].commit_count for whole in wholes)
        if members[part].kind == "commit" and fewest <= _MOST_COMMITS:
            chosen[part] = {whole for whole in wholes if members[whole].commit_count == fewest}
    return chosen


def _standing(member: Member) -> tuple[bool, bool, bool, int, datetime, UUID]:
    """Order forms: what has landed first, and of those a pull request, then a merge, then the earliest."""
    is_commit = member.kind == "commit"
    return not member.has_landed, member.is_rewritten, is_commit, -member.commit_count, member.occurred_at, member.id
