"""What a ranking must know of the indexes before it can look for candidates."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from backstory.db import Later, Transaction
from backstory.index import keyword_search, vectors
from backstory.index.bm25 import TermPostings
from backstory.index.vectors import Space
from backstory.store import counts
from backstory.store.selection import Selection


@dataclass(frozen=True)
class Overview:
    """The size of a selection, the space that is searched, and the shorter lists of some terms."""

    selection: Selection
    terms: Set[str]
    selected: int
    not_embedded: int
    space: Space | None
    lists: Sequence[TermPostings]

    def covers(self, selection: Selection, query_terms: Sequence[str]) -> bool:
        """Say whether it serves a search of this selection for these terms."""
        return selection == self.selection and self.terms >= set(keyword_search.searched_terms(query_terms))

    def search_for(self, tx: Transaction, query_terms: Sequence[str]) -> keyword_search.KeywordSearch:
        """Start the search for terms that it covers."""
        lists = {each.term: each for each in self.lists}
        wanted = [lists[term] for term in keyword_search.searched_terms(query_terms) if term in lists]
        return keyword_search.KeywordSearch(tx, wanted, query_terms)


def read(tx: Transaction, selection: Selection, query_terms: Sequence[str]) -> Later[Overview]:
    """Queue the reading of an overview, inside `Transaction.together`."""
    count = counts.count(tx, selection)
    backlog = counts.not_enriched(tx, selection)
    space = vectors.serving_space_later(tx)
    lists = keyword_search.shorter_lists(tx, query_terms)
    terms = set(keyword_search.searched_terms(query_terms))
    return lambda: Overview(selection, terms, count(), backlog(), space(), lists())
