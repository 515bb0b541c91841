"""Work that writers put off so as not to contend: compacting what they appended, and building the vector graph."""

from backstory.db import Database, Transaction, locks
from backstory.index import calibration, keywords, vectors
from backstory.store import counts

LOCK = locks.Lock.INDEX_UPKEEP

# How much may pile up before it is dealt with.
_APPENDED_BLOCKS = 2000
_APPENDED_BLOCKS_WHILE_BUSY = 100_000
_VECTORS_PER_ITEM = 2  # one for the title, and at least one for the content
_VECTORS_WITHOUT_GRAPH_WHILE_BUSY = 30_000


def lock(tx: Transaction) -> None:
    """Wait for any upkeep that is under way, and keep out the next."""
    locks.take(tx, LOCK)


def tidy(db: Database, workspace_id: int, *, busy: bool) -> None:
    """Compact and calibrate a workspace's indexes, and refresh the planner's statistics.

    While `busy` with a backlog, more is let pile up, since one large pass costs less than many small ones.
    """
    with db.transaction(workspace_id) as tx:
        # The last pass waits for the lock, since no other comes after it.
        if locks.take(tx, LOCK, wait=not busy):
            _tidy_indexes(tx, busy=busy)
    with db.transaction(workspace_id) as tx:
        tx.run("select analyze_grown_tables()")
        if busy:
            tx.run("select analyze_for_newcomer()")


def _tidy_indexes(tx: Transaction, *, busy: bool) -> None:
    counts.compact(tx)
    keywords.compact(tx, when_above=_APPENDED_BLOCKS_WHILE_BUSY if busy else _APPENDED_BLOCKS)
    space = vectors.serving_space(tx)
    if space and not busy:
        calibration.recalibrate_if_grown(tx, space)
    scanned_exactly = _VECTORS_PER_ITEM * vectors.EXACT_SCAN_ITEMS
    vectors.build_index(tx, space, when_above=_VECTORS_WITHOUT_GRAPH_WHILE_BUSY if busy else scanned_exactly)
