"""A search over HTTP, beside its limit: embedding the question, and one bare pgvector query.

The limit and the modes, in every workspace that is named, take turns, so that a busy machine slows them alike.
No workspace is asked a question twice. The reader is a member, whose access is checked.
"""

import argparse
import json
import os
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from aws_lambda_powertools.utilities.typing import LambdaContext
from pgvector import HalfVector

from backstory.api.app import build_api
from backstory.cli.client import Client
from backstory.index import vectors
from backstory.local.asgi import gateway_event
from backstory.local.services import LocalServices
from backstory.models import embedder_for
from backstory.settings import Settings
from benchmarks import corpus
from benchmarks.deployment import deployment, seconds, workspace
from benchmarks.server import Server, serving
from benchmarks.steps import bare_query
from tests.support.round_trips import round_trips

Way = Callable[[str], object]  # of answering a question

_MODES = ("fast", "balanced")
_WARMING_UP = 100  # questions for each way
_MEASURED = 200
_COUNTED = 60


@dataclass(frozen=True)
class Target:
    """A workspace, reached both through a server and directly."""

    name: str
    server: Server
    services: LocalServices
    workspace_id: int
    key: str

    def ways(self) -> dict[str, Way]:
        """Return the least that any search by meaning must do, and a search in each mode."""
        tx = self.services.db.statements(self.workspace_id)
        statement = bare_query(vectors.spaces(tx)[0])
        client = Client(self.server.url, self.key)

        def limit(question: str) -> object:
            return tx.all(statement, it=HalfVector(self.services.embedder.embed_question(question)))

        def search(mode: str, question: str) -> object:
            return client.call("POST", "/v1/search", {"query": question, "mode": mode})

        return {"limit": limit} | {mode: partial(search, mode) for mode in _MODES}

    def round_trips(self, mode: str, questions: Sequence[str]) -> list[int]:
        """Count those of each search, with the check of its key."""
        api = build_api(self.services)
        headers = {"authorization": f"Bearer {self.key}"}
        bodies = (json.dumps({"query": question, "mode": mode}).encode() for question in questions)
        events = (gateway_event("POST", "/v1/search", "", dict(headers), body) for body in bodies)
        return [round_trips(partial(api.resolve, event, LambdaContext())) for event in events]


@contextmanager
def opened(home: Path, name: str) -> Iterator[Target]:
    """Start a server on a data folder, and wait until it has nothing to do."""
    with serving(home) as server, deployment(home, embedder_for(Settings())) as services:
        caller, key = workspace(services, name)
        server.wait_until_idle()
        yield Target(name, server, services, caller.workspace_id, key)


def in_turn(ways: Sequence[Mapping[str, Way]], questions: Sequence[str]) -> list[dict[str, list[float]]]:
    """Deal the questions out among each target's ways, and return the milliseconds of each once it is warm."""
    names = list(ways[0])
    times: list[dict[str, list[float]]] = [{name: [] for name in names} for _ in ways]
    for number, question in enumerate(questions):
        name = names[number % len(names)]
        for target, taken in zip(ways, times, strict=True):
            taken[name].append(1000 * seconds(partial(target[name], question)))
    return [{name: each[_WARMING_UP:] for name, each in taken.items()} for taken in times]


def report(target: Target, times: Mapping[str, Sequence[float]], questions: Sequence[str]) -> None:
    """Print the times of each mode, as they are and as multiples of the limit, and its round trips."""
    least = statistics.median(times["limit"])
    print(f"{target.name}: the limit is {least:.1f} ms; the server's peak memory {target.server.peak_megabytes()} MB")
    for mode in _MODES:
        median = statistics.median(times[mode])
        p95 = statistics.quantiles(times[mode], n=20, method="inclusive")[-1]
        trips = target.round_trips(mode, questions)
        print(
            f"  {mode}: median {median:.1f} ms, {median / least:.2f} times; p95 {p95:.1f} ms, {p95 / least:.1f} times; "
            f"round trips: median {statistics.median(trips):.0f}, mean {statistics.fmean(trips):.1f}"
        )


def main() -> None:
    """Measure every workspace that the arguments name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, help="files of events, whose titles are asked")
    parser.add_argument(
        "--in",
        nargs=2,
        action="append",
        dest="targets",
        metavar=("HOME", "WORKSPACE"),
        required=True,
        help="a data folder, and an enriched workspace in it; each folder may be given once",
    )
    parser.add_argument(
        "--used",
        type=int,
        default=0,
        help="how many other questions each workspace is asked first, so that a large one's pages are in memory",
    )
    arguments = parser.parse_args()
    needed = (1 + len(_MODES)) * (_WARMING_UP + _MEASURED)
    questions = list(dict.fromkeys(corpus.questions(corpus.read(arguments.histories), 2 * needed + arguments.used)))
    with ExitStack() as stack:
        targets = [stack.enter_context(opened(Path(home), name)) for home, name in arguments.targets]
        ways = [target.ways() for target in targets]
        for each, question in product(ways, questions[needed + _COUNTED :][: arguments.used]):
            each["balanced"](question)
        times = in_turn(ways, questions[:needed])
        print(f"Under a load of {os.getloadavg()[0]:.1f}")
        for target, taken in zip(targets, times, strict=True):
            report(target, taken, questions[needed : needed + _COUNTED])


if __name__ == "__main__":
    main()
