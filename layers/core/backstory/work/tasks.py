"""Long jobs that a user can watch. A task runs in steps and saves its state after each, so a crash costs one step.

One holder at a time has a task's lease. If it falls silent, the job `tasks` gives the lease to a new holder.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple
from uuid import UUID, uuid4

from pydantic import BaseModel

from backstory.db import Transaction, as_json
from backstory.ports import TaskLease
from backstory.services import Services
from backstory.text.redact import redact
from backstory.work.each_workspace import Due

LEASE = timedelta(minutes=15)

_SHORTEST_WAIT = timedelta(seconds=2)
_LONGEST_WAIT = timedelta(minutes=15)
_MOST_DOUBLINGS = 10  # enough to pass the longest wait; many more would overflow
_MOST_LISTED = 50
_PROGRESS_CHARACTERS = 500

# The update changes nothing. It is there so that the task which is running already is returned.
_START = """
    insert into tasks values (
        %(workspace)s, gen_random_uuid(), %(kind)s, %(subject)s, %(state)s, 'running', 'Starting.', %(now)s,
        %(holder)s, %(until)s
    )
    on conflict (workspace_id, kind, subject) where status = 'running' do update set kind = excluded.kind
    returning id, kind, subject, status, progress, started_at, holder
"""
_TAKE_OVER = """
    update tasks set holder = gen_random_uuid(), held_until = %(until)s
    where workspace_id = %(workspace)s and status = 'running' and (held_until <= %(expiry)s or id = %(only)s)
    returning workspace_id, id as task_id, holder
"""
_NEXT_EXPIRY = "select min(held_until) from tasks where workspace_id = %(workspace)s and status = 'running'"


class Task(BaseModel):
    """A long job, and how far it has come."""

    id: UUID
    kind: str
    subject: str
    status: Literal["running", "done", "failed"]
    progress: str
    started_at: datetime


class _TaskWithHolder(Task):
    holder: UUID


class SavedTask(NamedTuple):
    """What a task's next step starts from."""

    kind: str
    state: dict[str, Any]


@dataclass(frozen=True)
class Progress:
    """What a step returns: words for the user, the state for the next step, and how long to wait before that."""

    words: str
    state: Mapping[str, Any] | None = None  # None when the task is done
    wait: timedelta = timedelta()


def start(services: Services, workspace_id: int, kind: str, subject: str, state: Mapping[str, Any]) -> Task:
    """Start a task and return it. If one of this kind is running on this subject already, return that one."""
    now = services.clock()
    holder = uuid4()
    services.timers.set("tasks", now + LEASE)  # first, in case this process ends before the runner has the task
    (task,) = services.db.statements(workspace_id).rows(
        _TaskWithHolder,
        _START,
        kind=kind,
        subject=subject,
        state=as_json(state),
        now=now,
        holder=holder,
        until=now + LEASE,
    )
    if task.holder == holder:
        services.runner.start(TaskLease(workspace_id, task.id, holder))
    return Task(**task.model_dump(exclude={"holder"}))


def listed(tx: Transaction) -> list[Task]:
    """Return the running tasks, and then the latest of the others."""
    statement = """
        select id, kind, subject, status, progress, started_at from tasks where workspace_id = %(workspace)s
        order by status <> 'running', started_at desc, id limit %(most)s
    """
    return tx.rows(Task, statement, most=_MOST_LISTED)


def latest(tx: Transaction, kind: str, subject: str) -> Task | None:
    """Return the running task of this kind and subject, or else the latest, or None if there has been none."""
    statement = """
        select id, kind, subject, status, progress, started_at from tasks
        where workspace_id = %(workspace)s and kind = %(kind)s and subject = %(subject)s
        order by status <> 'running', started_at desc, status = 'failed' limit 1
    """
    return tx.row(Task, statement, kind=kind, subject=subject)


def state_of_failed(tx: Transaction, kind: str, subject: str) -> dict[str, Any] | None:
    """Return the state at which the latest task of this kind and subject failed, or None if it did not."""
    statement = """
        select case when status = 'failed' then state end from tasks
        where workspace_id = %(workspace)s and kind = %(kind)s and subject = %(subject)s
        order by started_at desc, status = 'failed' limit 1
    """
    return next(iter(tx.column(statement, kind=kind, subject=subject)), None)


def drop_finished(tx: Transaction, kind: str) -> None:
    """Delete the tasks of this kind that are done or have failed."""
    statement = "delete from tasks where workspace_id = %(workspace)s and kind = %(kind)s and status <> 'running'"
    tx.run(statement, kind=kind)


def held(tx: Transaction, lease: TaskLease) -> SavedTask | None:
    """Return the task's kind and state, or None if it has ended or the lease has passed to another holder."""
    statement = "select kind, state from tasks where id = %(id)s and holder = %(holder)s and status = 'running'"
    return tx.row(SavedTask, statement, id=lease.task_id, holder=lease.holder)


def save(tx: Transaction, lease: TaskLease, progress: Progress, now: datetime, *, failed: bool = False) -> None:
    """Store what a step returned, and extend the lease. Does nothing if the lease has passed to another holder."""
    if failed:
        status = "failed"
    elif progress.state is None:
        status = "done"
    else:
        status = "running"
    tx.run(
        """
        update tasks set state = %(state)s, status = %(status)s, progress = %(words)s, held_until = %(until)s
        where id = %(id)s and holder = %(holder)s
        """,
        state=as_json(progress.state or {}),
        status=status,
        words=redact(progress.words)[:_PROGRESS_CHARACTERS],
        until=now + progress.wait + LEASE,
        id=lease.task_id,
        holder=lease.holder,
    )


def due_workspaces(tx: Transaction) -> list[Due]:
    """Return each workspace that has running tasks, with the time at which the first of their leases expires."""
    return tx.rows(Due, "select workspace_id, due_at from task_leases_due()")


def advance(tx: Transaction, began_with: Mapping[str, Any], state: Mapping[str, Any]) -> None:
    """Store a step's next state in the transaction that does its work, so that a crash cannot part the two.

    The task is known by the state that the step began with. If it has moved on since, this does nothing.
    """
    statement = """
        update tasks set state = %(state)s
        where workspace_id = %(workspace)s and status = 'running' and state - 'outages' = %(began_with)s
    """
    tx.run(statement, state=as_json(state), began_with=as_json(began_with))


def take_over(services: Services, workspace_id: int, expired_by: datetime, only: UUID | None = None) -> None:
    """Give a new holder to each task whose lease ends by `expired_by`, and to the task `only` in any case.

    The job `tasks` is set for when the next lease could expire.
    """
    tx = services.db.statements(workspace_id)
    leases = tx.rows(TaskLease, _TAKE_OVER, until=services.clock() + LEASE, expiry=expired_by, only=only)
    if next_expiry := tx.value(_NEXT_EXPIRY):
        services.timers.set("tasks", next_expiry)
    for lease in leases:
        services.runner.start(lease)


def back_off(earlier_outages: int) -> timedelta:
    """Return how long to wait after an outage: twice as long for each that came just before it, up to a limit."""
    factor: int = 2 ** min(earlier_outages, _MOST_DOUBLINGS)
    return min(_SHORTEST_WAIT * factor, _LONGEST_WAIT)
