"""A search of the keyword index that skips what cannot win, by the method known as MaxScore.

The lists of the rarer terms are read whole, and give the contenders. A common term weighs little and has a long list,
so only the pieces that hold the contenders are fetched. If a version beyond the contenders could still be among the
best, more lists are read whole. Every score that is given out is exact.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from backstory.db import Later, Transaction
from backstory.index import blocks, bm25, keywords, postings
from backstory.index.bm25 import Matches, TermPostings

LONGEST_LIST = 20_000  # postings; to fetch pieces of a shorter list costs more than reading it all
_SURELY_BEST = 10  # so many of the best are exactly those that reading every list would give
_CONTENDERS_FOR_EACH = 2  # of the versions that are asked for


class KeywordSearch:
    """One question's matches. Its methods are those of `Matches`, and fetch postings as they need them."""

    def __init__(self, tx: Transaction, found: Iterable[TermPostings], query_terms: Sequence[str]) -> None:
        self._tx = tx
        self._times_asked = Counter(query_terms)
        self._lists = {each.term: each for each in found}
        self._by_whole_lists = self._score(self._lists.values())
        self._looked_up: set[int] = set()
        self._of_looked_up: dict[str, bytes] = dict.fromkeys(self._lists, b"")  # their postings, by term
        self._exact = self._score(())

    @property
    def rarity(self) -> Mapping[str, float]:
        """Return the inverse document frequency of every term asked, found or not."""
        return self._by_whole_lists.rarity

    def best(self, count: int) -> list[int]:
        """Return about `count` versions that score highest, in the order of their ids."""
        wanted = _CONTENDERS_FOR_EACH * count
        self._read_whole([each for each in self._unread() if each.holding < wanted * blocks.POSTINGS_IN_PIECE])
        while unread := self._unread():
            contenders = self._by_whole_lists.best(wanted)
            scored = self._covering(contenders)
            if self._none_is_missed(scored, contenders, unread):
                return scored.best(count)
            self._read_whole(unread[: max(len(unread) // 2, 1)])
        return self._by_whole_lists.best(count)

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
        """Read every list, and return all the matches."""
        self._read_whole(self._unread())
        return self._by_whole_lists

    def _unread(self) -> list[TermPostings]:
        """Return the terms whose lists have not been read, the rarest first."""
        return sorted((each for each in self._lists.values() if not each.is_whole), key=lambda each: each.holding)

    def _read_whole(self, unread: Sequence[TermPostings]) -> None:
        if not unread:
            return
        found = {each.term: each for each in keywords.read(self._tx, [each.term for each in unread])()}
        for each in unread:  # the index may have been emptied meanwhile
            self._lists[each.term] = found.get(each.term, each._replace(holding=0))
        self._by_whole_lists = self._score(self._lists.values())

    def _none_is_missed(self, scored: Matches, contenders: Sequence[int], unread: Sequence[TermPostings]) -> bool:
        """Say whether every version beyond the contenders must score less than the surely best."""
        if len(scored.scores) < _SURELY_BEST:
            return False
        to_beat = np.partition(scored.scores, -_SURELY_BEST)[-_SURELY_BEST]
        are_all_contenders = len(contenders) == len(self._by_whole_lists.versions)
        most_by_read = 0 if are_all_contenders else min(self._by_whole_lists.scores_of(contenders))
        most_by_unread = sum(each.weight(self._times_asked[each.term]) for each in unread)
        return bool(most_by_read + most_by_unread <= to_beat)

    def _covering(self, versions: Sequence[int]) -> Matches:
        """Return matches that are exact for these versions."""
        unread = [each.term for each in self._unread()]
        if not unread:
            return self._by_whole_lists
        if new := list(set(versions) - self._looked_up):
            self._look_up(new, unread)
        return self._exact

    def _look_up(self, versions: Sequence[int], unread: Sequence[str]) -> None:
        """Find these versions' postings of every term, and score again all that has been looked up."""
        pieces = {piece.term: piece.packed for piece in blocks.pieces_with(self._tx, unread, versions)}
        for term, each in self._lists.items():
            own = postings.of_versions(postings.unpack(pieces.get(term, each.packed)), versions)
            _, firsts = np.unique(own["place"], return_index=True)
            self._of_looked_up[term] += own[firsts].tobytes()
        self._looked_up.update(versions)
        self._exact = self._score(each._replace(packed=self._of_looked_up[term]) for term, each in self._lists.items())

    def _score(self, lists: Iterable[TermPostings]) -> Matches:
        return bm25.score(list(lists), self._times_asked)


def shorter_lists(tx: Transaction, query_terms: Sequence[str]) -> Later[list[TermPostings]]:
    """Queue the reading that a `KeywordSearch` starts from. Its caller must still check access and currency."""
    return keywords.read(tx, searched_terms(query_terms), longest=LONGEST_LIST)


def searched_terms(query_terms: Sequence[str]) -> list[str]:
    """Return the terms that are looked up: each once, and only the first of very many."""
    return list(dict.fromkeys(query_terms))[: keywords.MOST_QUERY_TERMS]
