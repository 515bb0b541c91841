"""Running a timed job in the workspaces that have something due, so that none holds up the others."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from backstory.db import Transaction
from backstory.domain.sighting import EPOCH
from backstory.services import Services
from backstory.workspaces import directory

_SECONDS_A_RUN = 240
_GO_ON_AFTER = timedelta(minutes=1)
_TRY_AGAIN_AFTER = timedelta(minutes=15)

_MOVE_CURSOR = """
    insert into job_cursors values (%(job)s, %(id)s)
    on conflict (job) do update set last_served = excluded.last_served
"""


class Due(NamedTuple):
    """A workspace in which a job has something to do, and from when. By default, that is at once."""

    workspace_id: int
    due_at: datetime = EPOCH


FindDue = Callable[[Transaction], Iterable[Due]]  # it is given a transaction of no workspace


def _every_workspace(tx: Transaction) -> list[Due]:
    return [Due(workspace_id) for workspace_id in directory.listed(tx).values()]


def in_each_workspace(
    services: Services, job: str, step: Callable[[int], bool | None], find_due: FindDue = _every_workspace
) -> None:
    """Call `step` with each due workspace's id, round and round, for as long as it returns True for that workspace.

    The job is set again for the first workspace that is due later, and also if time runs out or a step fails.
    The first failure is raised once the others are done.
    """
    deadline = time.monotonic() + _SECONDS_A_RUN
    try:
        waiting = _line_up(services, job, find_due)
    except Exception:
        services.timers.set(job, services.clock() + _TRY_AGAIN_AFTER)
        raise

    failures = []
    cursor = None
    while waiting and time.monotonic() < deadline:
        workspace_id = waiting.popleft()
        try:
            # Before the step, so that even one that ends the process goes to the back of the next run's line.
            if workspace_id != cursor:
                services.db.statements(None).run(_MOVE_CURSOR, job=job, id=workspace_id)
                cursor = workspace_id
            if step(workspace_id):
                waiting.append(workspace_id)
        except Exception as error:  # noqa: BLE001 - raised below, once the other workspaces have been served
            failures.append(error)

    if waiting:
        services.timers.set(job, services.clock() + _GO_ON_AFTER)
    elif failures:
        services.timers.set(job, services.clock() + _TRY_AGAIN_AFTER)
    if failures:
        raise failures[0]


def _line_up(services: Services, job: str, find_due: FindDue) -> deque[int]:
    """Return the workspaces that are due now, starting after the last one served, and set the timer for the rest."""
    now = services.clock()
    with services.db.transaction() as tx:
        found = list(find_due(tx))
        last_served = tx.value("select last_served from job_cursors where job = %(job)s", job=job) or 0
    if later := [each.due_at for each in found if each.due_at > now]:
        services.timers.set(job, min(later))
    due_now = {each.workspace_id for each in found if each.due_at <= now}
    return deque(sorted(due_now, key=lambda id_: (id_ <= last_served, id_)))
