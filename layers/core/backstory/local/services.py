"""The local side of every port."""

import os
import threading
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from backstory.db import Database
from backstory.local import disk
from backstory.local.fan_out import ThreadFanOut
from backstory.local.inbox import TableInbox
from backstory.local.secrets import TableSecrets
from backstory.local.traffic import Traffic
from backstory.local.vault import TableVault
from backstory.models import Embedder
from backstory.ports import Clock, TaskLease, system_clock, timer_moment
from backstory.settings import Settings


class MemoryTimers:
    """Timers in memory. They are lost with the process, which is why the worker runs every job when it starts."""

    def __init__(self) -> None:
        self._set: set[tuple[datetime, str]] = set()
        self._lock = threading.Lock()

    def set(self, job: str, at: datetime) -> None:
        with self._lock:
            self._set.add((timer_moment(at), job))

    def take_due(self, now: datetime) -> list[str]:
        """Remove the timers that have come due, and return their jobs, each once."""
        with self._lock:
            due = {timer for timer in self._set if timer[0] <= now}
            self._set -= due
        return sorted({job for _, job in due})


class WakeUpCall:
    def __init__(self) -> None:
        self.called = threading.Event()

    def wake(self) -> None:
        self.called.set()


class MemoryRunner:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._due: dict[TaskLease, datetime] = {}
        self.started = threading.Event()

    def start(self, lease: TaskLease, wait: timedelta = timedelta()) -> None:
        self._due[lease] = self._clock() + wait
        self.started.set()

    def take_due(self) -> list[TaskLease]:
        due = [lease for lease, at in self._due.copy().items() if at <= self._clock()]
        return [lease for lease in due if self._due.pop(lease, None)]


class MemorySlackDispatcher:
    def __init__(self) -> None:
        self.waiting: SimpleQueue[Mapping[str, Any]] = SimpleQueue()

    def send(self, slack_request: Mapping[str, Any]) -> None:
        self.waiting.put(slack_request)


class LocalServices:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        embedder: Embedder,
        clock: Clock = system_clock,
        vault_key: bytes | None = None,
        data_folder: Path | None = None,
    ) -> None:
        self._data_folder = data_folder
        self.settings = settings
        self.clock = clock
        self.db = self.reader = db
        self.embedder = embedder
        self.inbox = TableInbox(db, clock, timedelta(days=settings.retention_days))
        self.secrets = TableSecrets(db)
        self.vault = TableVault(db, vault_key)
        self.timers = MemoryTimers()
        self.fan_out = ThreadFanOut(self)
        self.slack_dispatcher = MemorySlackDispatcher()
        self.runner = MemoryRunner(clock)
        self.pipeline = WakeUpCall()
        self.traffic = Traffic()
        self.embedding_key = settings.embedding_key.get_secret_value() if settings.embedding_key else None
        self.public_url = settings.public_url

    @property
    def errands(self) -> MemorySlackDispatcher:
        """The name that `slack_dispatcher` had in 0.1.0."""
        return self.slack_dispatcher

    @errands.setter
    def errands(self, dispatcher: MemorySlackDispatcher) -> None:
        self.slack_dispatcher = dispatcher

    @property
    def host_problems(self) -> list[str]:
        return disk.problems(self._data_folder) if self._data_folder else []

    @property
    def chat_key(self) -> str | None:
        """Return the deployment's key for the chat model, from our setting or the vendor's own variable."""
        if self.settings.chat_key:
            return self.settings.chat_key.get_secret_value()
        # A vendor's own variable is not sent to somebody else's server.
        variable = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}.get(self.settings.chat or "")
        return os.environ.get(variable) if variable and not self.settings.chat_url else None
