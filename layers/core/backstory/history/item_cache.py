"""The items that one reply needs, each loaded once, with whatever has corrected them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field

from backstory.db import Later, Transaction
from backstory.domain import statuses
from backstory.graph import links, supersession
from backstory.graph.links import Link
from backstory.store import items
from backstory.store.item_summary import ItemSummary, summarize
from backstory.store.items import Item
from backstory.store.selection import Selection

_UNDOING = {"superseded_by": "superseded", "reverted_by": "reverted"}
KEPT_LINKS = (*_UNDOING, "conflicts", "duplicates", "duplicated_by", "resembles")
_FOLLOWED_LINKS = (*_UNDOING, "conflicts")


class Correction(BaseModel):
    """How an item has been overtaken or changed since it was written."""

    how: Literal["revised", "superseded", "reverted", "retracted", "deprecated", "obsolete"]
    by: ItemSummary | None = Field(None, description="What took its place, or undid it.")
    previously: str | None = Field(None, description="The earlier wording, where that is what matched.")


@dataclass
class ItemCache:
    """Loads items as they are asked for. An id that the reader may not see never appears in `items`."""

    tx: Transaction
    selection: Selection
    items: dict[UUID, Item] = field(default_factory=dict)
    undone: dict[UUID, Link] = field(default_factory=dict)  # by item, the link to what superseded or reverted it
    ties: dict[UUID, list[Link]] = field(default_factory=lambda: defaultdict(list))  # by item, its `KEPT_LINKS`
    _reinstated: set[UUID] = field(default_factory=set)
    _tried: set[UUID] = field(default_factory=set)

    def load(self, ids: Iterable[UUID]) -> Self:
        """Load these items, and all that supersedes, reverts or conflicts with them. None is asked for twice."""
        wanted = set(ids) - self._tried
        if not wanted:
            return self
        with self.tx.together(probing=True):
            read_items = items.load_later(self.tx, self.selection.unfiltered, wanted)
            read_links = links.of_items(self.tx, self.selection, wanted, KEPT_LINKS)
            keep_extras = self._ask_for_extras(wanted)
        keep_extras()
        self.keep(wanted, read_items(), read_links())
        return self

    def keep(self, ids: Set[UUID], found: Mapping[UUID, Item], their_links: Sequence[Link]) -> None:
        """Take in what has been read of these ids, and load all that supersedes, reverts or conflicts with it."""
        self._tried |= ids
        self.items |= found
        successors = self._keep_links([link for link in their_links if link.type in KEPT_LINKS])
        self.load(successors)  # whole chains at once
        self.load(link.other for id_ in ids for link in self.ties.get(id_, ()) if link.type in _FOLLOWED_LINKS)

    def is_withdrawn(self, item: Item) -> bool:
        """Say whether an item's own status makes it not current."""
        return item.status in statuses.WITHDRAWN and item.id not in self._reinstated

    def linked(self, id_: UUID, *types: str) -> set[UUID]:
        """Return the ids that a loaded item is linked to by any of these types."""
        return {link.other for link in self.ties[id_] if link.type in types}

    def correction(self, item: Item) -> Correction | None:
        """Return how a loaded item was corrected, or None if it stands as it was written."""
        link = self.undone.get(item.id)
        if link and link.other in self.items:
            return Correction(how=_UNDOING[link.type], by=summarize(self.items[link.other]))
        if self.is_withdrawn(item):
            return Correction(how=item.status)
        if "revised" in item.details and not self.selection.as_of:
            return Correction(how="revised")
        return None

    def _ask_for_extras(self, ids: Set[UUID]) -> Later[None]:
        """Queue what a subclass needs in the same round trip. The function returned is called once that has ended."""
        return lambda: None

    def _keep_links(self, found: Sequence[Link]) -> Iterable[UUID]:
        """Keep the links that still hold, and return the ids of all successors that they lead to."""
        state = supersession.of_links(self.tx, self.selection, found)
        self._reinstated |= state.reinstated
        for link in filter(state.holds, found):
            self.ties[link.id].append(link)
            if link.type in _UNDOING and link.is_in_force and link.stated_by_opening:
                self.undone[link.id] = link
        return state.successors
