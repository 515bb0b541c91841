"""A deployment of 1,000 small workspaces beside one of 10: what the number of workspaces costs.

Each workspace has four items, and so its own partition of vectors. The two deployments are measured in turn.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count, cycle
from pathlib import Path
from uuid import uuid4

from backstory.db import Database, Transaction
from backstory.domain.caller import Caller
from backstory.domain.delivery import Delivery
from backstory.jobs.registry import JOBS
from backstory.lifecycle import erasure
from backstory.local import worker
from backstory.local.services import LocalServices
from backstory.people import directory as people
from backstory.people import profiles
from backstory.recall.request import SearchRequest
from backstory.recall.search import search
from backstory.sources.feed import Feed
from backstory.work import enrichment_queue
from backstory.workspaces import connections, directory
from benchmarks.cached_embedder import CachedEmbedder
from benchmarks.deployment import deployment, record, seconds, workspace
from benchmarks.processor_time import processor_seconds
from tests.support.loopback import serving

_SMALL = 10
_FEW = 3
_ROUNDS = 9
_PROVIDER_SECONDS = 0.02
_WEBHOOK = Path(__file__).parents[1] / "events/github/issues.json"
_TITLES = {
    "Uploads stall behind the gateway": "uploads stalling",
    "Password reset email never arrives": "reset email missing",
    "Invoice shows the wrong tax rate": "wrong tax on invoices",
    "Cache the results of slow reports": "caching slow reports",
}
_EVENTS = [
    {"id": title, "kind": "issue", "title": title, "actor": "Ada Example", "occurred_at": "2026-03-02T10:00:00Z"}
    for title in _TITLES
]
_AN_ITEM = "from observations where workspace_id = %(workspace)s limit 1"
_A_SOURCE = "(select id from sources where workspace_id = %(workspace)s)"

# For each timed job: a statement that gives it one thing to do in a workspace, and one that clears up after it.
_DUE = {
    "profiles": (
        f"insert into pending_work (workspace_id, kind, subject) select workspace_id, 'profile', author_id {_AN_ITEM}",
        None,
    ),
    "summaries": ("update topics set changed = true, summarized_at = null where workspace_id = %(workspace)s", None),
    "interpret": (
        f"insert into pending_work (workspace_id, kind, subject) select workspace_id, 'interpretation', id {_AN_ITEM}",
        "delete from pending_work",
    ),
    "digests": (
        "insert into digest_schedules (workspace_id, period, hour, next_at) values (%(workspace)s, 'day', 9, 'epoch')",
        "delete from digest_schedules",
    ),
    "tasks": (
        """insert into tasks values (%(workspace)s, gen_random_uuid(), 'reindex', '', '{}', 'running', '', now(),
            gen_random_uuid(), 'epoch')""",
        "delete from tasks",
    ),
    "retention": (
        """update workspaces set settings = settings || '{"keep_days": 9000}' where id = %(workspace)s""",
        "update workspaces set settings = settings - 'keep_days' where id = %(workspace)s",
    ),
    "silence": (
        f"""insert into deliveries values (%(workspace)s, gen_random_uuid(), {_A_SOURCE}, now() - interval '8 days',
            'ignored', null, '{{}}')""",
        "delete from deliveries",
    ),
    "pull-checks": (
        f"""insert into pull_checks (workspace_id, observation_id, source_id, ready_head, due_at)
            select workspace_id, id, {_A_SOURCE}, 'abc', 'epoch' {_AN_ITEM}""",
        None,
    ),
}
_QUEUE_AN_ITEM = f"""
    insert into work (workspace_id, observation_id, owed_since, due_at, priority)
    select workspace_id, id, now(), now(), 0 {_AN_ITEM}
