"""Turning what the indexes find into items that the reader may see, each with its similarity to the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pgvector import HalfVector

from backstory.db import Later, Transaction, compose, handoff
from backstory.db.arrays import Bigints
from backstory.index import vectors
from backstory.index.vectors import Space
from backstory.models import Vectors
from backstory.store.selection import Clause, Selection

_GIVEN_VERSIONS = "select unnest(%(versions)b::bigint[]) as version_id"
_OF_SOURCE = "select version_id, '{name}' as source from ({query}) found"

# The old wording of a decision or of a corrected item still leads to it. Any other edit simply replaces the text.
# `<#>` is the negative of the inner product.
_ADMITTED = """
    select wanted.version_id, o.id, o.thread_id, o.occurred_at, near.title_similarity, near.content_similarity,
        wanted.times_found, wanted.version_id <> {version} as is_old_wording, o.kind = 'message' as is_chat,
        wanted.sources
    from (
        select version_id, count(*) filter (where source = 'semantic') as times_found, array_agg(source) as sources
        from ({sources}) found group by 1
    ) wanted
    cross join lateral (select observation_id from versions where id = wanted.version_id limit 1) v
    cross join lateral (
        select * from observations o where o.id = v.observation_id and {selected} and (
            {version} = wanted.version_id
            or %(as_of)s::timestamptz is null and (o.kind = 'decision' or o.details ? 'revised')
        )
        limit 1
    ) o
    cross join lateral (
        select -min(embedding <#> %(question)b::halfvec) filter (where view = 'title') as title_similarity,
            -min(embedding <#> %(question)b::halfvec) filter (where view <> 'title') as content_similarity
        from embeddings e where e.space_id = {space} and e.observation_id = o.id and e.version_id = wanted.version_id
    ) near
"""


@dataclass(frozen=True)
class QueryVector:
    """A question's embedding, and the space that it is compared in."""

    space: Space
    vector: Vectors


class Candidate(NamedTuple):
    """A version that an index found, of an item that the reader may see."""

    version_id: int
    id: UUID
    thread_id: UUID
    occurred_at: datetime
    title_similarity: float | None
    content_similarity: float | None  # of its nearest window
    times_found: int  # how many of its vectors are among the nearest
    is_old_wording: bool
    is_chat: bool = False
    sources: Sequence[str] = ()  # the names of those that found it

    @property
    def similarity(self) -> float | None:
        """Return the greater of its similarities, or None if it has no vector yet."""
        if self.title_similarity is None:
            return self.content_similarity
        if self.content_similarity is None:
            return self.title_similarity
        return max(self.content_similarity, self.title_similarity)


def among(
    tx: Transaction, selection: Selection, versions: Sequence[int], query_vector: QueryVector | None
) -> Later[list[Candidate]]:
    """Return the candidates among these versions, such as the best keyword matches."""
    return found_by(tx, selection, {"keyword": given(versions)}, query_vector)


def nearest(
    tx: Transaction, selection: Selection, selected_items: int, query_vector: QueryVector, count: int
) -> Later[list[Candidate]]:
    """Return the candidates that own the `count` vectors nearest to the question.

    `selected_items` is how many items the selection holds.
    """
    search = VectorSearch(selection, selected_items, query_vector, count)
    read = found_by(tx, selection, search.sources(), query_vector)
    return lambda: search.completed(tx, read())


def given(versions: Sequence[int]) -> Clause:
    """Return the source that finds just these versions."""
    return Clause(_GIVEN_VERSIONS, {"versions": Bigints(versions)})


@dataclass(frozen=True)
class VectorSearch:
    """The search for the `count` nearest vectors. A few items are compared one by one, and many through the graph."""

    selection: Selection
    selected_items: int
    query_vector: QueryVector
    count: int

    @property
    def uses_graph(self) -> bool:
        """Say whether the space has a graph, and enough is selected to use it."""
        return self.query_vector.space.indexed and self.selected_items > vectors.EXACT_SCAN_ITEMS

    def sources(self) -> dict[str, Clause]:
        """Return the sources to give to `found_by`, whose candidates then go to `completed`."""
        if not self.uses_graph:
            return {"semantic": self._source(vectors.NEAREST_EXACTLY)}
        sources = {"semantic": self._source(vectors.NEAREST_BY_GRAPH)}
        if self.selection.as_of:  # the graph holds only current versions
            sources["superseded"] = self._source(vectors.NEAREST_SUPERSEDED)
        return sources

    def completed(self, tx: Transaction, found: list[Candidate]) -> list[Candidate]:
        """Return the candidates, with those of a scan of every vector if a filter outlasted the search of the graph."""
        if not self.uses_graph or sum(each.times_found for each in found) >= self.count:
            return found
        scan = {"semantic": self._source(vectors.NEAREST_EXACTLY)}
        scanned = found_by(tx, self.selection, scan, self.query_vector)()
        by_others = [each for each in found if not {"semantic", "superseded"}.issuperset(each.sources)]
        return list({each.version_id: each for each in (*scanned, *by_others)}.values())

    def _source(self, query: str) -> Clause:
        # Written out, so that a plan that is kept knows the graph's width and how few rows are wanted.
        return Clause(compose(query, width=str(self.query_vector.space.width), count=str(self.count)), {})


def found_by(
    tx: Transaction,
    selection: Selection,
    sources: Mapping[str, Clause],
    query_vector: QueryVector | None,
    handing_on: Clause | None = None,
) -> Later[list[Candidate]]:
    """Run queries for `version_id`s in one statement, and keep those that are the selected text of a selected item.

    `handing_on` is run over the candidates, as `handoff.followed_by` describes.
    """
    queries = [compose(_OF_SOURCE, name=name, query=source.text) for name, source in sources.items()]
    statement = compose(_ADMITTED, sources=" union all ".join(queries))
    parameters = {name: value for source in sources.values() for name, value in source.values.items()}
    if handing_on:
        statement = handoff.followed_by(statement, handing_on.text)
        parameters |= handing_on.values
    space = query_vector.space.id if query_vector else vectors.NO_SPACE
    return selection.rows_later(
        tx,
        Candidate,
        compose(statement, space=str(space)),  # written out, or a plan that is kept would cover every partition
        space=space,
        question=HalfVector(query_vector.vector) if query_vector else None,
        **parameters,
    )


def admit(
    tx: Transaction, selection: Selection, source: str, query_vector: QueryVector | None, **parameters: object
) -> Later[list[Candidate]]:
    """Return the candidates that one query for `version_id`s finds."""
    return found_by(tx, selection, {"semantic": Clause(source, parameters)}, query_vector)


def selected_versions(tx: Transaction, selection: Selection) -> list[int]:
    """Return the id of the selected text of every selected item."""
    # One array is read much more quickly than a row for each.
    [versions] = selection.column(tx, "select array_agg({version}) from observations o where {selected}")
    return versions or []
