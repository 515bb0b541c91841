"""Leaving a long run of model calls when the process is stopping, and pausing it for more urgent work.

Python ends a leftover thread by force at exit. If that thread is inside the ONNX runtime, the process aborts.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_stopping: ContextVar[threading.Event | None] = ContextVar("stopping", default=None)
_pause: ContextVar[Callable[[], None]] = ContextVar("pause", default=lambda: None)


class Interrupted(BaseException):
    """The process is stopping. This is no `Exception`, so that nothing records it as a failure of the work."""


def interrupt_on(stopping: threading.Event) -> None:
    """Have this thread's `interruptible` loops end once `stopping` is set."""
    _stopping.set(stopping)


def pause_with(pause: Callable[[], None]) -> None:
    """Have this thread's `interruptible` loops call `pause` before each item."""
    _pause.set(pause)


def interruptible(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, but raise `Interrupted` instead of the next one if this thread was told to stop."""
    stopping = _stopping.get()
    pause = _pause.get()
    for item in items:
        pause()
        if stopping is not None and stopping.is_set():
            raise Interrupted
        yield item
