"""What differs between AWS and a laptop. `aws` and `local` each implement all of these."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol
from uuid import UUID

from backstory.domain.delivery import Delivery, SourceSecret

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    """Return the present time in UTC."""
    return datetime.now(UTC)


class Inbox(Protocol):
    """The raw store and its queue. A delivery waits until it is settled, and is then kept for the retention period."""

    def put(self, delivery: Delivery) -> None:
        """Keep the delivery durably and queue it."""

    def get(self, workspace_id: int, delivery_id: UUID) -> Delivery | None:
        """Return a delivery, or None if it is no longer kept."""

    def settle(self, workspace_id: int, delivery_id: UUID) -> None:
        """Take a delivery off the queue, and keep it for the retention period."""

    def erase(self, workspace_id: int, delivery_id: UUID) -> None:
        """Take a delivery off the queue, and delete it at once."""

    def erase_waiting(self, workspace_id: int) -> None:
        """Delete the workspace's deliveries that are not yet settled."""

    def requeue(self, workspace_id: int, delivery_id: UUID) -> bool:
        """Queue a kept delivery again. Returns False if it is no longer kept."""

    def waiting(self, workspace_id: int) -> int:
        """Count the workspace's deliveries that are not yet settled."""

    def sweep(self) -> None:
        """Queue again what has waited too long, and drop what is past its retention."""


class Secrets(Protocol):
    """The secret by which each source's webhooks are verified."""

    def get(self, source_id: str, *, fresh: bool = False) -> SourceSecret | None:
        """Return a source's secret, or None if it has none. The answer may come from a cache, unless `fresh`."""

    def put(self, source_id: str, secret: SourceSecret) -> None:
        """Store a source's secret, in place of any that it had."""

    def delete(self, source_id: str) -> None:
        """Delete a source's secret, if it has one."""


class Vault(Protocol):
    """Small secrets, encrypted, which on AWS can be read while the database sleeps.

    A name is letters, digits and `_.-`, in parts joined by slashes. A value is up to about 4 KB.
    """

    def get(self, name: str, *, fresh: bool = False) -> str | None:
        """Return a value, or None if there is none. The answer may come from a cache, unless `fresh`."""

    def put(self, name: str, value: str) -> None:
        """Store a value, in place of any of that name."""

    def delete(self, name: str) -> None:
        """Delete a value, if there is one."""

    def names(self, prefix: str) -> list[str]:
        """Return the names that start with `prefix`, whole and in order."""


class Timers(Protocol):
    """Runs the jobs of `jobs.registry` at set times."""

    def set(self, job: str, at: datetime) -> None:
        """Run the job of this name at `at` or soon after. Timers for one job and one `timer_moment` run it once."""


def timer_of_workspace(job: str, workspace_id: int) -> str:
    """Return the name under which `Timers.set` runs a job for one workspace alone."""
    return f"{job}.{workspace_id}"


def timer_moment(at: datetime) -> datetime:
    """Round a time up to a whole minute, which is as precise as EventBridge is."""
    return datetime.fromtimestamp(math.ceil(at.timestamp() / 60) * 60, UTC)


def next_multiple(now: datetime, period: timedelta) -> datetime:
    """Return the end of the period that `now` lies in.

    Timers for that moment coincide, so a job that is always set for it runs once in each period at most.
    """
    seconds = period.total_seconds()
    return datetime.fromtimestamp((now.timestamp() // seconds + 1) * seconds, UTC)


class FanOut(Protocol):
    """Runs the shares of a timed job side by side."""

    @property
    def width(self) -> int:
        """How many shares a job may be cut into."""

    def run(self, job: str, shares: Sequence[Sequence[str]]) -> None:
        """Have the job's `run_share` called with each share. This may return before they are done."""


class Pipeline(Protocol):
    """Enriches the items that are queued."""

    def wake(self) -> None:
        """See to it that the enrichment work committed so far gets done."""


@dataclass(frozen=True)
class TaskLease:
    """The right to run a task's steps. It ends when the task is given to another holder."""

    workspace_id: int
    task_id: UUID
    holder: UUID


class Runner(Protocol):
    """Runs tasks in the background."""

    def start(self, lease: TaskLease) -> None:
        """Run the task's steps, waiting between them as each asks, until one says that the task is over."""


class SlackDispatcher(Protocol):
    """Hands on Slack's requests, since Slack waits only a few seconds for a reply."""

    def send(self, slack_request: Mapping[str, Any]) -> None:
        """Have a request from Slack answered after this one has returned."""
