"""Whether someone is waiting on the server. On a laptop, background work shares the cores with them."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

_PAUSE_SECONDS = 0.1  # an import sends its next batch sooner
_MOST_SECONDS_GIVEN_WAY = 0.02  # at a time, so that a flood of webhooks slows the worker and does not stop it


class _Requests:
    """The requests of one kind that are being served."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._count = 0
        self._quiet_from = 0.0

    @contextmanager
    def one(self) -> Iterator[None]:
        """Count a request during the block, and for a moment after it."""
        began = time.monotonic()
        with self._changed:
            self._count += 1
        try:
            yield
        finally:
            now = time.monotonic()
            with self._changed:
                self._count -= 1
                self._quiet_from = max(self._quiet_from, now + min(now - began, _PAUSE_SECONDS))
                self._changed.notify_all()

    @property
    def are_coming(self) -> bool:
        return self._count > 0 or time.monotonic() < self._quiet_from

    def wait_until_served(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._count == 0, seconds)


class Traffic:
    """Counts webhooks, the batches of imports, and all other requests apart, since each needs other room."""

    def __init__(self) -> None:
        self._webhooks = _Requests()
        self._imports = _Requests()
        self._others = _Requests()

    def request(self) -> AbstractContextManager[None]:
        """Count the server as busy during a request, and for a moment after it."""
        return self._others.one()

    def import_batch(self) -> AbstractContextManager[None]:
        """Count a request that records events. An import sends one at a time, and so fills only one core."""
        return self._imports.one()

    def webhook(self) -> AbstractContextManager[None]:
        """Count a webhook, until it has been acknowledged."""
        return self._webhooks.one()

    @property
    def is_busy(self) -> bool:
        return self.is_answering or self._imports.are_coming or self._webhooks.are_coming

    @property
    def is_answering(self) -> bool:
        """Whether the server is busy with anything but webhooks and imports."""
        return self._others.are_coming

    def give_way_to_webhooks(self) -> None:
        """Wait a moment for the webhooks in hand to be acknowledged.

        A webhook wakes a thread or a process some ten times. With every core in use, each waits for its turn.
        """
        self._webhooks.wait_until_served(_MOST_SECONDS_GIVEN_WAY)
