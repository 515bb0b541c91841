"""Among the best hits, what is current goes before what it replaced, both sides of a conflict appear, and copies go."""

from collections.abc import Collection, Sequence
from uuid import UUID

from backstory.domain.kinds import KNOWLEDGE
from backstory.graph.supersession import supersedes_now
from backstory.history.item_cache import ItemCache
from backstory.recall.ranking.hits import Hit, with_threads

LOOKED_AT = 10


def settle(hits: Sequence[Hit], cache: ItemCache, allowed: bool) -> list[Hit]:
    """Return the hits with the best of them reordered, so that what is current leads.

    An item that moves up takes the score of the hit that it answers for.
    Unless `allowed`, nothing is brought in that the search did not find.
    """
    cache.load(with_threads(hits[:LOOKED_AT]))
    best = [hit for hit in hits[:LOOKED_AT] if hit.id in cache.items]
    found = {hit.id: hit for hit in hits}
    placed: dict[UUID, Hit] = {}
    withdrawn: list[Hit] = []

    def place(ids: Sequence[UUID], score: float) -> None:
        """Put these items next, unless they have their places."""
        for id_ in ids:
            if id_ in placed or id_ not in cache.items:
                continue
            if id_ in found:
                placed[id_] = found[id_].with_score(score)
            elif allowed:
                placed[id_] = Hit(id_, cache.items[id_].thread_id, channels=("graph",), score=score)

    for hit in best:
        if _is_copy(cache, hit.id, placed):
            continue
        line = _line_of_succession(cache, hit.id)
        current = [id_ for id_ in line if _is_current(cache, id_)]
        if current:
            rivals = [rival for id_ in current for rival in sorted(cache.linked(id_, "conflicts"))]
            place([*current, *rivals, *line], placed.get(hit.id, hit).score)
        else:
            withdrawn.append(hit)
    for hit in withdrawn:
        lowest = min(each.score for each in (placed.get(hit.id, hit), *placed.values()))
        place(_line_of_succession(cache, hit.id), lowest)
    rest = [hit for hit in hits[LOOKED_AT:] if hit.id not in placed]
    return [*placed.values(), *rest]


def _is_current(cache: ItemCache, id_: UUID) -> bool:
    """Say whether an item keeps its place. A reverted change does, marked: it is still what was asked about."""
    return not cache.is_withdrawn(cache.items[id_]) and not any(map(supersedes_now, cache.ties[id_]))


def _is_copy(cache: ItemCache, id_: UUID, placed: Collection[UUID]) -> bool:
    """Say whether a note or document only repeats one that is placed. An outdated one cannot stand in for a current."""
    item = cache.items[id_]
    if item.kind not in KNOWLEDGE:
        return False
    duplicates = cache.linked(id_, "duplicates", "duplicated_by")
    for other in (cache.items[each] for each in placed if each != id_):
        has_same_text = bool(item.body) and other.kind in KNOWLEDGE and other.body == item.body
        if (has_same_text or other.id in duplicates) and (_is_current(cache, other.id) or not _is_current(cache, id_)):
            return True
    return False


def _line_of_succession(cache: ItemCache, id_: UUID) -> list[UUID]:
    """Return all that has superseded an item, the furthest first, and then the item."""
    line = [id_]
    for each in line:  # it grows as successors are found
        for link in cache.ties[each]:
            if supersedes_now(link) and link.other in cache.items and link.other not in line:
                line.append(link.other)
    return line[::-1]
