"""A search of the keyword index that skips what cannot win, by the method known as MaxScore.

The lists of the rarer terms are scored, and give the contenders. A common term weighs little and has a long list, so
only the contenders' postings are picked out of it. The longest lists stay in the database, which sends just the pieces
that hold those. If a version beyond the contenders could still be among the best, more lists are scored.
Every score that is given out is exact.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from backstory.db import Later, Transaction
from backstory.index import blocks, bm25, keywords, postings
from backstory.index.bm25 import Matches, TermPostings

# In postings. Up to each, doing the whole costs less than picking out what is needed.
LONGEST_SCORED = 24_000  # of the lists together
LONGEST_READ = 80_000  # of one list

_SURELY_BEST = 10  # so many of the best are exactly those that scoring every list would give
_CONTENDERS_FOR_EACH = 3  # of the versions that are asked for


class KeywordSearch:
    """One question's matches. Its methods are those of `Matches`, and fetch postings as they need them."""

    def __init__(self, tx: Transaction, found: Iterable[TermPostings], query_terms: Sequence[str]) -> None:
        self._tx = tx
        self._times_asked = Counter(query_terms)
        self._lists = {each.term: each for each in found}
        self.rarity = {term: bm25.rarity_of(each.holding, each.sections) for term, each in self._lists.items()}
        self._skipped = _beyond(LONGEST_SCORED, self._lists)  # the rarest first
        self._by_scored_lists = self._score_lists()
        self._looked_up: set[int] = set()
        self._of_looked_up = dict.fromkeys(self._lists, b"")  # their postings, by term
        self._exact = bm25.score([], {})

    def best(self, count: int) -> list[int]:
        """Return about `count` versions that score highest, in the order of their ids."""
        wanted = _CONTENDERS_FOR_EACH * count
        while self._skipped:
            contenders = self._by_scored_lists.best(wanted)
            if len(contenders) >= count and self._none_is_missed(contenders):
                return self._exact.best(count)
            self._stop_skipping(max(len(self._skipped) // 2, 1))
        return self._by_scored_lists.best(count)

    def scores_of(self, versions: Sequence[int]) -> list[float]:
        """Return the score of each version, which is 0 for one that did not match."""
        return self._covering(versions).scores_of(versions)

    def terms_held(self, versions: Sequence[int], *, in_title: bool = False) -> dict[int, set[str]]:
        """Return, for each version, the question's terms that it holds: anywhere, or else in its title or a heading."""
        return self._covering(versions).terms_held(versions, in_title=in_title)

    def scored_so_far(self) -> Matches:
        """Return the matches whose exact scores are known without another look-up."""
        return self._covering(())

    def whole(self) -> Matches:
        """Score every list, and return all the matches."""
        if self._skipped:
            self._stop_skipping(len(self._skipped))
        return self._by_scored_lists

    def _stop_skipping(self, count: int) -> None:
        """Score the lists of so many more terms, the rarest first."""
        if unread := self._unread(self._skipped[:count]):
            self._lists |= {each.term: each for each in keywords.read(self._tx, unread)()}
        del self._skipped[:count]
        self._by_scored_lists = self._score_lists()

    def _unread(self, terms: Sequence[str]) -> list[str]:
        return [term for term in terms if not self._lists[term].is_whole]

    def _score_lists(self) -> Matches:
        return bm25.score([each for each in self._lists.values() if each.term not in self._skipped], self._times_asked)

    def _none_is_missed(self, contenders: Sequence[int]) -> bool:
        """Say whether every version beyond the contenders must score less than the surely best."""
        scores = np.sort(self._covering(contenders).scores)
        to_beat = scores[-_SURELY_BEST:].min()
        are_all_contenders = len(contenders) == len(self._by_scored_lists.versions)
        most_by_scored = 0 if are_all_contenders else min(self._by_scored_lists.scores_of(contenders))
        most_by_skipped = sum(self._lists[term].weight(self._times_asked[term]) for term in self._skipped)
        return bool(most_by_scored + most_by_skipped <= to_beat)

    def _covering(self, versions: Sequence[int]) -> Matches:
        """Return matches that are exact for these versions."""
        if not self._skipped:
            return self._by_scored_lists
        if new := list(set(versions) - self._looked_up):
            self._look_up(new)
        return self._exact

    def _look_up(self, versions: Sequence[int]) -> None:
        """Find these versions' postings of every term, and score again all that has been looked up."""
        unread = self._unread(self._skipped)
        pieces = dict(blocks.pieces_with(self._tx, unread, versions)) if unread else {}
        wanted = postings.VersionFilter(versions)
        for term, each in self._lists.items():
            self._of_looked_up[term] += wanted.of(postings.unpack(pieces.get(term, each.packed))).tobytes()
        self._looked_up.update(versions)
        narrowed = [each._replace(packed=self._of_looked_up[term]) for term, each in self._lists.items()]
        self._exact = bm25.score(narrowed, self._times_asked)


def _beyond(most_postings: int, lists: Mapping[str, TermPostings]) -> list[str]:
    """Return the terms that are left, the rarest first, once the rarest have been taken up to so many postings."""
    left = []
    total = 0
    for each in sorted(lists.values(), key=lambda each: each.holding):
        total += each.holding
        if total > most_postings or not each.is_whole:
            left.append(each.term)
    return left


def shorter_lists(tx: Transaction, query_terms: Sequence[str]) -> Later[list[TermPostings]]:
    """Queue the reading that a `KeywordSearch` starts from. Its caller must still check access and currency."""
    return keywords.read(tx, searched_terms(query_terms), longest=LONGEST_READ)


def searched_terms(query_terms: Sequence[str]) -> list[str]:
    """Return the terms that are looked up: each once, and only the first of very many."""
    return list(dict.fromkeys(query_terms))[: keywords.MOST_QUERY_TERMS]
