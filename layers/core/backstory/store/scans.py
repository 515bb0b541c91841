"""Statements that read a large part of a workspace, which Postgres may share between processes."""

from typing import TypeVar

from backstory.db import Transaction
from backstory.store.selection import Selection

T = TypeVar("T")

# Starting a worker takes longer than most statements, so a connection has them off.
# A shared hash table could outgrow the 64 MB of shared memory that a container has by default.
_ALLOW_WORKERS = """
    select set_config('max_parallel_workers_per_gather', '2', true) as workers,
        set_config('enable_parallel_hash', 'off', true) as shared_hashes
"""


def rows(tx: Transaction, selection: Selection, row_type: type[T], template: str, /, **parameters: object) -> list[T]:
    """Run a statement as `Selection.rows` does, with parallel workers if the planner expects enough rows.

    It suits a count over one table. In a hash join, each worker repeats the work of the others.
    """
    with tx.together():
        tx.run(_ALLOW_WORKERS)
        found = selection.rows_later(tx, row_type, template, **parameters)
    return found()
