"""Timing by the processor, which other work on the machine disturbs less than the clock. It needs Linux."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from backstory.db import Database

_CONNECTIONS = "select pid from pg_stat_activity where datname = current_database() and usename = session_user"


def processor_seconds(db: Database, action: Callable[[], object]) -> float:
    """Return the processor time that an action takes, in this process and in the local database's connections."""
    in_postgres = _seconds_used(db.statements(None).column(_CONNECTIONS))
    started = time.process_time()
    action()
    here = time.process_time() - started
    still_open = _seconds_used(in_postgres)
    opened = _seconds_used(set(db.statements(None).column(_CONNECTIONS)) - set(in_postgres))
    return here + sum(used - in_postgres[pid] for pid, used in still_open.items()) + sum(opened.values())


def _seconds_used(pids: Iterable[int]) -> dict[int, float]:
    """Return the processor time so far of each process that is still running."""
    used = {}
    for pid in pids:
        with suppress(OSError):  # an idle connection has timed out
            used[pid] = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    return used
