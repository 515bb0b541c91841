"""Keeping `persons` true to the identities and to the overrides that people have made by hand."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from backstory.db import Transaction, as_json, locks
from backstory.graph import suggestions
from backstory.people import grouping, neighbours
from backstory.people.grouping import Identity, IdentityGroup
from backstory.store import persons
from backstory.store.persons import PersonOfIdentity
from backstory.work import pending
from backstory.work.pending import WorkKind


@dataclass(frozen=True)
class _Override:
    one: UUID
    other: UUID
    ruling: str


def regroup_if_outdated(tx: Transaction) -> None:
    """Regroup around the identities that have changed since the last time, if any has."""
    if tx.value("select true from ungrouped_identities where workspace_id = %(workspace)s limit 1"):
        regroup_around(tx, [])


def regroup(tx: Transaction) -> None:
    """Group all identities into people anew. Only this drops the traits of names that an identity has lost."""
    locks.take(tx, locks.Lock.PERSONS)
    neighbours.drop_traits(tx)
    regroup_around(tx, tx.column("select id from identities where workspace_id = %(workspace)s"))


def regroup_around(tx: Transaction, ids: Collection[UUID]) -> None:
    """Regroup whoever is connected to these identities or to changed ones, and suggest their lookalikes.

    No proof leads out of that set, so the result is that of grouping everyone. Outdated profiles are marked.
    """
    locks.take(tx, locks.Lock.PERSONS)
    changed = {*ids, *tx.column(_TAKE_UNGROUPED)}
    if not changed:
        return
    neighbours.add_traits(tx, tx.rows(Identity, _IDENTITIES, ids=list(changed)))
    affected = neighbours.connected(tx, changed)
    # Namesakes are counted and suggested as whole people, so theirs are grouped too.
    needed = list(neighbours.connected(tx, neighbours.with_namesakes(tx, affected)))

    identities = tx.rows(Identity, _IDENTITIES, ids=needed)
    overrides = tx.rows(_Override, _OVERRIDES, ids=needed)
    groups = grouping.group(identities, {(each.one, each.other): each.ruling for each in overrides})
    moved = persons.save(tx, (_placement(member, group) for group in groups for member in group.members))
    pending.mark(tx, WorkKind.PROFILE, moved)
    suggestions.add(tx, grouping.lookalikes(groups, spelled_like=affected))


def affected_by_erasing(tx: Transaction, ids: Collection[UUID]) -> set[UUID]:
    """Return the identities to regroup around once these are erased. Call it before, in the same transaction."""
    locks.take(tx, locks.Lock.PERSONS)
    regroup_if_outdated(tx)  # so that every identity has its traits
    return neighbours.with_namesakes(tx, neighbours.connected(tx, ids))


def merge(tx: Transaction, ours: Sequence[UUID], theirs: Sequence[UUID], case_id: UUID | None = None) -> None:
    """Record that two sets of identities are one person."""
    _override(tx, _pairs_between(ours, theirs), "same", case_id)


def split(tx: Transaction, leaving: Sequence[UUID], staying: Sequence[UUID], case_id: UUID | None = None) -> None:
    """Record that two sets of identities are different people, whatever evidence comes later."""
    _override(tx, _pairs_between(leaving, staying), "different", case_id)


def ascribe(tx: Transaction, pair: tuple[UUID, UUID], case_id: UUID) -> None:
    """Record that the override on a pair of identities came from the verdict on a case of review."""
    statement = """
        update rulings set case_id = %(case_id)s
        where workspace_id = %(workspace)s and one = %(one)s and other = %(other)s and case_id is null
    """
    tx.run(statement, case_id=case_id, one=min(pair), other=max(pair))


def revoke(tx: Transaction, case_id: UUID) -> None:
    """Remove the overrides that the verdict on a case made, put back those that they replaced, and regroup."""
    ids = tx.column(_REVOKE, case_id=case_id)
    pending.mark(tx, WorkKind.PROFILE, ids)
    regroup_around(tx, ids)


def mark_bot(tx: Transaction, identities: Sequence[UUID], is_bot: bool) -> None:
    """Record whether these identities are a bot's, whatever their names suggest."""
    _override(tx, [(each, each) for each in identities], "bot" if is_bot else "human")


def _placement(member: Identity, group: IdentityGroup) -> PersonOfIdentity:
    return PersonOfIdentity(
        identity_id=member.id,
        person_id=group.id,
        confidence=group.confidence,
        names_seen=len(member.names) + len(member.logins) + len(member.emails),
        is_bot=group.is_bot,
        name=group.name,
    )


def _pairs_between(ours: Sequence[UUID], theirs: Sequence[UUID]) -> list[tuple[UUID, UUID]]:
    return [(one, other) for one in ours for other in theirs if one != other]


def _override(tx: Transaction, pairs: Sequence[tuple[UUID, UUID]], ruling: str, case_id: UUID | None = None) -> None:
    """Store an override for each pair of identities, in place of any earlier one, and regroup."""
    tx.run(
        """
        insert into rulings (workspace_id, one, other, ruling, case_id)
        select distinct %(workspace)s, (value ->> 0)::uuid, (value ->> 1)::uuid, %(ruling)s, %(case_id)s::uuid
        from jsonb_array_elements(%(pairs)s)
        on conflict (workspace_id, one, other) do update
        set (ruling, case_id, replaced) = (excluded.ruling, excluded.case_id, rulings.ruling)
        where rulings.ruling <> excluded.ruling or excluded.case_id is null
        """,
        pairs=as_json([sorted(pair) for pair in pairs]),
        ruling=ruling,
        case_id=case_id,
    )
    ids = [id_ for pair in pairs for id_ in pair]
    pending.mark(tx, WorkKind.PROFILE, ids)
    regroup_around(tx, ids)


_REVOKE = """
    with removed as (
        delete from rulings where workspace_id = %(workspace)s and case_id = %(case_id)s and replaced is null
        returning one, other
    ), restored as (
        update rulings set (ruling, case_id, replaced) = (replaced, null, null)
        where workspace_id = %(workspace)s and case_id = %(case_id)s and replaced is not null
        returning one, other
    )
    select unnest(array[one, other]) from (table removed union table restored) pairs
"""
_TAKE_UNGROUPED = "delete from ungrouped_identities where workspace_id = %(workspace)s returning identity_id"
_OVERRIDES = "select one, other, ruling from rulings where workspace_id = %(workspace)s and one = any(%(ids)s)"
_IDENTITIES = """
    select i.id, i.provider, i.is_bot, n.* from unnest(%(ids)s::uuid[]) wanted (id),
    lateral (select * from identities where workspace_id = %(workspace)s and id = wanted.id limit 1) i,
    lateral (
        select coalesce(array_agg(value) filter (where kind = 'name'), '{}') as names,
            coalesce(array_agg(value) filter (where kind = 'login'), '{}') as logins,
            coalesce(array_agg(value) filter (where kind = 'email'), '{}') as emails
        from identity_names where workspace_id = %(workspace)s and identity_id = i.id
    ) n
"""
