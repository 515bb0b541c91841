"""Carrying out what the owners of tables have declared. See `backstory.db.tables`."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from pkgutil import resolve_name
from typing import Any

from psycopg import sql

from backstory.db import Transaction, compose
from backstory.db.tables import Affected, Call, Delete, Exported, Table, all_tables

_DELETE = "delete from {table} where workspace_id = %(workspace)s and ({condition})"


def carry_out(tx: Transaction, rule_of: Callable[[Table], object], affected: Affected) -> None:
    """Run the rule that `rule_of` picks from each table: first every `Delete`, and then every `Call`.

    The other kinds of rule ask for nothing here.
    """
    rules = {table.name: rule_of(table) for table in all_tables()}
    for name, rule in rules.items():
        if isinstance(rule, Delete):
            statement = compose(_DELETE, table=sql.Identifier(name), condition=rule.condition)
            tx.run(statement, ids=list(affected.ids), versions=list(affected.version_ids))
    for rule in rules.values():
        if isinstance(rule, Call):
            function_named(rule.function)(tx, affected)


def drop_expired_rows(tx: Transaction, now: datetime) -> None:
    """Delete the rows that are older than their tables' owners keep them."""
    for table in all_tables():
        if table.expires:
            condition = compose("{column} < %(oldest)s", column=sql.Identifier(table.expires.column))
            statement = compose(_DELETE, table=sql.Identifier(table.name), condition=condition)
            tx.run(statement, oldest=now - table.expires.after)


def workspaces_with_expired_rows(tx: Transaction, now: datetime) -> set[int]:
    """Return the workspaces, of the whole deployment, in which `drop_expired_rows` has something to delete."""
    statement = "select workspaces_with_rows_before(%(table)s::regclass, %(column)s, %(oldest)s)"
    found: set[int] = set()
    for table in all_tables():
        if table.expires:
            oldest = now - table.expires.after
            found.update(tx.column(statement, table=table.name, column=table.expires.column, oldest=oldest))
    return found


@cache
def function_named(name: str) -> Callable[..., Any]:
    """Import the function that a declaration names as "module:function"."""
    function: Callable[..., Any] = resolve_name(name)
    return function


@cache
def exported() -> dict[str, Exported]:
    """Return the tables whose rows are records of an export as they stand, by name."""
    return {table.name: table.export for table in all_tables() if isinstance(table.export, Exported)}
