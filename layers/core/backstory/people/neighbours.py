"""Finding the identities that a change to others can affect, through the traits that they share."""

from collections.abc import Collection, Sequence
from uuid import UUID

from backstory.db import Transaction, as_json
from backstory.people import grouping
from backstory.people.grouping import Identity

_ADD_TRAITS = """
    insert into identity_traits (workspace_id, identity_id, trait, is_proof)
    select %(workspace)s, * from jsonb_to_recordset(%(rows)s) as new (identity_id uuid, trait uuid, is_proof boolean)
    on conflict do nothing
"""
# A node is an identity or a trait, so that a trait which many share is followed once. `union` ends the circles.
_CONNECTED = """
    with recursive reached (id, is_identity) as (
        select unnest(%(ids)s::uuid[]), true
        union
        select linked.* from reached, lateral (
            select trait, false from identity_traits
            where workspace_id = %(workspace)s and identity_id = reached.id and is_proof
            union all
            select identity_id, true from identity_traits where workspace_id = %(workspace)s and trait = reached.id
            union all
            select other, true from rulings where workspace_id = %(workspace)s and one = reached.id
            union all
            select one, true from rulings where workspace_id = %(workspace)s and other = reached.id
            offset 0
        ) linked
    )
    select id from reached where is_identity
"""
_NAMESAKES = """
    select distinct theirs.identity_id from (
        select distinct own.trait from unnest(%(ids)s::uuid[]) wanted (id), lateral (
            select trait from identity_traits
            where workspace_id = %(workspace)s and identity_id = wanted.id and not is_proof offset 0
        ) own
    ) ours, lateral (
        select identity_id from identity_traits where workspace_id = %(workspace)s and trait = ours.trait offset 0
    ) theirs
"""


def add_traits(tx: Transaction, identities: Sequence[Identity]) -> None:
    """Store the traits of these identities, beside those that they have."""
    rows = [
        {"identity_id": each.id, "trait": trait.id, "is_proof": trait.is_proof}
        for each in identities
        for trait in grouping.traits(each)
    ]
    tx.run(_ADD_TRAITS, rows=as_json(rows))


def drop_traits(tx: Transaction) -> None:
    """Delete the traits of all of the workspace's identities."""
    tx.run("delete from identity_traits where workspace_id = %(workspace)s")


def connected(tx: Transaction, ids: Collection[UUID]) -> set[UUID]:
    """Return the ids, and every identity that a chain of proofs and overrides leads to from them."""
    return set(tx.column(_CONNECTED, ids=list(ids)))


def with_namesakes(tx: Transaction, ids: Collection[UUID]) -> set[UUID]:
    """Return the ids, and every identity that has a name spelled like one of theirs."""
    return {*ids, *tx.column(_NAMESAKES, ids=list(ids))}
