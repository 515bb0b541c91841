"""A topic's summary, from what everyone may see: extracted, and put in a chat model's words where there is one."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from pydantic import BaseModel, Field

from backstory.assistant import Assistant, ModelFailed, Passage
from backstory.db import Transaction, as_json
from backstory.domain import statuses
from backstory.ports import next_multiple
from backstory.services import Services
from backstory.store import items
from backstory.store.item_summary import ActorName, ItemSummary, summarize, titled
from backstory.store.items import Item
from backstory.store.selection import UNRESTRICTED
from backstory.text.phrases import cite, counted, listed
from backstory.topics import catalogue
from backstory.work.each_workspace import Due

DAILY = timedelta(days=1)
_THREADS_READ = 40
_ITEMS_READ = 200
_THREADS_CITED = 8
_DECISIONS_CITED = 3
_THREADS_IN_THEME = 3
_MOST_NAMED = 6  # contributors, and entities
_WORTH_A_CALL = 3  # threads
_MOST_READ_BY_MODEL = 1000  # characters of each body
_INSTRUCTION = "In three sentences, say what this work is about, what was decided, and where it stands."

logger = logging.getLogger(__name__)


class Summary(BaseModel):
    theme: str = Field(description="Each [n] cites the nth of `citations`.")
    decisions: list[str]
    contributors: list[str]
    people: list[ActorName] = Field(default=[], description="The contributors, with their ids.")
    entities: list[str]
    status: str
    citations: list[ItemSummary]
    written_by: str
    at: datetime


@dataclass(frozen=True)
class _MentionRow:
    id: UUID  # of the item
    category: str
    name: str
    value: str | None


def schedule(services: Services) -> None:
    """Set the timer for the next daily round of summaries."""
    services.timers.set("summaries", next_multiple(services.clock(), DAILY))


def due_workspaces(tx: Transaction) -> list[Due]:
    """Return the workspaces in which a topic has changed since its summary."""
    return [Due(id_) for id_ in tx.column("select workspaces_with_changed_topics()")]


def summarize_next(services: Services, workspace_id: int, assistant: Assistant | None) -> bool:
    """Summarize one topic that has changed, and return False if there is none.

    One that has had its summary today waits for tomorrow.
    """
    tx = services.db.statements(workspace_id)
    now = services.clock()
    topic_id = tx.value(_TAKE, now=now, today=next_multiple(now, DAILY) - DAILY)
    if topic_id is None:
        if tx.value("select true from topics where workspace_id = %(workspace)s and changed limit 1"):
            schedule(services)
        return False
    summary, inputs = _write(tx, topic_id, now, assistant)
    statement = """
        update topics set summary = %(summary)s, summary_inputs = %(inputs)s
        where workspace_id = %(workspace)s and id = %(id)s and all_unrestricted(workspace_id, %(inputs)s)
    """
    tx.run(statement, id=topic_id, summary=as_json(summary.model_dump(mode="json")), inputs=inputs)
    return True


def of(tx: Transaction, topic_id: UUID, now: datetime) -> Summary:
    """Return the stored summary; or, while that is missing or rests on something now restricted, an extracted one."""
    statement = """
        select summary from topics
        where workspace_id = %(workspace)s and id = %(id)s and all_unrestricted(workspace_id, summary_inputs)
    """
    if stored := tx.value(statement, id=topic_id):
        if "people" not in stored:  # an earlier release kept only their names
            stored["people"] = _contributors(_members(tx, topic_id))
        return Summary(**stored)
    extracted, _ = _write(tx, topic_id, now, None)
    return extracted


def _write(tx: Transaction, topic_id: UUID, now: datetime, assistant: Assistant | None) -> tuple[Summary, list[UUID]]:
    """Make a topic's summary, and return it with the items that it rests on."""
    members = _members(tx, topic_id)
    member_ids = [item.id for item in members]
    mentions = UNRESTRICTED.rows(tx, _MentionRow, _MENTIONS, ids=member_ids)
    decisions = {row.id: row.value or row.name for row in mentions if row.category == "decision"}
    openings = [item for item in members if item.id == item.thread_id]
    deciding = [item for item in members if item.id in decisions]
    cited_by_id = {item.id: item for item in (*openings[:_THREADS_CITED], *deciding[:_DECISIONS_CITED])}
    cited = list(cited_by_id.values())

    citations = [summarize(item) for item in cited]
    people = _contributors(members)
    summary = Summary(
        theme=_extracted_theme(citations),
        decisions=[cite(f"“{decisions[item.id]}”", n) for n, item in enumerate(cited, 1) if item.id in decisions],
        contributors=[each.name for each in people],
        people=people,
        entities=_commonest(Counter(row.name for row in mentions if row.category != "decision")),
        status=_status(openings),
        citations=citations,
        written_by="rules",
        at=now,
    )
    if assistant and len(openings) >= _WORTH_A_CALL:
        try:
            summary.theme = assistant.summarize(_INSTRUCTION, [_passage(item) for item in cited])
            summary.written_by = "model"
        except ModelFailed as failure:
            logger.warning("A topic's summary is extracted instead: %s", failure)
    return summary, member_ids


def _members(tx: Transaction, topic_id: UUID) -> list[Item]:
    """Return the unrestricted items of a topic's latest threads, the most significant first."""
    threads = catalogue.threads_of(tx, UNRESTRICTED, topic_id, _THREADS_READ)
    loaded = items.load(tx, UNRESTRICTED, items.in_threads(tx, UNRESTRICTED, threads, _ITEMS_READ))
    return sorted(loaded.values(), key=lambda item: (-(item.significance or 0), item.id))


def _contributors(members: Sequence[Item]) -> list[ActorName]:
    """Return the people who wrote the most of these items. Namesakes are counted apart."""
    counts = Counter((item.author_id, item.author) for item in members if item.author and not item.by_bot)
    return [ActorName(id=id_, name=name) for (id_, name), _ in counts.most_common(_MOST_NAMED) if id_]


def _extracted_theme(citations: Sequence[ItemSummary]) -> str:
    sentences = [cite(titled(each), n) for n, each in enumerate(citations[:_THREADS_IN_THEME], 1)]
    return f"Chiefly {listed(sentence[:-1] for sentence in sentences)}."  # each without its full stop


def _status(openings: Sequence[Item]) -> str:
    still_open = [item for item in openings if item.status and item.status not in statuses.ENDED]
    return f"Of its latest {counted(len(openings), 'thread')}, {len(still_open) or 'none'} still open."


def _passage(item: Item) -> Passage:
    text = f"{item.title} ({item.status or item.kind})\n{item.body[:_MOST_READ_BY_MODEL]}"
    return Passage(str(item.version_id), text)


def _commonest(counts: Counter[str]) -> list[str]:
    return [name for name, _ in counts.most_common(_MOST_NAMED)]


_TAKE = """
    update topics set changed = false, summarized_at = %(now)s, summary = null
    where workspace_id = %(workspace)s and id = (
        select id from topics
        where workspace_id = %(workspace)s and changed and coalesce(summarized_at < %(today)s, true)
        order by last_at desc limit 1 for update skip locked
    )
    returning id
"""
_MENTIONS = """
    select o.id, m.category, m.name, m.value from observations o
    join mentions m on m.workspace_id = o.workspace_id and m.observation_id = o.id and m.version_id = o.version_id
    where o.id = any(%(ids)s) and {selected} order by m.key
"""
