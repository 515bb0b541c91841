"""The steps inside a search, in the folder that benchmarks.speed has loaded, beside a bare pgvector query."""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pgvector import HalfVector

from backstory.db import Transaction
from backstory.domain.caller import Caller
from backstory.index import candidates, keyword_search, vectors
from backstory.index.candidates import QueryVector
from backstory.index.vectors import Space
from backstory.local.services import LocalServices
from backstory.models import Vectors
from backstory.people import directory, profiles
from backstory.store import counts
from backstory.store.selection import Selection
from backstory.text.tokenize import terms
from benchmarks import corpus
from benchmarks.cached_embedder import CachedEmbedder
from benchmarks.deployment import deployment, p95_ms, workspace
from benchmarks.topics import assignment_ms

_WIDE = 1024


def vector_step(name: str, tx: Transaction, space: Space, selection: Selection, questions: Sequence[Vectors]) -> None:
    """Print the time and the recall of the vector search within one selection."""
    size = counts.count(tx, selection)()

    def best(vector: Vectors, within: Space = space) -> list[float]:
        found = candidates.nearest(tx, selection, size, QueryVector(within, vector), 100)()
        return sorted((each.similarity or 0 for each in found), reverse=True)[:10]

    # By similarity and not by id, since equal texts tie.
    pairs = ((best(each), best(each, replace(space, indexed=False))) for each in questions[:25])
    recall = statistics.fmean(sum(each >= exact[-1] - 1e-6 for each in found) / 10 for found, exact in pairs)
    print(f"Vector step, {name} ({size:,} items): {p95_ms(best, questions):.1f} ms, recall@10 {recall:.3f}", flush=True)


def widened(services: LocalServices, caller: Caller, space: Space) -> Space:
    """The same vectors, repeated to 1,024 dimensions. That has the cost of the width, and not its geometry."""
    with services.db.transaction(caller.workspace_id) as tx:
        wide = vectors.create_space(tx, {"model": "widened"}, _WIDE, serving=False)
        if not wide.indexed:
            statement = """
                insert into embeddings (workspace_id, space_id, version_id, observation_id,
                    part, is_current, section, digest, view, embedding)
                select workspace_id, %(wide)s, version_id, observation_id, part, is_current, section, digest, view,
                    l2_normalize(subvector(embedding || embedding || embedding, 1, %(width)s))
                from embeddings where space_id = %(space)s
            """
            tx.run(statement, wide=wide.id, space=space.id, width=_WIDE)
            vectors.build_index(tx, wide, 0)
        tx.run("select analyze_grown_tables()")
    return replace(wide, indexed=True)


def bare_query(space: Space) -> str:
    """Return the statement that finds the vectors nearest to `it`, and does nothing else."""
    return (
        f"select version_id from embeddings where space_id = {space.id} and is_current order "
        f"by embedding::halfvec({space.width}) <#> %(it)b limit 100"
    )


def best_by_keyword(tx: Transaction, question: str) -> list[int]:
    """Return the versions that the keyword channel would offer."""
    asked = terms(question)
    return keyword_search.KeywordSearch(tx, keyword_search.shorter_lists(tx, asked)(), asked).best(120)


def measure(services: LocalServices, questions: Sequence[str], *, wide: bool) -> None:
    """Print the time of each step of a search."""
    caller, _ = workspace(services, "large")
    everything = Selection(None)
    tx = services.db.statements(caller.workspace_id)
    space = vectors.spaces(tx)[0]
    embedded = [services.embedder.embed_question(each) for each in questions]
    bare = bare_query(space)
    for each in embedded:  # Postgres has only just started
        tx.all(bare, it=HalfVector(each))
    print(f"Bare embedder, a question: {p95_ms(services.embedder.embed_question, questions):.1f} ms")
    print(f"Bare pgvector query: {p95_ms(lambda each: tx.all(bare, it=HalfVector(each)), embedded):.1f} ms")
    print(f"Keyword step: {p95_ms(lambda each: best_by_keyword(tx, each), questions):.1f} ms")
    cutoff = tx.value("select percentile_disc(0.99) within group (order by occurred_at) from observations")
    vector_step("unfiltered", tx, space, everything, embedded)
    vector_step("under a filter that keeps 1%", tx, space, Selection(None, since=cutoff), embedded)
    if wide:
        stretched = [(part := np.tile(each, 3)[:_WIDE]) / np.linalg.norm(part) for each in embedded]
        vector_step(f"at {_WIDE:,} dimensions", tx, widened(services, caller, space), everything, stretched)
    people = directory.most_active(tx, everything, 40)
    print(
        f"Profile refresh, of the 40 most active: "
        f"{p95_ms(lambda each: profiles.refresh(tx, each, services.clock()), people):.0f} ms"
    )
    print(f"Topic assignment: {assignment_ms(services, caller.workspace_id):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--wide", action="store_true", help="also at 1,024 dimensions, which first builds that index")
    arguments = parser.parse_args()
    with deployment(arguments.folder / "home", CachedEmbedder(arguments.folder / "vectors.db")) as running:
        measure(running, corpus.questions(corpus.read([arguments.history]), 150), wide=arguments.wide)
