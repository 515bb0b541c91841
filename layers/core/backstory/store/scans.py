"""Statements that read a large part of a workspace, which Postgres may share between processes."""

from typing import TypeVar

from backstory.db import Transaction
from backstory.store.selection import Selection

T = TypeVar("T")

# Starting a worker takes longer than most statements, so a connection has them off.
_ALLOW_WORKERS = "select set_config('max_parallel_workers_per_gather', '2', true) as workers"


def rows(tx: Transaction, selection: Selection, row_type: type[T], template: str, /, **parameters: object) -> list[T]:
    """Run a statement as `Selection.rows` does, with parallel workers if the planner expects enough rows.

    It suits a count over one table. In a join, each worker may repeat the work of the others.
    """
    with tx.together():
        tx.run(_ALLOW_WORKERS)
        found = selection.rows_later(tx, row_type, template, **parameters)
    return found()
