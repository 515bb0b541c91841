"""The graph channel: what is linked to a good match is drawn up towards it, and never past it."""

from collections.abc import Sequence
from uuid import UUID

from backstory.graph.links import Link
from backstory.recall.ranking.hits import Hit, best_of_each_thread

SEEDS = 6  # the best threads, whose links are followed
MOST_REACHED = 15

# How much of the gap between two threads' scores a link closes.
_PULLS = {
    "fixes": 0.9,
    "fixed_by": 0.9,
    "superseded_by": 0.9,
    "reverted_by": 0.9,
    "duplicates": 0.9,
    "duplicated_by": 0.9,
    "part_of": 0.7,
    "supersedes": 0.6,
    "reverts": 0.6,
    "related": 0.6,
    "references": 0.3,
    "referenced_by": 0.3,
    "contains": 0.3,
    "resembles": 0.15,
}
_WEAK_BELOW = 0.5
_IN_PASSING = 0.8  # what is left of a pull when only a comment states the link


def follow(hits: Sequence[Hit], links: Sequence[Link]) -> list[Hit]:
    """Return a new hit for each linked thread that is not among `hits`, those with strong links first.

    Chat is not reached this way: that it names an item does not make it worth a result.
    """
    known = {hit.thread_id for hit in hits}
    pulling = [link for link in links if link.type in _PULLS and not link.leads_to_chat]
    pulling.sort(key=lambda link: _PULLS[link.type] < _WEAK_BELOW)
    threads = dict.fromkeys(link.other_thread_id for link in pulling)
    return [Hit(thread, thread) for thread in threads if thread not in known]


def pull(hits: Sequence[Hit], links: Sequence[Link]) -> list[Hit]:
    """Return the hits, with a graph part for the best of each thread that a better thread links to.

    `hits` are in order, scored without this channel. Of several pulls on a thread, the strongest counts.
    """
    if not links:
        return list(hits)
    best = {hit.thread_id: hit for hit in best_of_each_thread(hits)}
    gains: dict[UUID, float] = {}
    for link in links:
        seed = best.get(link.thread_id)
        target = best.get(link.other_thread_id)
        if seed and target and link.type in _PULLS:
            gain = _strength(link) * (seed.score - target.score)
            if gain > gains.get(target.id, 0):
                gains[target.id] = gain
    return [_raised(hit, gains[hit.id]) if hit.id in gains else hit for hit in hits]


def _strength(link: Link) -> float:
    if link.stated_by_opening:
        return _PULLS[link.type]
    return _PULLS[link.type] * _IN_PASSING


def _raised(hit: Hit, gain: float) -> Hit:
    return hit.with_gains({"graph": gain}).also_found_by("graph")
