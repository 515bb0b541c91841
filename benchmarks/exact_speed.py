"""The time to plan and to answer exact questions about a large history, within one process and without HTTP.

No question is asked twice, unless its kind has no slot to fill. Answers are not cached, so that only keeps pages warm.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from backstory.domain.caller import Caller
from backstory.local.services import LocalServices
from backstory.models import embedder_for
from backstory.recall.request import SearchRequest
from backstory.recall.search import search
from backstory.settings import Settings
from benchmarks import corpus
from benchmarks.cached_embedder import CachedEmbedder
from benchmarks.corpus import Event
from benchmarks.deployment import deployment, record, workspace

_DRAWN = 1_000
_QUESTIONS = (
    "how many pull requests were merged in {project} in {year}?",
    "how many issues opened in {year} in {project} are still open?",
    "which pull requests in {project} were closed without merging in {year}?",
    "what is the oldest open issue in {project}?",
    "which issue opened in {year} in {project} has the most comments?",
    "who opened the most pull requests in {project} in {year}?",
    "in which month of {year} were the most issues opened in {project}?",
    "median time to merge in {project} in {year}",
    "how many commits did {person} make in {year}?",
    "what did {person} do in {year}?",
    "what was {person}'s first commit?",
    "who made the most commits in {folder} in {year}?",
    "commits in {folder} in {year} not by {person}",
    "which file changed most in {year}?",
    "who reviews {person}'s pull requests?",
    "how many issues were open on 1 June {year}?",
    "open pull requests with no review",
    # These have nothing to narrow them, and so read every item of their kind.
    "how many commits are there?",
    "who has made the most commits?",
    "merged pull requests per month",
    "what share of pull requests get merged?",
    "median time to first review",
    "which issue has the most comments?",
    "commits per month",
    "how many people have made commits?",
    "what is the latest commit?",
    "how many issues were closed?",
    "who reviewed the most pull requests?",
)


class _Slots(NamedTuple):
    project: str
    year: str
    person: str
    folder: str


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, help="files of events, with pull requests and commits")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--folder", type=Path, help="where to record the history, and keep it between runs")
    where.add_argument("--home", type=Path, help="a data folder with a workspace that was made of these histories")
    parser.add_argument("--workspace", default="large")
    parser.add_argument("--size", type=int, default=100_000, help="how many items to record in --folder")
    parser.add_argument("--asked", type=int, default=32, help="the most questions of each kind that are timed")
    return parser.parse_args()


def _slots(events: Sequence[Event]) -> list[_Slots]:
    """Draw projects, years, people and folders, each as often as it occurs in the history."""
    chance = random.Random(0)
    pull_requests = [each for each in events if each["kind"] == "pull_request"]
    paths = [next((path for path in each.get("files", ()) if "/" in path), None) for each in events]
    folders = [f"{path.partition('/')[0]}/" for path in paths if path]
    return [
        _Slots(each["project"], each["occurred_at"][:4], each["actor"]["login"], chance.choice(folders))
        for each in chance.choices(pull_requests, k=_DRAWN)
    ]


def _questions(kind: str, slots: Sequence[_Slots], most: int) -> list[str]:
    """Return different questions of a kind, or the same one several times if the kind has no slot to fill."""
    different = list(dict.fromkeys(kind.format(**each._asdict()) for each in slots))
    return [kind] * most if different == [kind] else different[:most]


def _timings(services: LocalServices, caller: Caller, questions: Sequence[str]) -> list[dict[str, float]]:
    """Ask each question, and return the timings of those that were computed, but for the first, which warms up."""
    replies = [search(services, caller, SearchRequest(query=question)) for question in questions]
    return [reply.timings_ms for reply in replies[1:] if reply.scope.exact]


def _summary(milliseconds: Sequence[float]) -> str:
    if not milliseconds:
        return "no exact answer"
    median, p95 = np.percentile(milliseconds, [50, 95])
    return f"median {median:6.1f}  p95 {p95:6.1f}"


def _report(services: LocalServices, caller: Caller, slots: Sequence[_Slots], asked: int) -> None:
    """Print the times of each kind of question, and then of all."""
    everything = []
    for kind in _QUESTIONS:
        questions = _questions(kind, slots, asked + 1)
        timings = _timings(services, caller, questions)
        how = "repeated " if kind in questions else "different"
        print(f"{_summary([each['total'] for each in timings])}  of {len(timings):2} {how}  {kind}", flush=True)
        everything += timings
    print(f"{_summary([each['total'] for each in everything])}  all answers")
    print(f"{_summary([each['plan'] for each in everything])}  planning, with its look-up of names")


def main() -> None:
    """Record the history unless it is there already, and print the times in ms."""
    arguments = _arguments()
    events = corpus.read(arguments.histories)
    if arguments.folder:
        arguments.folder.mkdir(exist_ok=True)
    home = arguments.home or arguments.folder / "home"
    embedder = embedder_for(Settings()) if arguments.home else CachedEmbedder(arguments.folder / "vectors.db")
    with deployment(home, embedder) as services:
        caller, _ = workspace(services, arguments.workspace)
        if not services.db.statements(caller.workspace_id).value("select true from observations limit 1"):
            if arguments.home:
                raise SystemExit(f"The workspace “{arguments.workspace}” has no items.")
            record(services, caller, corpus.multiplied(events, arguments.size))
        _report(services, caller, _slots(events), arguments.asked)


if __name__ == "__main__":
    main()
