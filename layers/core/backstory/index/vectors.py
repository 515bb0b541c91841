"""Embeddings, in the space of the model that made them. All have length 1, so an inner product is a cosine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from pgvector import HalfVector

from backstory.db import Later, Transaction, as_json, compose, locks
from backstory.domain.errors import Unavailable
from backstory.domain.ids import id_for
from backstory.models import Vectors

EXACT_SCAN_ITEMS = 2000  # up to here, comparing every vector is as fast as a graph and misses nothing
NO_SPACE = 0  # an id that no space has
_SPACES = (
    "select id, model, width, indexed, floor, spec, serving, building from spaces where workspace_id = %(workspace)s"
)


@dataclass(frozen=True)
class Space:
    """One model's vectors of a workspace. Vectors of different spaces cannot be compared."""

    id: int
    model: str
    width: int
    indexed: bool  # whether it has its graph
    floor: float  # the similarity of unrelated texts
    spec: dict[str, Any]  # how to reach its embedder
    serving: bool  # searches use it
    building: bool  # a reindex is filling it

    def closeness(self, similarity: float) -> float:
        """Rescale a similarity to 0 for unrelated texts and 1 for the same, whatever the model.

        Every threshold is set on this scale.
        """
        return (similarity - self.floor) / (1 - self.floor)

    def similarity_at(self, closeness: float) -> float:
        """Return the similarity that has this closeness."""
        return self.floor + closeness * (1 - self.floor)

    def require(self, model: str, width: int | None = None) -> None:
        """Raise `Unavailable` unless vectors of this model, and of this width if it is given, belong here."""
        if model != self.model or width not in (None, self.width):
            now = f"{model} ({width} wide)" if width else model
            raise Unavailable(
                f"The stored vectors come from {self.model} ({self.width} wide), but the embedder is now {now}. "
                "Set it back, or run `backstory reindex`."
            )


@dataclass(frozen=True)
class VectorPassage:
    """A piece of a version's text that gets one vector."""

    observation_id: UUID
    version_id: int
    view: str  # title, content or summary
    part: int  # its number within the view
    text: str
    section: int = 0

    @property
    def digest(self) -> UUID:
        return id_for(self.text)


class VersionText(NamedTuple):
    """What is embedded of a version."""

    id: int
    observation_id: UUID
    kind: str
    title: str
    body: str


class _StoredVector(NamedTuple):
    digest: UUID
    embedding: HalfVector


def serving_space(tx: Transaction) -> Space | None:
    """Return the space that searches use, or None if nothing has been embedded yet."""
    return serving_space_later(tx)()


def serving_space_later(tx: Transaction) -> Later[Space | None]:
    """Queue `serving_space` inside `Transaction.together`."""
    rows = tx.rows_later(Space, compose("{spaces} and serving", spaces=_SPACES))
    return lambda: next(iter(rows()), None)


def serving_space_id(tx: Transaction) -> int:
    """Return the id of the space that searches use, or `NO_SPACE`.

    A statement on `embeddings` must be given it as a value. With a subquery in its place, Postgres would plan for,
    and lock, every workspace's partition.
    """
    space = serving_space(tx)
    return space.id if space else NO_SPACE


def spaces(tx: Transaction) -> list[Space]:
    """Return the workspace's spaces: the serving one first, and then the newest."""
    return tx.rows(Space, compose("{spaces} order by serving desc, id desc", spaces=_SPACES))


def create_space(tx: Transaction, spec: Mapping[str, Any], width: int, *, serving: bool) -> Space:
    """Create a space and return it. If a rival created a serving space first, return that one."""
    statement = "select create_space(%(model)s, %(width)s, %(spec)s, %(serving)s)"
    tx.run(statement, model=spec["model"], width=width, spec=as_json(spec), serving=serving)
    if serving:
        return next(space for space in spaces(tx) if space.serving)
    return next(space for space in spaces(tx) if space.model == spec["model"] and space.width == width)


def versions_without_vectors(
    tx: Transaction, space: Space | None, observation_ids: Sequence[UUID]
) -> list[VersionText]:
    """Return the versions of these items, current or not, that have yet to be embedded in the space."""
    return tx.rows(
        VersionText,
        """
        select id, observation_id, kind, title, body from versions v
        where workspace_id = %(workspace)s and observation_id = any(%(ids)s) and (
            select true from embeddings
            where space_id = %(space)s and observation_id = v.observation_id and version_id = v.id
                and view <> 'summary'  -- which another step adds, perhaps first
            limit 1
        ) is null
        """,
        space=space.id if space else NO_SPACE,
        ids=observation_ids,
    )


