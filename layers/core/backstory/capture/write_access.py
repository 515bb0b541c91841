"""Whether a key may write what it sent. Every write by a key passes here, before anything is stored.

The rule is that of reading: a key cannot change, move, answer or supersede an item that it cannot read.
Webhooks and backfills have no key. An admin set them up, and they write whatever their tool says.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from backstory.db import Transaction, as_json
from backstory.domain import placement
from backstory.domain.errors import Forbidden
from backstory.domain.facts import Facts, merged_facts, with_replies
from backstory.domain.placement import OwnPlacement, Placement
from backstory.domain.sighting import Sighting
from backstory.graph import link_extraction
from backstory.store import observations, tombstones

# The reasons name no attribute, project or title: they must tell the key nothing of what it cannot read.
_ASK = "Ask an admin for a key with the attributes that it needs."
_UNREADABLE_ITEM = f"id: this key has no access to the item with that id. {_ASK}"
_UNREADABLE_PARENT = f"parent: this key has no access to that thread. {_ASK}"
_RESTRICTED_PLACE = f"project: this key has no access to that project or source. {_ASK}"
_UNREADABLE_REPLY = f"id: this would move, hide or restrict a reply that this key has no access to. {_ASK}"
_UNREADABLE_TARGET = f"the text supersedes, reverts or duplicates an item that this key has no access to. {_ASK}"
_FORGOTTEN_PLACE = "its new parent, project or author has been forgotten, and only an admin may forget it too"

_INHERITED_FIELDS = ("parent", "project", "deleted", "access", "source")


class WriteRefused(Forbidden):
    """Some sightings may not be written, and so none was. `reasons` has the reason for each such item, by its id."""

    def __init__(self, reasons: Mapping[UUID, str]) -> None:
        super().__init__(next(iter(reasons.values())))
        self.reasons = reasons


@dataclass(frozen=True)
class _Write:
    """What a key is about to write: the sightings, and their items' facts before and after."""

    clearance: Sequence[str]
    received_at: datetime
    sightings: Sequence[Sighting]
    before: Mapping[UUID, Facts]
    after: Mapping[UUID, Facts]

    def changes(self, id_: UUID, *fields: str) -> bool:
        """Say whether the item is new, or one of the fields gets another value."""
        if id_ not in self.before:
            return True
        return any(_value(self.before[id_], field) != _value(self.after[id_], field) for field in fields)


def check(tx: Transaction, clearance: Sequence[str], sightings: Sequence[Sighting], received_at: datetime) -> None:
    """Raise `WriteRefused` unless a key with this clearance may write all the sightings.

    It takes the locks of the write, so the answer holds until the transaction ends.
    """
    before = observations.lock_and_load(tx, sightings)
    write = _Write(clearance, received_at, sightings, before, merged_facts(before, sightings, received_at))
    reasons: dict[UUID, str] = {}
    for find, reason in (
        (_unreadable_items, _UNREADABLE_ITEM),
        (_under_unreadable_parents, _UNREADABLE_PARENT),
        (_in_restricted_places, _RESTRICTED_PLACE),
        (_moving_unreadable_replies, _UNREADABLE_REPLY),
        (_changing_unreadable_targets, _UNREADABLE_TARGET),
        (_moving_to_forgotten_places, _FORGOTTEN_PLACE),
    ):
        for id_ in find(tx, write):
            reasons.setdefault(id_, reason)
    # Without its refused parent a reply would inherit no restriction, and be open to all.
    for id_ in with_replies(reasons.keys() - before.keys(), write.after):
        reasons.setdefault(id_, _UNREADABLE_PARENT)
    if reasons:
        raise WriteRefused(reasons)


def unreadable(tx: Transaction, clearance: Sequence[str], ids: Sequence[UUID]) -> set[UUID]:
    """Return those of the ids that need more than this clearance, whether shown, hidden or dropped by retention."""
    statement = """
        select id from observations
        where workspace_id = %(workspace)s and id = any(%(ids)s) and not access <@ %(clearance)s::text[]
        union all
        select id from absent_parents
        where workspace_id = %(workspace)s and id = any(%(ids)s)
            and not access || required_access(workspace_id, id, project_id, '', null, '{}') <@ %(clearance)s::text[]
    """
    return set(tx.column(statement, ids=list(ids), clearance=list(clearance)))


def _unreadable_items(tx: Transaction, write: _Write) -> list[UUID]:
    """Find the items that are stored already, and that the key cannot read."""
    return list(unreadable(tx, write.clearance, list(write.after)))


def _under_unreadable_parents(tx: Transaction, write: _Write) -> list[UUID]:
    """Find the replies to an item that the key cannot read."""
    replies = [each for each in write.sightings if each.parent_id]
    closed = unreadable(tx, write.clearance, [each.parent_id for each in replies if each.parent_id])
    return [each.id for each in replies if each.parent_id in closed]


