"""The rows of the keyword index: blocks of one term's postings, which writers append and compaction joins.

A full block is sorted, and has a skip list: the version at the start of each of its pieces, and then its last version.
So Postgres can pick out the piece that holds a version, and a search need not read a common word's whole list.
Any other block has no skip list and no order. The column `folded` is true of a block that has been compacted.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from backstory.db import Transaction, compose
from backstory.db.arrays import Bigints
from backstory.index import postings
from backstory.index.postings import POSTING

POSTINGS_IN_PIECE = 32
_POSTINGS_IN_BLOCK = 320  # two full blocks to a page
BLOCK_BYTES = _POSTINGS_IN_BLOCK * POSTING.itemsize

# `width_bucket(x, sorted)` counts the elements that are at most x, by binary search.
_VERSIONS_BEFORE = "width_bucket(skips[1] - 1, %(versions)b::bigint[])"
_VERSIONS_UP_TO_END = "width_bucket(skips[cardinality(skips)], %(versions)b::bigint[])"
_MAY_HOLD = f"(skips is null or {_VERSIONS_BEFORE} < {_VERSIONS_UP_TO_END})"

_PIECES = compose(
    """
    select term, string_agg(piece, '') as packed from postings, lateral (
        select block where skips is null
        union all
        select substring(block from (first - 1) * %(size)s + 1 for (last - first + 1) * %(size)s)
        from unnest((%(versions)b::bigint[])[{before} + 1 : {up_to_end}]) version, lateral (
            select greatest(width_bucket(version - 1, skips), 1) as first, width_bucket(version, skips) as last
        ) pieces
    ) wanted (piece)
    where workspace_id = %(workspace)s and term = any(%(terms)s) and {may_hold} group by term
    """,
    before=_VERSIONS_BEFORE,
    up_to_end=_VERSIONS_UP_TO_END,
    may_hold=_MAY_HOLD,
)
_TAKE_OUT = compose(
    """
    delete from postings where workspace_id = %(workspace)s and term = any(%(terms)s) and {may_hold}
    returning term, block as packed, skips is not null as is_sorted
    """,
    may_hold=_MAY_HOLD,
)
_INSERT = """
    insert into postings (workspace_id, folded, term, block, skips)
    select %(workspace)s, %(folded)s, term, block, skips::bigint[]
    from unnest(%(terms)b::text[], %(blocks)b::bytea[], %(skips)b::text[]) new (term, block, skips)
"""
# Most terms are rare, and are joined without leaving the database. The others are returned, to be sorted.
_JOIN = """
    with taken as (
        delete from postings
        where workspace_id = %(workspace)s and skips is null and term = any(array(
            select distinct term from postings where workspace_id = %(workspace)s and not folded
        ))
        returning term, block
    ), joined as (
        select term, string_agg(block, '') as packed from taken group by term
    ), short as (
        insert into postings (workspace_id, folded, term, block)
        select %(workspace)s, true, term, packed from joined where length(packed) < %(size)s
    )
    select term, packed from joined where length(packed) >= %(size)s
"""


class Block(NamedTuple):
    """Some of one term's postings."""

    term: str
    packed: bytes
    is_sorted: bool = False


def append(tx: Transaction, by_term: Mapping[str, bytes | bytearray]) -> None:
    """Store postings as new blocks, so that writers never wait for each other."""
    blocks = [Block(term, packed) for term, whole in by_term.items() for packed in _cut(bytes(whole))]
    _insert(tx, blocks, folded=False)


def join(tx: Transaction) -> None:
    """Join the unsorted blocks of each term that has been appended to, and sort those that are then full."""
    blocks: list[Block] = []
    for joined in tx.rows(Block, _JOIN, size=BLOCK_BYTES):
        unsorted = postings.unpack(joined.packed)
        in_order = unsorted[np.argsort(unsorted["place"], kind="stable")]
        blocks += (Block(joined.term, packed, len(packed) == BLOCK_BYTES) for packed in _cut(in_order.tobytes()))
    _insert(tx, blocks, folded=True)


def pieces_with(tx: Transaction, terms: Sequence[str], versions: Iterable[int]) -> Iterator[tuple[str, bytes]]:
    """Yield each term with postings that include all those of these versions."""
    size = POSTINGS_IN_PIECE * POSTING.itemsize
    with tx.together(probing=True):
        read = tx.rows_later(Block, _PIECES, terms=terms, versions=Bigints(sorted(versions)), size=size)
    for block in read():
        found = postings.unpack(block.packed)
        _, firsts = np.unique(found["place"], return_index=True)  # a piece comes once for each version in it
        yield block.term, found.take(firsts).tobytes()


def take_out(tx: Transaction, terms: Sequence[str], versions: Iterable[int]) -> list[Block]:
    """Delete and return those blocks of the terms that may hold any of these versions."""
    return tx.rows(Block, _TAKE_OUT, terms=terms, versions=Bigints(sorted(versions)))


def put_back(tx: Transaction, blocks: Sequence[Block]) -> None:
    """Store what is left of blocks that were taken out. A sorted one stays apart, to keep its range narrow."""
    left = [block for block in blocks if block.packed]
    _insert(tx, [block for block in left if block.is_sorted], folded=True)
    append(tx, by_term(block for block in left if not block.is_sorted))


def by_term(blocks: Iterable[Block]) -> dict[str, bytearray]:
    """Return the blocks' postings, joined by term."""
    joined: dict[str, bytearray] = {}
    for block in blocks:
        joined.setdefault(block.term, bytearray()).extend(block.packed)
    return joined


def _cut(packed: bytes) -> Iterator[bytes]:
    return (packed[start : start + BLOCK_BYTES] for start in range(0, len(packed), BLOCK_BYTES))


def _insert(tx: Transaction, blocks: Sequence[Block], *, folded: bool) -> None:
    if not blocks:
        return
    tx.run(
        _INSERT,
        folded=folded,
        terms=[block.term for block in blocks],
        blocks=[block.packed for block in blocks],
        skips=[_skip_list(block.packed) if block.is_sorted else None for block in blocks],
    )


def _skip_list(packed: bytes) -> str:
    """Return a sorted block's skip list as an array's text, since Postgres has no array of arrays of any length."""
    versions = postings.versions_of(postings.unpack(packed))
    skips = [*versions[::POSTINGS_IN_PIECE], versions[-1]]
    return "{" + ",".join(map(str, skips)) + "}"
