"""A search's first round trip, which brings what can be asked for before the question is understood."""

import re
from typing import NamedTuple

from backstory.db import Transaction
from backstory.index import overview
from backstory.index.overview import Overview
from backstory.recall.parse import read as parser
from backstory.recall.request import SearchRequest
from backstory.recall.stored_names import StoredNames
from backstory.store.selection import Selection
from backstory.text.tokenize import terms
from backstory.workspaces.key_check import KeyCheck

# Such questions are mostly computed, and have no use for postings. One that is ranked after all reads them later.
_SELDOM_RANKED = re.compile(r"\s*(?:how (?:many|long|often)|which|when|who)\b", re.IGNORECASE)


class FirstReads(NamedTuple):
    """What the parser and the ranking are likely to need."""

    names: StoredNames
    overview: Overview | None


def read(
    tx: Transaction, readable: Selection, request: SearchRequest, question: str, key_check: KeyCheck | None
) -> FirstReads:
    """Look up the question's names and terms. A key that has yet to be checked is checked before any of it is used."""
    names = StoredNames(tx, readable)
    is_parsed = not request.plan and not parser.is_pasted(question)
    may_be_ranked = not (request.plan or request.filters or _SELDOM_RANKED.match(question))
    if not (key_check or is_parsed or may_be_ranked):
        return FirstReads(names, None)
    with tx.together(probing=True):
        require_key = key_check.queue(tx) if key_check else None
        keep_names = names.look_up_later(question) if is_parsed else None
        read_overview = overview.read(tx, readable, terms(question)) if may_be_ranked else None
    if require_key:
        require_key()
    if keep_names:
        keep_names()
    return FirstReads(names, read_overview() if read_overview else None)