def _in_restricted_places(tx: Transaction, write: _Write) -> list[UUID]:
    """Find the sightings whose project or source has a rule that the key does not satisfy."""
    rows = [
        {
            "id": each.id,
            "source": each.source,
            "project_id": each.project.id if each.project else None,
            "project": each.project.name if each.project else None,
        }
        for each in write.sightings
    ]
    # A project's first item brings its name, which is not stored yet; so the rules are also matched by name.
    statement = """
        select id from jsonb_to_recordset(%(rows)s) as sent (id uuid, source text, project_id uuid, project text)
        where exists (select from access_rules where workspace_id = %(workspace)s) and (
            not required_access(%(workspace)s, id, project_id, source, null, '{}') <@ %(clearance)s::text[]
            or exists (
                select from access_rules
                where workspace_id = %(workspace)s and scope = 'project' and not attributes <@ %(clearance)s::text[]
                    and target in (lower(project), lower(split_part(project, '/', -1)))
            )
        )
    """
    return tx.column(statement, rows=as_json(rows), clearance=list(write.clearance))


def _moving_unreadable_replies(tx: Transaction, write: _Write) -> list[UUID]:
    """Find the items that would pass something new down to a reply that the key cannot read."""
    statement = """
        with recursive under (top, id, access) as (
            select id, id, '{}'::text[] from unnest(%(ids)s::uuid[]) moving (id)
            union
            select under.top, reply.id, reply.access from under, lateral (
                select id, access from observations where workspace_id = %(workspace)s and parent_id = under.id offset 0
            ) reply
        )
        select distinct top from under where not access <@ %(clearance)s::text[]
    """
    moving = [id_ for id_ in write.after if write.changes(id_, *_INHERITED_FIELDS)]
    return tx.column(statement, ids=moving, clearance=list(write.clearance))


def _changing_unreadable_targets(tx: Transaction, write: _Write) -> list[UUID]:
    """Find the items whose text newly supersedes, reverts or duplicates an item that the key cannot read."""
    placed = _placed_within(write.after)
    rows = []
    for sighting in write.sightings:
        facts = write.after[sighting.id]
        stated_links = link_extraction.links_read_once(
            tx, facts.get("kind"), sighting.text, facts.get("url"), facts.details
        )
        for type_, target in stated_links:
            if type_ in link_extraction.CHANGING_THE_TARGET:
                rows.append(
                    {
                        "id": sighting.id,
                        "type": type_,
                        "handle": target.handle,
                        "scope": target.scope,
                        "project_id": placed[sighting.id].project_id,
                        "thread_id": placed[sighting.id].thread_id,
                        "moves": write.changes(sighting.id, "project", "parent"),
                    }
                )
    if not rows:
        return []
    return tx.column(_CHANGING_UNREADABLE_TARGETS, rows=as_json(rows), clearance=list(write.clearance))


def _moving_to_forgotten_places(tx: Transaction, write: _Write) -> list[UUID]:
    """Find the stored items that would be forgotten for good, which takes an admin."""
    sifted = tombstones.sift(tx, write.sightings, write.before, write.received_at)
    return [id_ for id_ in sifted.newly_forgotten if id_ in write.before]


def _placed_within(items: Mapping[UUID, Facts]) -> dict[UUID, Placement]:
    """Place the items among themselves. The thread of a reply to a stored item is then that item."""
    family = {
        id_: OwnPlacement(id_, facts.parent_id, facts.project_id, deleted=False, access=frozenset())
        for id_, facts in items.items()
    }
    return placement.resolve(family, {})


def _value(facts: Facts, field: str) -> object:
    """Return a field's value, with "not deleted" and "no restriction" the same as never having been said."""
    return facts.get(field) or None


# "#12" means a number in the citing item's own project, which a reply inherits from its thread.
_CHANGING_UNREADABLE_TARGETS = """
    select distinct link.id
    from jsonb_to_recordset(%(rows)s)
        as link (id uuid, type text, handle text, scope text, project_id uuid, thread_id uuid, moves boolean)
    join handles h on h.workspace_id = %(workspace)s and h.handle = link.handle collate "C"
    join observations target on target.workspace_id = h.workspace_id and target.id = h.observation_id
    left join observations thread on thread.workspace_id = h.workspace_id and thread.id = link.thread_id
    where not target.access <@ %(clearance)s::text[]
        and cites(
            %(workspace)s, link.handle, link.scope, h.scope,
            coalesce(link.project_id, thread.project_id), target.project_id
        )
        and (link.moves or not exists (
            select from links
            where workspace_id = %(workspace)s and source_id = link.id
                and type = link.type and handle = link.handle collate "C" and scope = link.scope
        ))
"""
