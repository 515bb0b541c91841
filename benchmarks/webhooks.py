"""How soon a webhook is acknowledged while the same server imports a history, and while it is idle."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from threading import Event as Signal

import httpx2

from backstory.cli.client import Client
from benchmarks import corpus
from benchmarks.corpus import Event
from benchmarks.deployment import seconds
from benchmarks.server import deliver, serving, settle
from tests.support.generated import issue_payload

_BATCH = 250
_SECONDS_APART = 0.2
_SECONDS_IDLE = 10


def acknowledgements_during(work: Callable[[], object], source: Mapping[str, str], seconds_apart: float) -> list[float]:
    """Send webhooks to a source for as long as `work` takes, and return the seconds that each took.

    They come from another process, as a provider's do. A thread would also wait for the importing client's interpreter.
    """
    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(1, context) as sender:
        started = manager.Event()
        done = manager.Event()
        times = sender.submit(_keep_delivering, source, seconds_apart, started, done)
        started.wait()
        try:
            work()
        finally:
            done.set()
        return times.result()


def _keep_delivering(source: Mapping[str, str], seconds_apart: float, started: Signal, done: Signal) -> list[float]:
    times = []
    numbers = count(time.time_ns() % 10**8)
    with httpx2.Client() as http:

        def send() -> None:
            deliver(http, source, "issues", issue_payload(next(numbers), "During an import")).raise_for_status()

        started.set()
        while not done.wait(seconds_apart):
            times.append(seconds(send))
    return times


def summary(times: Sequence[float]) -> str:
    """Describe the times of acknowledgements."""
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"p95 {1000 * p95:.1f} ms, median {1000 * statistics.median(times):.1f}, of {len(times)}"


def _import(client: Client, events: Sequence[Event]) -> None:
    for start in range(0, len(events), _BATCH):
        client.call("POST", "/v1/events", {"events": events[start : start + _BATCH]})


def measure(events: Sequence[Event]) -> None:
    """Print the times while the server is idle, while it records the events, and while it enriches them."""
    with tempfile.TemporaryDirectory() as home, serving(Path(home)) as server:
        source = server.workspace("live").call("POST", "/v1/sources", {"provider": "github"})
        importer = server.workspace("history")
        phases = {
            "Idle": partial(time.sleep, _SECONDS_IDLE),
            "While the import is recorded": partial(_import, importer, events),
            "While it is enriched": partial(settle, importer, 2),
        }
        for name, work in phases.items():
            print(f"{name}: {summary(acknowledgements_during(work, source, _SECONDS_APART))}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path, help="a file of events, as for `import jsonl`")
    parser.add_argument("--events", type=int, default=5000, help="take only this many")
    arguments = parser.parse_args()
    measure(corpus.read([arguments.history])[: arguments.events])
