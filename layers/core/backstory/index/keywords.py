"""The keyword index: `postings` packs what it holds, `blocks` stores that by term, and `bm25` scores it.

Aurora has no BM25 extension, and row-level security keeps the planner from GIN indexes. Writers only append
small blocks; `compact` later joins them, so that a common term is a few rows however it arrived.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from backstory.db import Later, Transaction
from backstory.domain.kinds import KNOWLEDGE
from backstory.index import blocks, bm25, earlier_cuts, postings
from backstory.index.bm25 import Matches, TermPostings
from backstory.index.postings import POSTING, Indexed

MOST_QUERY_TERMS = 200

_ADD_TO_TOTALS = "insert into keyword_totals values (%(workspace)s, %(sections)s, %(length)s)"
_JOIN_TOTALS = """
    with taken as (delete from keyword_totals where workspace_id = %(workspace)s returning texts, length)
    insert into keyword_totals select %(workspace)s, sum(texts), sum(length) from taken
"""
_READ = """
    select term, sections, total_length, holding, coalesce(
        case when %(longest)s::bigint is null or holding <= %(longest)s then (
            select string_agg(block, '') from postings where workspace_id = %(workspace)s and term = asked.term
        ) end, ''
    ) as packed
    from (select sum(texts)::float8 sections, sum(length)::float8 total_length
          from keyword_totals where workspace_id = %(workspace)s) totals,
        unnest(%(terms)s::text[]) asked (term),
        lateral (select coalesce(sum(length(block)), 0) / %(size)s as holding
                 from postings where workspace_id = %(workspace)s and term = asked.term) counted
    where total_length > 0
"""
_HAS_MANY_APPENDED = """
    select true from postings where workspace_id = %(workspace)s and not folded offset %(many)s limit 1
"""
_ABSENT = """
    select term from unnest(%(terms)s::text[]) asked (term)
    where (select true from postings where workspace_id = %(workspace)s and term = asked.term limit 1) is null
"""
_SHARES = """
    select term, (select sum(length(block)) from postings where workspace_id = %(workspace)s and term = asked.term)
        / %(size)s / (select sum(texts)::float8 from keyword_totals where workspace_id = %(workspace)s) as share
    from unnest(%(terms)s::text[]) asked (term)
"""


class _Share(NamedTuple):
    term: str
    share: float | None


def add(tx: Transaction, versions: Mapping[int, Indexed]) -> None:
    """Index new versions, which are given by id. A version must be added only once."""
    packed = postings.pack(versions)
    if packed.sections:
        blocks.append(tx, packed.by_term)
        tx.run(_ADD_TO_TOTALS, sections=packed.sections, length=packed.total_length)


def remove(tx: Transaction, versions: Mapping[int, Indexed]) -> set[str]:
    """Take versions out of the index, and return the terms that nothing holds any longer.

    Call it under the upkeep's lock, since it rewrites the blocks that hold the versions.
    """
    expected = postings.pack(versions)
    taken = blocks.take_out(tx, list(expected.by_term), versions)
    sections = expected.sections
    total_length = expected.total_length

    documents = [version_id for version_id, version in versions.items() if version.kind in KNOWLEDGE]
    if recut := earlier_cuts.versions_cut_differently(
        documents, stored=blocks.by_term(taken), expected=expected.by_term
    ):
        taken += blocks.take_out(tx, earlier_cuts.terms_that_may_hold(tx, recut), versions)
        stored_lengths = earlier_cuts.section_lengths(recut, blocks.by_term(taken))
        expected_lengths = earlier_cuts.section_lengths(recut, expected.by_term)
        sections += len(stored_lengths) - len(expected_lengths)
        total_length += sum(stored_lengths) - sum(expected_lengths)

    blocks.put_back(tx, [block._replace(packed=postings.without(block.packed, list(versions))) for block in taken])
    tx.run(_ADD_TO_TOTALS, sections=-sections, length=-total_length)
    return set(tx.column(_ABSENT, terms=list({block.term for block in taken})))


def read(tx: Transaction, terms: Sequence[str], *, longest: int | None = None) -> Later[list[TermPostings]]:
    """Queue the reading of these terms' postings. A term with more than `longest` is only counted."""
    return tx.rows_later(TermPostings, _READ, terms=terms, longest=longest, size=POSTING.itemsize)


def match(tx: Transaction, query_terms: Sequence[str]) -> Later[Matches]:
    """Score every version that holds one of the terms. The caller must still check access and currency."""
    times_asked = Counter(query_terms)
    found = read(tx, list(times_asked)[:MOST_QUERY_TERMS])
    return lambda: bm25.score(found(), times_asked)


def compact(tx: Transaction, when_above: int) -> None:
    """Join each term's partly filled blocks, if more than `when_above` have been appended."""
    if tx.value(_HAS_MANY_APPENDED, many=when_above):
        blocks.join(tx)
        tx.run(_JOIN_TOTALS)


def frequencies(tx: Transaction, wanted: Iterable[str]) -> dict[str, float]:
    """Return, for each term, the share of the index's sections that hold it."""
    rows = tx.rows(_Share, _SHARES, terms=list(wanted), size=POSTING.itemsize)
    return {row.term: row.share or 0.0 for row in rows}
