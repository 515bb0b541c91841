"""Comparing what is new with what is known, once it is embedded. Nothing is merged here; it is linked and suggested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from pgvector import HalfVector

from backstory.db import Transaction
from backstory.domain import statuses
from backstory.domain.kinds import KNOWLEDGE
from backstory.graph import links, suggestions
from backstory.graph.suggestions import Suggestion
from backstory.index import vectors
from backstory.index.candidates import QueryVector
from backstory.notes import project_links, report_vectors, settings, similarity, statements
from backstory.notes.similarity import NOTES, REPORTS
from backstory.store import counts, items
from backstory.store.items import Item
from backstory.store.selection import Selection
from backstory.work import pending
from backstory.work.pending import PendingWork, WorkKind

LINK_OF = {"duplicate": "resembles", "conflict": "conflicts"}  # that stands while a suggestion awaits its verdict
_EVERYTHING = Selection(None)
_DOCUMENTS = Selection(None, kinds=["document"])
_DOCUMENTS_COMPARED = 20
_AT_ONCE = 200
_DUPLICATES_SUGGESTED = 2  # for each report
_CONFLICT_CONFIDENCE = 0.8
_OUTDATED_RIVALS = 6  # for each note: all pairs of a value that changes daily would be too many


@dataclass(frozen=True)
class _MeanVector:
    item_id: UUID
    vector: HalfVector


def enqueue(tx: Transaction, ids: Sequence[UUID]) -> None:
    """Queue the knowledge and the reports among these items, to be compared with what is known."""
    statement = """
        select id from observations where workspace_id = %(workspace)s and id = any(%(ids)s) and kind = any(%(kinds)s)
    """
    comparable = tx.column(statement, ids=list(ids), kinds=[*KNOWLEDGE, *REPORTS])
    pending.add(tx, WorkKind.COMPARISON, [PendingWork(id_) for id_ in comparable])


def next_few(tx: Transaction) -> bool:
    """Compare the next few items that are waiting, and return False if none was."""
    ids = [entry.subject for entry in pending.take(tx, WorkKind.COMPARISON, _AT_ONCE)]
    if not ids:
        return False
    new = list(items.load(tx, _EVERYTHING, ids).values())
    suggest(tx, list(_likely_duplicates(tx, [each for each in new if each.kind in REPORTS])))
    for note in new:
        flag_conflicts(tx, note)
    project_links.suggest(tx, [each for each in new if each.kind in KNOWLEDGE])
    return True


def suggest(tx: Transaction, found: Sequence[Suggestion]) -> None:
    """Store suggestions, with the link that stands for each until its verdict.

    One that was made before, and perhaps rejected, is not made again.
    """
    new_ids = suggestions.add(tx, found)
    linked = [each for each in found if each.id in new_ids and each.type in LINK_OF]
    links.add(tx, [(each.one, LINK_OF[each.type], each.other) for each in linked])


def flag_conflicts(tx: Transaction, note: Item) -> None:
    """Record which notes this one disagrees with, and clear the conflicts that a revision has ended.

    A disagreement with an outdated note is recorded too. Nobody is shown it (see `supersession`) unless that note
    becomes current again, which can happen with no write to either: its successor may be edited or forgotten.
    """
    if note.kind not in (*NOTES, "document"):
        return
    linked = links.of_items(tx, _EVERYTHING, [note.id], ["conflicts", "supersedes", "superseded_by"])()
    known_rivals = [link.other for link in linked if link.type == "conflicts"]
    for other in items.load(tx, _EVERYTHING, known_rivals).values():
        if not disagreement(note, other):
            links.remove(tx, note.id, "conflicts", other.id)
            suggestions.withdraw(tx, suggestions.id_of("conflict", note.id, other.id))

    rivals = _rival_documents(tx, note) if note.kind == "document" else _rival_notes(tx, note)

    # An accepted conflict stays settled only while one of the two supersedes the other.
    settled = {link.other for link in linked if link.type != "conflicts"}
    unsettled = [suggestions.id_of("conflict", note.id, other) for other in rivals if other not in settled]
    suggestions.forget_acceptance(tx, unsettled)
    reason = "They say different things of one subject."
    suggest(tx, [Suggestion("conflict", note.id, other, _CONFLICT_CONFIDENCE, reason) for other in rivals])


def _rival_notes(tx: Transaction, note: Item) -> list[UUID]:
    """Return the notes and records that disagree with this one."""
    # By what it decides, since all the records of one template have most of their other words in common.
    current, outdated = similarity.notes_near(tx, _EVERYTHING, " ".join(_statements_of(note).sentences))
    rivals = [each.id for each in current if disagreement(note, each)]
    return rivals + [each.id for each in outdated if disagreement(note, each)][-_OUTDATED_RIVALS:]


def _rival_documents(tx: Transaction, document: Item) -> list[UUID]:
    """Return the plain documents that give another value to a setting that this one states."""
    stated = settings.stated_in(document.title, document.body)
    if not stated:
        return []
    near = similarity.best_by_keyword(tx, _DOCUMENTS, " ".join(stated.values()), _DOCUMENTS_COMPARED)
    return [each.id for each in near if disagreement(document, each)]


def disagreement(one: Item, other: Item) -> tuple[str, str] | None:
    """Return the statements in which two notes give one subject different values. Two projects may each have theirs."""
    if one.id == other.id or (one.project and other.project and one.project != other.project):
        return None
    if one.status in statuses.CANCELED or other.status in statuses.CANCELED:  # a rejected record claims nothing
        return None
    if "document" in (one.kind, other.kind):
        if one.title == other.title:  # editions of one page, such as those for two releases
            return None
        return settings.contradiction(*(settings.stated_in(each.title, each.body) for each in (one, other)))
    return statements.contradiction(_statements_of(one), _statements_of(other))


def _statements_of(note: Item) -> statements.Statements:
    return statements.of_item(note.title, note.body, is_file=note.source == "docs")


def _likely_duplicates(tx: Transaction, reports: Sequence[Item]) -> Iterator[Suggestion]:
    """Yield a suggestion for the reports that are closest in meaning to each of these."""
    if not reports:
        return
    space = vectors.serving_space(tx)
    if space is None:
        return
    report_count = counts.count(tx, Selection(None, kinds=REPORTS))()
    statement = """
        select observation_id as item_id, l2_normalize(avg(embedding)) as vector from embeddings
        where space_id = %(space)s and observation_id = any(%(ids)s) and is_current and part = 0 group by 1
    """
    embedded = tx.rows(_MeanVector, statement, space=space.id, ids=[each.id for each in reports])
    if not embedded:
        return
    queries = np.stack([vectors.as_array(report.vector) for report in embedded])
    if in_memory := report_vectors.load_if_cheaper(tx, space, reports=report_count, searches=len(embedded)):
        found = in_memory.like(queries)
    else:
        found = [similarity.reports_like(tx, _EVERYTHING, report_count, QueryVector(space, each)) for each in queries]
    for report, closeness in zip(embedded, found, strict=True):
        others = [id_ for id_ in closeness if id_ != report.item_id]
        for other in others[:_DUPLICATES_SUGGESTED]:
            confidence = round(min(closeness[other], 1), 2)
            yield Suggestion("duplicate", report.item_id, other, confidence, "They describe much the same.")
