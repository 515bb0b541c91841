"""What a search loses in a large workspace by its two shortcuts, the vector graph and skipped postings, and its size.

Each is compared with doing the whole work: comparing every vector, and reading every list.
"""

import argparse
import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from backstory.db import Transaction
from backstory.db.arrays import Bigints
from backstory.db.connection import Connection
from backstory.index import candidates, keyword_search, keywords, vectors
from backstory.index.candidates import QueryVector, VectorSearch
from backstory.models import Vectors, embedder_for
from backstory.recall.plan.model import Plan
from backstory.recall.request import SearchRequest
from backstory.recall.search import search
from backstory.settings import Settings
from backstory.store import counts
from backstory.store.selection import Clause, Selection
from backstory.text.tokenize import terms
from benchmarks import corpus
from benchmarks.deployment import deployment, workspace
from benchmarks.growing import as_owner
from benchmarks.steps import best_by_keyword

_QUESTIONS = 150
_POOL = 100  # vectors, as in the default mode
_ROWS_AT_ONCE = 50_000
_HEADER = 2  # a vector's binary form starts with two 16-bit numbers
_ROUNDING = 1e-3  # of a similarity, between Postgres's 16-bit question and ours
_SIZES = """
    select regexp_replace(relname, '_\\d+$', '') as name,
        sum(pg_table_size(oid))::bigint as rows, sum(pg_indexes_size(oid))::bigint as indexes
    from pg_class where relnamespace = 'backstory'::regnamespace and relkind = 'r' group by 1 order by 2 desc
"""

Nearest = tuple[NDArray[np.int64], NDArray[np.float32]]  # versions and similarities, nearest first, a row a question


def nearest_of_all(owner: Connection, space: vectors.Space, questions: Vectors) -> Nearest:
    """Compare every current vector with every question, and return the nearest."""
    versions = np.empty((len(questions), 0), np.int64)
    similarities = np.empty((len(questions), 0), np.float32)
    with owner.transaction(), owner.cursor("vectors", binary=True) as cursor:
        cursor.execute(
            "select version_id, halfvec_send(embedding) from embeddings where space_id = %s and is_current", [space.id]
        )
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            stored = np.frombuffer(b"".join(row[1] for row in rows), ">f2").reshape(len(rows), -1)[:, _HEADER:]
            versions = np.hstack([versions, np.tile([row[0] for row in rows], (len(questions), 1))])
            similarities = np.hstack([similarities, questions @ stored.astype(np.float32).T])
            kept = np.argpartition(-similarities, _POOL)[:, :_POOL]
            versions = np.take_along_axis(versions, kept, axis=1)
            similarities = np.take_along_axis(similarities, kept, axis=1)
    order = np.argsort(-similarities)
    return np.take_along_axis(versions, order, axis=1), np.take_along_axis(similarities, order, axis=1)


def share_as_good(found: Sequence[float], best: Sequence[float], slack: float) -> float:
    """Return recall@10, by score and not by id, since equal texts tie."""
    wanted = sorted(best, reverse=True)[:10]
    return min(sum(score >= wanted[-1] - slack for score in found) / len(wanted), 1) if wanted else 1


def vector_recall(tx: Transaction, query: QueryVector, versions: Sequence[int], similarities: Sequence[float]) -> float:
    """Return the share of the ten nearest items that the graph finds."""
    everything = Selection(None)
    found = candidates.nearest(tx, everything, counts.count(tx, everything)(), query, _POOL)()
    nearest_of_each = dict(reversed(list(zip(versions, similarities, strict=True))))
    return share_as_good([each.similarity or 0 for each in found], list(nearest_of_each.values()), _ROUNDING)


def keyword_recall(tx: Transaction, question: str) -> float:
    """Return the share of the ten best matches that are found without reading every list."""
    every_match = keywords.match(tx, terms(question))()
    found = every_match.scores_of(best_by_keyword(tx, question))
    return share_as_good(found, every_match.scores_of(every_match.best(10)), 1e-9)


@contextmanager
def without_shortcuts(nearest_versions: Sequence[int]) -> Iterator[None]:
    """Have searches read every list, and take these versions in place of the graph's."""
    source = Clause("select unnest(%(nearest)b::bigint[]) as version_id", {"nearest": Bigints(nearest_versions)})
    with (
        patch.multiple(keyword_search, LONGEST_READ=None, LONGEST_SCORED=math.inf),
        patch.object(VectorSearch, "sources", lambda _: {"semantic": source}),
    ):
        yield


def report_sizes(owner: Connection) -> None:
    """Print the bytes that an item takes, over the whole database."""
    tx = Transaction(owner, 0)
    items = tx.value("select count(*) from observations")
    print(f"{items:,} items, with {tx.value('select count(*) from embeddings') / items:.2f} vectors each")
    sizes = tx.all(_SIZES)
    for table in sizes[:8]:
        print(f"  {table.name}: {table.rows / items:,.0f} bytes an item, and {table.indexes / items:,.0f} in indexes")
    print(f"  All: {sum(table.rows + table.indexes for table in sizes) / items:,.0f} bytes an item")


def main() -> None:
    """Print the recall of each step and of the whole search, and the sizes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, help="files of events, whose titles are asked")
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--workspace", required=True)
    arguments = parser.parse_args()
    questions = corpus.questions(corpus.read(arguments.histories), _QUESTIONS)
    with deployment(arguments.home, embedder_for(Settings())) as services, as_owner(arguments.home) as owner:
        caller, _ = workspace(services, arguments.workspace)
        tx = services.db.statements(caller.workspace_id)
        space = vectors.spaces(tx)[0]
        embedded = np.stack([services.embedder.embed_question(each) for each in questions])
        versions, similarities = nearest_of_all(owner, space, embedded)

        def results(question: str) -> set[object]:
            request = SearchRequest(plan=Plan(operation="search", text=question))
            return {result.id for result in search(services, caller, request).results}

        recalls: dict[str, list[float]] = {"by meaning": [], "by keyword": [], "of the whole search": []}
        for question, vector, nearest, how_near in zip(questions, embedded, versions, similarities, strict=True):
            recalls["by meaning"].append(vector_recall(tx, QueryVector(space, vector), nearest, how_near))
            recalls["by keyword"].append(keyword_recall(tx, question))
            with without_shortcuts(nearest):
                wanted = results(question)
            recalls["of the whole search"].append(len(wanted & results(question)) / len(wanted) if wanted else 1)
        for name, each in recalls.items():
            print(f"Recall@10 {name}: {statistics.fmean(each):.3f}")
        report_sizes(owner)


if __name__ == "__main__":
    main()
