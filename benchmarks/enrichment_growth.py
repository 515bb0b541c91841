"""The time to record and enrich an event in a large workspace, against a small one. `growing` makes them.

Both get the same new events, in turn, so that a busy machine slows both alike. They keep them: use a copy.
"""

import argparse
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from backstory.domain.caller import Caller
from backstory.local import worker
from backstory.local.services import LocalServices
from backstory.models.onnx_embedder import OnnxEmbedder
from benchmarks import corpus
from benchmarks.corpus import Event
from benchmarks.deployment import deployment, record, seconds, workspace

# By name: how many events come at once, and how many times. Topics and duplicates are worked out after each.
_ARRIVALS = {"One at a time": (1, 60), "In imports of 250": (250, 4)}


def new_events(history: Sequence[Event], number: int) -> list[Event]:
    """Return the latest events of a history as those of a new project, with a fifth of their words replaced."""
    latest = sorted(history, key=lambda each: each["occurred_at"])[-number:]
    run = time.time_ns()
    copies = list(corpus.multiplied(latest, 2 * number))[number:]
    return [
        each | {"id": f"{each['id']}~{run}", "parent": each["parent"] and f"{each['parent']}~{run}"} for each in copies
    ]


def take_in(services: LocalServices, caller: Caller, events: Sequence[Event]) -> None:
    """Record events, and do all the work that follows, in this thread."""
    record(services, caller, events)
    while worker.enrich_next(services):
        pass


def measure(services: LocalServices, names: Sequence[str], history: Sequence[Event]) -> None:
    """Print the time for an event in each of two workspaces, for each way in which events arrive."""
    callers = [workspace(services, name)[0] for name in names]
    for name, caller in zip(names, callers, strict=True):
        if not services.db.statements(caller.workspace_id).value("select true from observations limit 1"):
            raise SystemExit(f"The workspace “{name}” has no items.")
    remaining = new_events(history, sum(size * (rounds + 1) for size, rounds in _ARRIVALS.values()))
    for arrival, (size, rounds) in _ARRIVALS.items():
        spent = [0.0, 0.0]
        for round_ in range(rounds + 1):
            events, remaining = remaining[:size], remaining[size:]
            for place in (0, 1) if round_ % 2 else (1, 0):
                took = seconds(partial(take_in, services, callers[place], events))
                if round_:  # the first only warms the caches
                    spent[place] += took
        small, large = (1000 * each / (size * rounds) for each in spent)
        print(f"{arrival}: {small:.1f} ms an event, and {large:.1f}: {large / small:.2f} times", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path, help="a file of events, as for `import jsonl`")
    parser.add_argument("--home", type=Path, required=True, help="the data folder that holds the workspaces")
    parser.add_argument("--small", default="grown 10000", help="a workspace's name")
    parser.add_argument("--large", default="grown 100000", help="a workspace's name")
    arguments = parser.parse_args()
    with deployment(arguments.home, OnnxEmbedder()) as running:
        measure(running, [arguments.small, arguments.large], corpus.read([arguments.history]))
