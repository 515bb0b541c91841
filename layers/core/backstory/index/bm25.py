"""Scoring postings by BM25, with NumPy. Each section is scored alone, and a version gets the score of its best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backstory.index.postings import POSTING, SECTION_BITS, TITLE_WEIGHT, Postings, VersionFilter, unpack, versions_of

# The textbook values.
_K1 = 1.2  # how slowly a term that is repeated in a text stops adding to its score
_B = 0.75  # how much a text's length counts against it
_K3 = 8  # as _K1, for a term that is repeated in the question

_MOST_WITH_TIES = 4  # times as many as were asked for


class TermPostings(NamedTuple):
    """One term's postings, or some of them, with the totals of the whole index."""

    term: str
    sections: float
    total_length: float
    holding: int  # how many sections hold the term
    packed: bytes

    @property
    def is_whole(self) -> bool:
        """Say whether all of the term's postings are here."""
        return len(self.packed) == self.holding * POSTING.itemsize

    def weight(self, times_asked: int) -> float:
        """Return the bound on what the term can add to a section's score."""
        return rarity_of(self.holding, self.sections) * _emphasis(times_asked)


@dataclass(frozen=True)
class Matches:
    """Every version that holds a term of the question, current or not, with ids in ascending order."""

    versions: NDArray[np.int64]
    scores: NDArray[np.float64]
    postings: Mapping[str, Postings]
    rarity: Mapping[str, float]  # the inverse document frequency of every term asked, found or not

    def scores_of(self, versions: Sequence[int]) -> list[float]:
        """Return the score of each version, which is 0 for one that did not match."""
        if not len(self.versions):
            return [0.0] * len(versions)
        positions = _positions_in(self.versions, versions)
        scores = np.where(self.versions[positions] == versions, self.scores[positions], 0.0)
        return list(scores.tolist())

    def best(self, count: int) -> list[int]:
        """Return the `count` versions that score highest, in the order of their ids.

        Those that tie with the last come too, so that ids do not decide among them. Of very many, the latest do.
        """
        if count >= len(self.scores):
            return list(self.versions.tolist())
        cutoff = np.partition(self.scores, -count)[-count]
        better = self.versions[self.scores > cutoff]
        room = _MOST_WITH_TIES * count - len(better)
        newest_tied = self.versions[self.scores == cutoff][-room:]
        return list(np.sort(np.concatenate([better, newest_tied])).tolist())

    def best_with_scores(self, count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Return at most `count` versions that score highest, in the order of their ids, and their scores."""
        if count >= len(self.scores):
            return self.versions, self.scores
        positions = np.sort(np.argpartition(-self.scores, count)[:count])
        return self.versions[positions], self.scores[positions]

    def among(self, versions: Sequence[int]) -> "Matches":
        """Return the matches of only these versions."""
        kept = np.isin(self.versions, versions)
        return replace(self, versions=self.versions[kept], scores=self.scores[kept])

    def terms_held(self, versions: Sequence[int], *, in_title: bool = False) -> dict[int, set[str]]:
        """Return, for each version, the question's terms that it holds: anywhere, or else in its title or a heading."""
        held: dict[int, set[str]] = {version: set() for version in versions}
        if not held:
            return held
        wanted = VersionFilter(versions)
        for term, postings in self.postings.items():
            own = wanted.of(postings)
            for version in versions_of(own[own["in_title"] > 0] if in_title else own).tolist():
                held[version].add(term)
        return held


def score(found: Sequence[TermPostings], times_asked: Mapping[str, int]) -> Matches:
    """Score every version in the postings against a question that holds each term `times_asked`."""
    postings_by_term = {}
    rarity = {}
    places = [np.empty(0, np.int64)]
    scores = [np.empty(0)]
    for each in found:
        postings = unpack(each.packed)
        postings_by_term[each.term] = postings
        rarity[each.term] = rarity_of(each.holding, each.sections)
        weight = each.weight(times_asked[each.term])
        places.append(postings["place"])
        scores.append(_term_scores(postings, weight, average_length=each.total_length / each.sections))

    all_places = np.concatenate(places)
    order = np.argsort(all_places, kind="stable")  # quick on runs that are sorted already
    sections, section_scores = _reduce_by_key(np.add, all_places[order], np.concatenate(scores)[order])
    versions, version_scores = _reduce_by_key(np.maximum, sections >> SECTION_BITS, section_scores)
    return Matches(versions, version_scores, postings_by_term, rarity)


def rarity_of(holding: int, sections: float) -> float:
    """Return the inverse document frequency of a term that `holding` of the index's sections hold."""
    return math.log(1 + (max(sections - holding, 0) + 0.5) / (holding + 0.5))


def _emphasis(times_asked: int) -> float:
    return times_asked * (_K3 + 1) / (times_asked + _K3)


def _term_scores(postings: Postings, weight: float, average_length: float) -> NDArray[np.float64]:
    """Return what one term adds to the score of each section that holds it. That is always less than `weight`."""
    frequency = TITLE_WEIGHT * postings["in_title"].astype(np.float64) + postings["in_body"]
    saturation = _K1 * (1 - _B + _B * postings["length"] / average_length)
    scores: NDArray[np.float64] = weight * frequency / (frequency + saturation)
    return scores


def _reduce_by_key(
    combine: np.ufunc, sorted_keys: NDArray[np.int64], values: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return the distinct keys, and for each its values combined into one."""
    if not len(sorted_keys):
        return sorted_keys, values
    starts = np.flatnonzero(np.diff(sorted_keys, prepend=-1))
    return sorted_keys[starts], combine.reduceat(values, starts)


def _positions_in(sorted_ids: NDArray[np.int64], ids: Sequence[int]) -> NDArray[np.intp]:
    """Return where each id stands in `sorted_ids`. One that is not there gets the position of a neighbour."""
    return sorted_ids.searchsorted(ids).clip(max=len(sorted_ids) - 1)
