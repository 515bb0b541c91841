"""Running one step of a task, on either edge."""

import logging
from datetime import timedelta
from typing import Any

from backstory.db import Transaction
from backstory.domain.errors import Unavailable, reason_for
from backstory.jobs.registry import TASKS
from backstory.ports import TaskLease
from backstory.services import Services
from backstory.text.redact import redact
from backstory.work import tasks
from backstory.work.tasks import Progress, back_off

logger = logging.getLogger(__name__)


def run_step(services: Services, lease: TaskLease) -> timedelta | None:
    """Run a task's next step and save its progress. An outage makes the task wait; any other error fails it.

    Returns how long the caller must wait before it calls again, or None if this holder has nothing more to do.
    """
    tx = services.db.statements(lease.workspace_id)
    task = tasks.held(tx, lease)
    if task is None:
        return None
    outages = task.state.pop("outages", 0)
    try:
        progress = TASKS[task.kind](services, lease.workspace_id, dict(task.state))
    except Unavailable as outage:
        wait = outage.retry_after or back_off(outages)
        state = _stored_state(tx, lease) | {"outages": outages + 1}
        progress = Progress(f"Waiting: {redact(str(outage))}", state, wait)
    except Exception as error:  # noqa: BLE001 - `backstory tasks` shows it
        reason = redact(reason_for(error))
        logger.warning("The task %s failed: %s", task.kind, reason)
        tasks.save(tx, lease, Progress(reason, _stored_state(tx, lease)), services.clock(), failed=True)
        return None
    tasks.save(tx, lease, progress, services.clock())
    return None if progress.state is None else progress.wait


def _stored_state(tx: Transaction, lease: TaskLease) -> dict[str, Any]:
    """Return the state to go on from after an error. The step may have advanced it before that."""
    task = tasks.held(tx, lease)
    return {name: value for name, value in task.state.items() if name != "outages"} if task else {}