"""


@dataclass
class Deployment:
    """One of the two deployments, with callers in ten of its workspaces."""

    services: LocalServices
    callers: list[Caller]
    numbers: Iterator[int] = field(default_factory=count)

    def next_caller(self) -> Caller:
        return self.callers[next(self.numbers) % len(self.callers)]

    @contextmanager
    def few_due(self, making_due: str, clearing_up: str | None) -> Iterator[None]:
        """Run one statement in a few workspaces before a block, and the other after it."""
        few = [self.services.db.statements(caller.workspace_id) for caller in self.callers[:_FEW]]
        for tx in few:
            tx.run(making_due)
        yield
        for tx in few:
            if clearing_up:
                tx.run(clearing_up)


def main() -> None:
    """Print each measure, in both deployments."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="where the deployments are kept between runs")
    parser.add_argument("--workspaces", type=int, default=1000)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    embedder = CachedEmbedder(arguments.folder / "vectors.sqlite")
    with ExitStack() as stack:
        both = [stack.enter_context(_copy(arguments.folder, size, embedder)) for size in (_SMALL, arguments.workspaces)]
        print(f"{'Medians, in ms of processor time':48}{_SMALL:>10,}{arguments.workspaces:>10,}")
        _time_loops(both)
        _time_use(both)
        _show("Locks held: refreshing a profile", [_locks(each, _refresh_a_profile) for each in both])
        _show("Locks held: forgetting an item", [_locks(each, partial(_forget_an_item, each)) for each in both])
        _show("The connection's own memory after all that, MB", [_megabytes(each.services.db) for each in both])
        _show("Reconciling a source in each, ms by the clock", [1000 * _reconciling(each) for each in both])


