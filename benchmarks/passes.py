"""What a change to an access rule, and a change among the people, costs in a large workspace.

The items are made up: threads of an issue and four comments, in 100 projects, with one author for every four items.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from backstory.db import Transaction
from backstory.domain.sighting import Actor
from backstory.lifecycle import access_rules
from backstory.lifecycle.access_rules import Rule
from backstory.local.services import LocalServices
from backstory.models.onnx_embedder import OnnxEmbedder
from backstory.people import identity
from backstory.store import names
from benchmarks.corpus import Event
from benchmarks.deployment import deployment, record, workspace
from benchmarks.processor_time import processor_seconds

_PROJECTS = 100
_ITEMS_A_THREAD = 5
_ITEMS_AN_AUTHOR = 4
_ROUNDS = 3


def main() -> None:
    """Print the median processor time of each change, with its commit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--home", type=Path, help="a data folder in which the items are kept between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, deployment(arguments.home or Path(scratch), OnnxEmbedder()) as local:
        caller, _ = workspace(local, "passes")
        if not local.db.statements(caller.workspace_id).value("select count(*) from observations"):
            record(local, caller, _events(arguments.items))
        with local.db.transaction(caller.workspace_id) as tx:
            tx.run("select analyze_grown_tables()")
            identity.regroup_if_outdated(tx)
        changes: dict[str, Callable[[Transaction, int], object]] = {
            "A rule for an item": partial(_restrict, "item", "item-0"),
            "A rule for a project, 1% of the items": partial(_restrict, "project", "acme/project-7"),
            "A rule for a source with no items": partial(_restrict, "source", "sentry"),
            "A rule for the source of all items": partial(_restrict, "source", "api"),
            "Seeing that no one needs regrouping": lambda tx, _: identity.regroup_if_outdated(tx),
            "A new identity of a known person": partial(_add_identity, local),
            "A merge by hand": _merge,
        }
        for label, change in changes.items():
            committing = partial(_commit, local, caller.workspace_id, change)
            times = [processor_seconds(local.db, committing) for _ in range(_ROUNDS)]
            print(f"{label:42}{1000 * statistics.median(times):>10,.1f} ms", flush=True)


def _events(count: int) -> Iterator[Event]:
    for number in range(count):
        thread, place = divmod(number, _ITEMS_A_THREAD)
        author = number % (count // _ITEMS_AN_AUTHOR)
        yield {
            "id": f"item-{number}",
            "kind": "comment" if place else "issue",
            "parent": f"item-{number - place}" if place else None,
            "title": f"Item {number}",
            "project": f"acme/project-{thread % _PROJECTS}",
            "actor": f"Person Number{author} <person{author}@example.com>",
            "occurred_at": "2026-03-02T10:00:00Z",
        }


def _commit(services: LocalServices, workspace_id: int, change: Callable[[Transaction, int], object]) -> None:
    """Make a change in a transaction of its own. It is given a number that no earlier change had."""
    with services.db.transaction(workspace_id) as tx:
        change(tx, int(tx.value("select pg_current_xact_id()::text")))


def _restrict(scope: str, target: str, tx: Transaction, number: int) -> None:
    access_rules.apply(tx, Rule.model_validate({"scope": scope, "target": target, "attributes": [f"group-{number}"]}))


def _add_identity(services: LocalServices, tx: Transaction, number: int) -> None:
    actor = Actor("linear", f"user-{number}", email="person1@example.com")
    names.add_identities(tx, {actor: services.clock()})
    identity.regroup_if_outdated(tx)


def _merge(tx: Transaction, number: int) -> None:
    one, other = tx.column("select id from identities offset %(skipped)s limit 2", skipped=2 * (number % 100))
    identity.merge(tx, [one], [other])


if __name__ == "__main__":
    main()
