"""Comparing many new reports with all the others in memory, which costs far less than a search for each."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np
from pgvector import HalfVector

from backstory.db import Transaction
from backstory.index import vectors
from backstory.index.vectors import Space
from backstory.models import Vectors
from backstory.notes import similarity
from backstory.store.selection import Selection

_MOST_VECTORS = 20_000  # 80 MB at 1,024 dimensions
_VECTORS_PER_REPORT = 3  # about: a title, and a window or two
_READ_IN_ONE_SEARCH = 300  # vectors, in the time that the database takes for one report
_OF_REPORTS = """
    select o.id as item_id, e.view = 'title' as is_title, e.embedding from observations o, lateral (
        select view, embedding from embeddings
        where space_id = %(space)s and observation_id = o.id and version_id = o.version_id offset 0
    ) e
    where {selected} limit %(most)s
"""


class _Row(NamedTuple):
    item_id: UUID
    is_title: bool
    embedding: HalfVector


class ReportVectors:
    """Every vector of a workspace's current reports."""

    def __init__(self, space: Space, rows: Sequence[_Row]) -> None:
        self._space = space
        self._rows = rows
        self._matrix = np.stack([vectors.as_array(row.embedding) for row in rows])
        self._places: dict[tuple[UUID, bool], list[int]] = {}
        for place, row in enumerate(rows):
            self._places.setdefault((row.item_id, row.is_title), []).append(place)

    def like(self, queries: Vectors) -> list[dict[UUID, float]]:
        """Return, for each of the query vectors, what `similarity.reports_like` would."""
        return [self._likely(similarities) for similarities in queries @ self._matrix.T]

    def _likely(self, similarities: Vectors) -> dict[UUID, float]:
        """Return the likely duplicates among the owners of the nearest vectors."""
        count = min(similarity.NEAREST_VECTORS, len(similarities))
        nearest = np.argpartition(-similarities, count - 1)[:count]
        by_view = {}
        for item_id in sorted({self._rows[place].item_id for place in nearest}):
            views = (self._places.get((item_id, is_title)) for is_title in (True, False))
            by_view[item_id] = [float(similarities[places].max()) for places in views if places]
        return similarity.likely_duplicates(self._space, by_view)


def load_if_cheaper(tx: Transaction, space: Space, *, reports: int, searches: int) -> ReportVectors | None:
    """Return the vectors of all the `reports`, or None if they are too many, or so many `searches` would cost less."""
    most = min(_MOST_VECTORS, searches * _READ_IN_ONE_SEARCH)
    if reports * _VECTORS_PER_REPORT > most:
        return None
    selection = Selection(None, kinds=similarity.REPORTS)
    rows = selection.rows(tx, _Row, _OF_REPORTS, space=space.id, most=most + 1)
    return ReportVectors(space, rows) if 0 < len(rows) <= most else None
