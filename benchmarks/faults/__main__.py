"""Capture by every way at once, in calm and while things are killed and the models misbehave, and compare the two.

It fails if the memories differ, if a part stored too little to compare, or if a part never met one of the faults.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.faults import backfills, memory, neighbour
from benchmarks.faults.installation import Installation
from benchmarks.faults.models import Models, settings_for
from benchmarks.faults.part import Part, Target
from benchmarks.faults.repository import GitImport
from benchmarks.faults.slack import SlackBackfill, SlackEvents
from benchmarks.faults.storm import Storm
from benchmarks.faults.webhooks import GitHubWebhooks
from tests.support.loopback import serving

_SECONDS_TO_SETTLE = 600  # less than a task's lease, so that one which only the lease's end would rescue is found
_IS_CAPTURING = """
    select exists (select from tasks where status = 'running')
        or exists (select from local_inbox where workspace_id = %(workspace)s and due_at is not null)
"""


class Run:
    """All the parts, started at once against one installation."""

    def __init__(self, installation: Installation, parts: Sequence[Part], *, is_stormy: bool) -> None:
        self._installation = installation
        self._parts = parts
        self._target = Target(installation.server.url, installation.key, is_stormy)
        pool = ThreadPoolExecutor(len(parts))
        self._running = [pool.submit(part.run, self._target) for part in parts]

    def is_captured(self) -> bool:
        """Say whether every part has ended, and all that it brought is recorded. Raises what a part raised."""
        ended = [each.result() for each in self._running if each.done()]
        if len(ended) < len(self._running):
            return False
        with self._installation.reading() as tx:
            return not tx.value(_IS_CAPTURING)

    def is_settled(self) -> bool:
        """Say whether all is captured and enriched."""
        return not self._target.call("GET", "/v1/status")["pending"] and self.is_captured()

    def finish(self) -> memory.Memory:
        """Wait until nothing is left to do, and return what is stored."""
        deadline = time.monotonic() + _SECONDS_TO_SETTLE
        while not self.is_settled():
            if time.monotonic() > deadline:
                raise SystemExit(f"The work never ended: {self._target.call('GET', '/v1/status')}")
            time.sleep(1)
        with self._installation.reading() as tx:
            return memory.read(tx)

    def problems(self) -> Iterator[str]:
        """Print what each part has stored. Yield what it should have stored and did not, and whatever gave up."""
        if self._target.call("GET", "/v1/status")["failed"]:
            yield f"Something gave up: {self._target.call('GET', '/v1/failures')}"
        with self._installation.reading() as tx:
            yield from tx.column("select 'A task failed: ' || progress from tasks where status = 'failed'")
            for part in self._parts:
                held = vars(memory.holdings(tx, part))
                print(f"  The {part.name} stored", _listed(held), flush=True)
                yield from (f"The {part.name} stored no {name}." for name in ("items", *part.stores) if not held[name])


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def compare(folder: Path, stack: ExitStack, deliveries: int, items: int) -> list[str]:
    """Make both runs, and return all that is wrong."""
    slack = SlackBackfill(stack, items)
    parts = [GitHubWebhooks(deliveries), SlackEvents(slack), GitImport(folder, 2 * items), slack]
    parts += backfills.of_every_tool(stack, items)
    models = Models()
    environment = settings_for(stack.enter_context(serving(models))) | {"BACKSTORY_SLACK_URL": slack.url}

    print("In calm:", flush=True)
    with closing(Installation(folder / "calm", environment)) as installation:
        run = Run(installation, parts, is_stormy=False)
        delay = neighbour.longest_delay(installation.server, run.is_settled)
        print(f"  The flood delayed another workspace by {delay:.1f} s at most.")
        calm = run.finish()
        problems = [f"In calm: {each}" for each in run.problems()]

    print("In the storm:", flush=True)
    with closing(Installation(folder / "stormy", environment)) as installation:
        run = Run(installation, parts, is_stormy=True)
        storm = Storm(installation, models, parts)
        storm.rage(run.is_captured)
        print("  Faults:", _listed(storm.faults))
        for part in parts:
            print(f"  The {part.name} met", _listed(dict(sorted(storm.met[part.name].items()))), flush=True)
        stormy = run.finish()
        problems += run.problems()

    print("Compared:", _listed({name: rows.total() for name, rows in calm.items()}))
    return [*problems, *storm.missed(), *memory.differences(calm, stormy)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=5000, help="GitHub webhooks.")
    parser.add_argument(
        "--items", type=int, default=750, help="In each tool. The repository has twice as many commits."
    )
    parser.add_argument("--keep", type=Path, help="A new folder in which to keep both runs' data and logs.")
    arguments = parser.parse_args()
    with ExitStack() as resources:
        scratch = arguments.keep or Path(resources.enter_context(tempfile.TemporaryDirectory()))
        scratch.mkdir(exist_ok=not arguments.keep)
        wrong = compare(scratch, resources, arguments.deliveries, arguments.items)
    if wrong:
        raise SystemExit("\n".join(wrong))
    print("The runs agree.")
