"""How many items a reader can see.

The table `item_counts` holds a running count for each set of access labels. Triggers append to it.
"""

from typing import NamedTuple

from backstory.db import Later, Transaction, compose
from backstory.store.selection import READABLE, Selection

_COUNT_SELECTED = "select count(*) as total from observations o where {selected}"
_COUNT_READABLE = compose(
    "select coalesce(sum(items), 0) as total from item_counts where workspace_id = %(workspace)s and {is_cleared}",
    is_cleared=READABLE,
)
_COUNT_QUEUED = "select count(*) as total from work where workspace_id = %(workspace)s"
_COUNT_QUEUED_AND_SELECTED = """
    select count(*) as total from work w join observations o on o.id = w.observation_id
    where w.workspace_id = %(workspace)s and {selected}
"""
_COUNT_QUEUED_AND_READABLE = """
    select count(*) as total from work w
    where w.workspace_id = %(workspace)s
        and (select true from observations o where o.id = w.observation_id and {selected})
"""


class _Count(NamedTuple):
    total: int


def count(tx: Transaction, selection: Selection) -> Later[int]:
    """Count the selected items. Without filters, the running counts spare a scan."""
    return _counted(tx, selection, _COUNT_SELECTED if selection.is_filtered else _COUNT_READABLE)


def not_enriched(tx: Transaction, selection: Selection) -> Later[int]:
    """Count the selected items that still wait for enrichment."""
    if selection.is_filtered:
        return _counted(tx, selection, _COUNT_QUEUED_AND_SELECTED)
    return _counted(tx, selection, _COUNT_QUEUED if selection.clearance is None else _COUNT_QUEUED_AND_READABLE)


def compact(tx: Transaction) -> None:
    """Sum the appended changes into one row for each set of access labels."""
    tx.run("""
        with taken as (delete from item_counts where workspace_id = %(workspace)s returning access, items)
        insert into item_counts select %(workspace)s, access, sum(items) from taken group by access
    """)


def _counted(tx: Transaction, selection: Selection, statement: str) -> Later[int]:
    rows = selection.rows_later(tx, _Count, statement)
    return lambda: int(rows()[0].total)