@contextmanager
def _copy(folder: Path, size: int, embedder: CachedEmbedder) -> Iterator[Deployment]:
    """Yield a copy of the deployment of this size, which is built on the first run."""
    with deployment(folder / str(size), embedder) as services:
        with services.db.transaction() as tx:
            built = len(directory.listed(tx))
        for number in range(built, size):
            _create(services, f"team {number}")
        for name in _DUE:
            JOBS[name].run(services)
    copy = folder / f"{size}-copy"
    shutil.rmtree(copy, ignore_errors=True)
    subprocess.run(["cp", "-a", folder / str(size), copy], check=True)  # which keeps the files' owner
    with deployment(copy, embedder) as services:
        spread = range(0, size, size // _SMALL)
        yield Deployment(services, [workspace(services, f"team {number}")[0] for number in spread])
    shutil.rmtree(copy)


def _create(services: LocalServices, name: str) -> None:
    """Create a workspace with a source, and enrich its first items."""
    caller, _ = workspace(services, name)
    with services.db.transaction(caller.workspace_id) as tx:
        connections.create(tx, services.secrets, "github", None, "secret", services.clock())
    record(services, caller, _EVENTS)
    while worker.enrich_next(services):
        pass


def _time_loops(both: list[Deployment]) -> None:
    """Time what looks across workspaces, with nothing due and with a few due."""

    def choose(each: Deployment) -> None:
        enrichment_queue.next_in_line(each.services.db, each.services.clock())

    def run_job(name: str, each: Deployment) -> None:
        JOBS[name].run(each.services)

    _compare("Choosing a turn: nothing due", both, choose)
    _compare(f"Choosing a turn: {_FEW} due", both, choose, due=(_QUEUE_AN_ITEM, "delete from work"))
    _compare("Looking in the inbox: empty", both, lambda each: each.services.inbox.next_in_line())
    for name, due in _DUE.items():
        _compare(f"Job {name}: nothing due", both, partial(run_job, name), rounds=3)
        _compare(f"Job {name}: {_FEW} due", both, partial(run_job, name), rounds=3, due=due)


def _time_use(both: list[Deployment]) -> None:
    """Time what a workspace's users wait for."""
    subjects = cycle(_TITLES.values())

    def ask(wording: str, each: Deployment) -> None:
        question = wording.format(subject=next(subjects))
        if not search(each.services, each.next_caller(), SearchRequest(query=question)).results:
            raise SystemExit(f"Nothing was found for: {question}")

    _compare("A search", both, partial(ask, "{subject}"), rounds=41)
    _compare("A search for a reason", both, partial(ask, "why {subject}"), rounds=21)
    _compare("A webhook, until it is found by keyword", both, _deliver)
    for each in both:
        while worker.enrich_next(each.services):
            pass
    _compare("A webhook, until it is enriched", both, _deliver_and_enrich)
    _compare("Creating a workspace, with its first vectors", both, lambda each: _create(each.services, uuid4().hex))


def _deliver_and_enrich(each: Deployment) -> None:
    _deliver(each)
    worker.enrich_next(each.services)


def _deliver(each: Deployment) -> None:
    """Put a webhook about a new issue in the inbox, and record it."""
    services = each.services
    workspace_id = each.next_caller().workspace_id
    source_id = services.db.statements(workspace_id).value(f"select {_A_SOURCE}")
    payload = json.loads(_WEBHOOK.read_text())
    payload["issue"]["number"] = 1000 + next(each.numbers)
    headers = {"x-github-event": "issues"}
    body = json.dumps(payload).encode()
    services.inbox.put(Delivery(uuid4(), workspace_id, source_id, "github", headers, body, services.clock()))
    worker.record_next(services)
    if enrichment_queue.next_in_line(services.db, services.clock()) is None:
        raise SystemExit("The webhook was not recorded.")


def _compare(
    label: str,
    both: list[Deployment],
    action: Callable[[Deployment], object],
    rounds: int = _ROUNDS,
    due: tuple[str, str | None] | None = None,
) -> None:
    """Time an action in each deployment in turn, and print the medians."""
    times: list[list[float]] = [[] for _ in both]
    for _ in range(rounds):
        for each, taken in zip(both, times, strict=True):
            with ExitStack() as stack:
                if due:
                    stack.enter_context(each.few_due(*due))
                taken.append(processor_seconds(each.services.db, partial(action, each)))
    _show(label, [1000 * statistics.median(taken) for taken in times])


def _locks(each: Deployment, action: Callable[[Transaction], None]) -> int:
    """Return how many tables and indexes a transaction holds locks on after the action."""
    with each.services.db.transaction(each.next_caller().workspace_id) as tx:
        action(tx)
        return int(tx.value("select count(*) from pg_locks where pid = pg_backend_pid() and locktype = 'relation'"))


def _refresh_a_profile(tx: Transaction) -> None:
    (person,) = people.load(tx, tx.column(f"select author_id {_AN_ITEM}")).values()
    profiles.refresh(tx, person, tx.value("select now()"))


def _forget_an_item(each: Deployment, tx: Transaction) -> None:
    erasure.erase(tx, each.services.inbox, tx.column(f"select id {_AN_ITEM}"))


def _megabytes(db: Database) -> float:
    """Return the memory, shared buffers aside, of the Postgres process that served last. It needs Linux."""
    process = db.statements(None).value("select pg_backend_pid()")
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024


def _reconciling(each: Deployment) -> float:
    """Connect a source in every workspace to a stand-in where nothing changes, and time one round of polling."""

    def answer(_: object) -> tuple[int, object]:
        time.sleep(_PROVIDER_SECONDS)
        return 200, {"incidents": [], "log_entries": [], "more": False}

    services = each.services
    with services.db.transaction() as tx:
        built = [id_ for name, id_ in directory.listed(tx).items() if name.startswith("team")]
    with serving(answer) as url:
        for workspace_id in built:
            feed = Feed(workspace_id, "feed", "source", "pagerduty", "acme", url, "token")
            feed.save(services.vault)
            feed.advance(services.vault, services.clock())
        return seconds(partial(JOBS["reconcile"].run, services))


def _show(label: str, values: list[float]) -> None:
    print(f"{label:48}" + "".join(f"{value:>10,.1f}" for value in values), flush=True)


if __name__ == "__main__":
    main()