def known(tx: Transaction, space: Space, passages: Sequence[VectorPassage]) -> dict[UUID, Vectors]:
    """Return the vectors that are stored for any version of the passages' items, by the digest of their text."""
    statement = "select digest, embedding from embeddings where space_id = %(space)s and observation_id = any(%(ids)s)"
    rows = tx.rows(_StoredVector, statement, space=space.id, ids=list({each.observation_id for each in passages}))
    return {row.digest: as_array(row.embedding) for row in rows}


def as_array(stored: HalfVector) -> Vectors:
    """Widen a stored vector to 32-bit floats."""
    return np.asarray(stored.to_numpy(), np.float32)


def add(tx: Transaction, space: Space, passages: Sequence[VectorPassage], vectors: Iterable[Vectors]) -> None:
    """Store each passage's vector, unless it has one or its version has been forgotten meanwhile."""
    tx.run(
        """
        insert into embeddings
            (workspace_id, space_id, is_current, observation_id, version_id, view, part, section, digest, embedding)
        select %(workspace)s, %(space)s, true, * from unnest(
            %(observations)s::uuid[], %(versions)s::bigint[], %(views)s::text[], %(parts)s::smallint[],
            %(sections)s::smallint[], %(digests)s::uuid[], %(vectors)b::halfvec[]
        ) as passage (observation_id, version_id)
        where version_id in (select id from versions where id = any(%(versions)s) for key share)  -- unless forgotten
        on conflict do nothing
        """,
        space=space.id,
        observations=[each.observation_id for each in passages],
        versions=[each.version_id for each in passages],
        views=[each.view for each in passages],
        parts=[each.part for each in passages],
        sections=[each.section for each in passages],
        digests=[each.digest for each in passages],
        vectors=[HalfVector(vector) for vector in vectors],
    )


def lock(tx: Transaction) -> None:
    """Keep others from changing which vectors are current, until the transaction ends."""
    locks.take(tx, locks.Lock.VECTOR_FLAGS)


def mark_current(tx: Transaction, space: Space, observation_ids: Sequence[UUID]) -> None:
    """Flag which of the items' vectors are of their current versions, since the graph holds only those.

    The lock stops a slow step from undoing a later one.
    """
    lock(tx)
    tx.run(
        """
        update embeddings e set is_current = not is_current
        where workspace_id = %(workspace)s and space_id = %(space)s and observation_id = any(%(ids)s)
            and is_current <> (version_id = (
                select version_id from observations where workspace_id = %(workspace)s and id = e.observation_id
            ))
        """,
        space=space.id,
        ids=observation_ids,
    )


def build_index(tx: Transaction, space: Space | None, when_above: int) -> None:
    """Build the space's graph, if it has none and holds more than `when_above` vectors.

    Building the graph at once is several times faster than growing it, so a space starts without one.
    """
    if space is None or space.indexed:
        return
    has_many = "select true from embeddings where space_id = %(space)s offset %(many)s limit 1"
    if tx.value(has_many, space=space.id, many=when_above):
        tx.run("select index_space(%(space)s)", space=space.id)


# Each of these finds the versions with the `count` nearest vectors. `candidates.VectorSearch` chooses among them.
# `is not null` reads to the planner as keeping most rows. Otherwise it expects too few to fill the limit, and scans.
NEAREST_BY_GRAPH = """
    select e.version_id from embeddings e
    where e.workspace_id = %(workspace)s and e.space_id = {space} and e.is_current and (
        select true from observations o where o.id = e.observation_id and {selected} and {version} = e.version_id
    ) is not null
    order by e.embedding::halfvec({width}) <#> %(question)b
    limit {count}
"""
NEAREST_SUPERSEDED = """
    select e.version_id from embeddings e
    where e.workspace_id = %(workspace)s and e.space_id = {space} and not e.is_current
        and e.version_id = (select {version} from observations o where o.id = e.observation_id and {selected})
    order by e.embedding <#> %(question)b
    limit {count}
"""
NEAREST_EXACTLY = """
    select e.version_id
    from observations o join embeddings e on e.observation_id = o.id and e.version_id = {version}
    where {selected} and e.workspace_id = %(workspace)s and e.space_id = {space}
    order by e.embedding <#> %(question)b
    limit {count}
"""
