"""Turning stored items into a search's results."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from uuid import UUID

from backstory.db import Later
from backstory.domain import commit_details
from backstory.graph import links
from backstory.graph.links import Link
from backstory.history.changes import Surroundings
from backstory.history.item_cache import ItemCache
from backstory.recall.reply import Result, Tone
from backstory.store.item_summary import ItemSummary, Match, match_fields, summarize, summary_fields
from backstory.store.items import Item
from backstory.topics.membership import topics_of_threads


@dataclass
class ResultCache(ItemCache):
    """An item cache that makes results of its items, and can hold their threads' topics."""

    with_topics: bool = False
    topics: dict[UUID, UUID] = field(default_factory=dict)  # by thread, of the threads whose ids were loaded
    surroundings: Surroundings = field(default_factory=Surroundings)  # what is known of the items' changes
    _links_by_thread: dict[UUID, list[Link]] = field(default_factory=dict)

    def links_of_threads(self, threads: Sequence[UUID]) -> list[Link]:
        """Return every link between these threads and anything else, in the order of the threads."""
        if unread := [thread for thread in threads if thread not in self._links_by_thread]:
            with self.tx.together(probing=True):
                read_links = links.of_threads(self.tx, self.selection, unread)
            self.keep_links_of_threads(unread, read_links())
        return [link for thread in threads for link in self._links_by_thread[thread]]

    def keep_links_of_threads(self, threads: Sequence[UUID], found: Sequence[Link]) -> None:
        """Take in the links that have been read of these threads."""
        self._links_by_thread |= {thread: [] for thread in threads}
        for link in found:
            self._links_by_thread[link.thread_id].append(link)

    def results(self, ids: Sequence[UUID], channel: str, terms: Set[str] = frozenset()) -> list[Result]:
        """Load these items and return each as an exact match, leaving out those that the reader may not see."""
        self.load(ids)
        visible = [id_ for id_ in ids if id_ in self.items]
        self.load(self.items[id_].thread_id for id_ in visible)
        return [self.result(id_, id_, 1.0, [channel], terms) for id_ in ids if id_ in self.items]

    def result(
        self, shown_id: UUID, matched_id: UUID, score: float, channels: Sequence[str], terms: Set[str]
    ) -> Result:
        """Return a result that shows one loaded item and quotes the one that matched, such as a comment on it."""
        matched = self.items[matched_id]
        shown = self.items.get(shown_id, matched)
        return Result(
            **summary_fields(shown, self.items.get(shown.thread_id), matched, terms),
            category=shown.category,
            topics=shown.topics or [],
            significance=shown.significance,
            significance_factors=shown.factors,
            details=shown.details,
            tone=_tone(matched),
            score=round(score, 4),
            channels=list(channels),
            match=None if matched is shown else Match(**match_fields(matched)),
            conflicts_with=self._summaries(shown.id, "conflicts"),
            likely_duplicates=self._summaries(shown.id, "resembles", "duplicates", "duplicated_by"),
            confirmed_duplicates=[each.id for each in self._summaries(shown.id, "duplicates", "duplicated_by")],
            unmerged=commit_details.is_unmerged(shown.kind, shown.details),
            correction=self.correction(shown) or self.correction(matched),
        )

    def _ask_for_extras(self, ids: Set[UUID]) -> Later[None]:
        if not self.with_topics:
            return super()._ask_for_extras(ids)
        read_topics = topics_of_threads(self.tx, ids)
        return lambda: self.topics.update(read_topics())

    def _summaries(self, id_: UUID, *types: str) -> list[ItemSummary]:
        return [summarize(self.items[other]) for other in sorted(self.linked(id_, *types)) if other in self.items]


def _tone(item: Item) -> Tone | None:
    if not item.tone:
        return None
    return Tone(name=item.tone, intensity=round(item.intensity or 0, 2), confidence=round(item.tone_confidence or 0, 2))
