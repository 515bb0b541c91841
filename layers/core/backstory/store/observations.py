"""Merging sightings into the stored items. This is the store's write path, and it calls each other writer in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from backstory.db import Transaction
from backstory.domain.facts import Facts
from backstory.domain.sighting import Sighting
from backstory.store import activity, file_paths, inheritance, names, stored_facts, tombstones, versions
from backstory.store.locks import lock_all, lock_items
from backstory.store.required_access import Reach, apply_access_rules

_READ_BY_ENRICHMENT = ("text", "deleted", "kind", "author", "occurred_at", "details.labels", "access")


@dataclass(frozen=True)
class Merged:
    """What a merge did, and so what its caller has left to do."""

    changed: list[UUID]  # the items whose facts changed, the new ones among them
    stale: list[UUID]  # in need of enriching
    kept: list[Sighting]  # what was stored, once all that is forgotten was taken out
    met_tombstone: bool
    newly_forgotten: Sequence[UUID] = ()  # they belong to something forgotten, so the caller must forget them too
    new: Sequence[UUID] = ()
    new_versions: Mapping[int, Sighting] = field(default_factory=dict)  # by id, for the caller to index


def merge(tx: Transaction, sightings: Sequence[Sighting], received_at: datetime) -> Merged:
    """Store the sightings, so that neither their order nor their repetition matters.

    The caller indexes the new versions in the same transaction, as `capture.record` does.
    """
    before = lock_and_load(tx, sightings)
    sifted = tombstones.sift(tx, sightings, before, received_at)
    kept = list(sifted.kept)

    after: dict[UUID, Facts] = {}
    dated = []
    for sighting in kept:
        facts = after.setdefault(sighting.id, before.get(sighting.id, Facts()).copy())
        text_as_of = facts.absorb(sighting, received_at)
        dated.append((sighting, text_as_of))
    changed = {id_: facts for id_, facts in after.items() if facts != before.get(id_)}

    new_versions = versions.add(tx, dated)
    file_paths.add(tx, ((version, each.id, each.text.files) for version, each in new_versions.items()))
    dated_names_only = [(each, each.as_of or received_at) for each in sifted.names_only]
    newly_named = _add_names(tx, dated + dated_names_only)
    stored_facts.save(tx, changed, {sighting.id: sighting.key for sighting in kept}, received_at)
    inheritance.pass_down(tx, list(changed))
    acted_on = activity.add(tx, kept, changed, received_at)

    stale = {sighting.id for sighting in new_versions.values()}
    stale |= {id_ for id_, facts in changed.items() if _affects_enrichment(before.get(id_, Facts()), facts)}
    stale |= acted_on
    stale |= {sighting.id for sighting in kept if any(actor.id in newly_named for actor in sighting.actors())}
    return Merged(
        changed=list(changed),
        stale=[id_ for id_ in stale if not after[id_].get("deleted")],
        kept=kept,
        met_tombstone=kept != list(sightings),
        newly_forgotten=sifted.newly_forgotten,
        new=[id_ for id_ in changed if id_ not in before],
        new_versions=new_versions,
    )


def lock_and_load(tx: Transaction, sightings: Sequence[Sighting]) -> dict[UUID, Facts]:
    """Lock the sighted items and their parents, and return the facts of those items that are stored."""
    ids = [sighting.id for sighting in sightings]
    stated_parents = {sighting.parent_id for sighting in sightings if sighting.parent_id}
    lock_items(tx, [*ids, *stated_parents])
    stored = stored_facts.load(tx, ids)
    # A partial sighting leaves its parent out, and still inherits from it.
    stored_parents = {facts.parent_id for facts in stored.values() if facts.parent_id}
    lock_items(tx, stored_parents - stated_parents)
    return stored


def _add_names(tx: Transaction, dated: Sequence[tuple[Sighting, datetime]]) -> set[UUID]:
    """Store the names of the sighted people and projects, and return the identities that got a new name."""
    newly_named = names.add(tx, dated)
    renamed_into_a_rule = names.add_projects(tx, [sighting for sighting, _ in dated])
    if renamed_into_a_rule:
        lock_all(tx)
        apply_access_rules(tx, Reach(projects=[sighting.project.id for sighting, _ in dated if sighting.project]))
    return newly_named


def _affects_enrichment(before: Facts, after: Facts) -> bool:
    return before.status != after.status or any(before.get(name) != after.get(name) for name in _READ_BY_ENRICHMENT)
