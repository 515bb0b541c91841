"""Counting how often a block of code waits for Postgres."""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import psycopg


def round_trips(action: Callable[[], object]) -> int:
    """Run an action, and count its round trips: each pipeline, each statement outside one, and each early fetch."""
    count = 0
    execute = psycopg.Cursor.execute
    fetchall = psycopg.Cursor.fetchall

    def is_in_pipeline(cursor: "psycopg.Cursor[Any]") -> bool:
        return cursor.connection.info.pipeline_status != psycopg.pq.PipelineStatus.OFF

    def counted_execute(cursor: "psycopg.Cursor[Any]", *arguments: Any, **options: Any) -> object:
        nonlocal count
        count += not is_in_pipeline(cursor)
        return execute(cursor, *arguments, **options)

    def counted_fetchall(cursor: "psycopg.Cursor[Any]") -> list[Any]:
        nonlocal count
        count += is_in_pipeline(cursor)
        return fetchall(cursor)

    with (
        patch.object(psycopg.Cursor, "execute", counted_execute),
        patch.object(psycopg.Cursor, "fetchall", counted_fetchall),
        patch.object(psycopg.Connection, "pipeline", autospec=True, side_effect=psycopg.Connection.pipeline) as opened,
    ):
        action()
    return count + int(opened.call_count)
