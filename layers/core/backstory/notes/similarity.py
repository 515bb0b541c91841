"""Finding the notes and reports that are like a text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from uuid import UUID

import numpy as np

from backstory.db import Transaction
from backstory.graph import supersession
from backstory.index import candidates, keywords, vectors
from backstory.index.bm25 import Matches
from backstory.index.candidates import QueryVector
from backstory.index.embedders import embedder_of
from backstory.index.vectors import Space
from backstory.models.embedder import unit_vectors
from backstory.notes import claims
from backstory.services import Services
from backstory.store import counts, items
from backstory.store.items import Item
from backstory.store.selection import Selection
from backstory.text.tokenize import terms

NOTES = ("note", "decision")
REPORTS = ("issue", "error", "incident")
LIKELY_FROM = 0.7  # closeness
NEAREST_VECTORS = 12  # whose reports are compared in full
_COMPARED = 12
_OUTDATED_COMPARED = 50
_MOST_TIED = 48
_PAGE = 50
_MOST_READ = 2000  # characters of a text whose words are looked for


@dataclass(frozen=True)
class _VersionRow:
    version_id: int
    item_id: UUID


def best_by_keyword(tx: Transaction, selection: Selection, text: str, most: int) -> list[Item]:
    """Return the selected items that best match a text's words."""
    matches, id_of_version = _match(tx, selection, text)
    return list(items.load(tx, selection, (id_of_version[version] for version in matches.best(most))).values())


def _match(tx: Transaction, selection: Selection, text: str) -> tuple[Matches, dict[int, UUID]]:
    """Return the selected versions that share words with a text, and the item of each."""
    matches = keywords.match(tx, terms(text[:_MOST_READ]))()
    statement = "select {version} as version_id, o.id as item_id from observations o where {selected}"
    id_of_version = {row.version_id: row.item_id for row in selection.rows(tx, _VersionRow, statement)}
    return matches.among(list(id_of_version)), id_of_version


def notes_near(tx: Transaction, selection: Selection, text: str) -> tuple[list[Item], list[Item]]:
    """Return the current notes that best match a text's words, and the outdated ones that match as well.

    Both lists are oldest first. They are counted apart, so that a long history cannot crowd out today's note.
    """
    current: list[UUID] = []
    outdated: list[UUID] = []
    last_score = 0.0
    for id_, score, is_outdated in _best_notes_first(tx, selection, text):
        has_enough = len(current) >= _COMPARED and score < last_score  # ties stay, so that ids do not decide
        if has_enough or len(current) == _MOST_TIED:
            break
        if is_outdated:
            outdated.append(id_)
        else:
            current.append(id_)
            last_score = score
    return _oldest_first(tx, selection, current), _oldest_first(tx, selection, outdated[:_OUTDATED_COMPARED])


def _best_notes_first(tx: Transaction, selection: Selection, text: str) -> Iterator[tuple[UUID, float, bool]]:
    """Yield each matching note's id and score, and whether it is outdated. That is looked up a page at a time."""
    matches, id_of_version = _match(tx, replace(selection, kinds=NOTES), text)
    ranked = sorted(zip(matches.scores.tolist(), matches.versions.tolist(), strict=True), reverse=True)
    for start in range(0, len(ranked), _PAGE):
        scores = {id_of_version[version]: score for score, version in ranked[start : start + _PAGE]}
        state = supersession.of_items(tx, selection, scores)
        for id_, score in scores.items():
            yield id_, score, id_ in state.outdated


def _oldest_first(tx: Transaction, selection: Selection, ids: list[UUID]) -> list[Item]:
    if not ids:
        return []
    return sorted(items.load(tx, selection, ids).values(), key=lambda item: (item.occurred_at, item.id))


def notes_like(tx: Transaction, selection: Selection, text: str) -> Iterator[tuple[Item, Literal["same", "conflict"]]]:
    """Yield the current notes that repeat or contradict a text. It needs no model.

    Oldest first, so that the first of the same is the canonical one.
    """
    current, _ = notes_near(tx, selection, text)
    for item in current:
        if verdict := claims.compare(text, said_by(item)):
            yield item, verdict


def said_by(item: Item) -> str:
    """Return the text of a note that is compared with others."""
    return item.body or item.title


def reports_like(tx: Transaction, selection: Selection, reports: int, query_vector: QueryVector) -> dict[UUID, float]:
    """Return likely duplicates with their closeness, the closest first. `reports` is about how many there are."""
    by_view = {}
    for each in candidates.nearest(tx, replace(selection, kinds=REPORTS), reports, query_vector, NEAREST_VECTORS)():
        by_view[each.id] = [view for view in (each.title_similarity, each.content_similarity) if view is not None]
    return likely_duplicates(query_vector.space, by_view)


def likely_duplicates(space: Space, by_view: Mapping[UUID, Sequence[float]]) -> dict[UUID, float]:
    """Return the closeness of the reports whose title and content are, on average, similar enough. Closest first."""
    found = {id_: space.closeness(sum(views) / len(views)) for id_, views in by_view.items()}
    closest_first = sorted(found, key=lambda id_: -found[id_])
    return {id_: found[id_] for id_ in closest_first if found[id_] >= LIKELY_FROM}


def reports_like_text(services: Services, tx: Transaction, selection: Selection, text: str) -> dict[UUID, float]:
    """Return the likely duplicates of a report that is not stored, as `reports_like` does.

    As a stored report is embedded by its title and by its content, so this one is by its first line and as a whole.
    """
    space = vectors.serving_space(tx)
    if space is None:
        return {}
    embedder = embedder_of(services, space.spec)
    first_line = text.partition("\n")[0]
    views = [embedder.embed_question(each[: embedder.window_bytes]) for each in {first_line, text}]
    space.require(embedder.model, len(views[0]))
    mean = unit_vectors([np.sum(views, axis=0)], 1)[0]
    reports = counts.count(tx, replace(selection, kinds=REPORTS))()
    return reports_like(tx, selection, reports, QueryVector(space, mean))
