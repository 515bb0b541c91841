"""What a check is given, and what it finds."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from backstory.db import Transaction
from backstory.domain.patch import Patch
from backstory.store.item_summary import ItemSummary
from backstory.store.selection import Selection

FindingKind = Literal["reverted_before", "undoes_fix", "decision", "usually_changed_with"]


@dataclass(frozen=True, eq=False)
class Check:
    """One change that is being checked, and the history that may be held against it."""

    tx: Transaction
    selection: Selection  # all that may be quoted, in any project
    projects: list[UUID]  # the repository that the change is to; a tool and a clone may each have made it a project
    patch: Patch  # as `text.diffs.keeping.kept` leaves it: generated and binary files have no lines
    zone: tzinfo
    authors: tuple[UUID, ...] = ()  # the identities of whoever wrote the change
    own_items: frozenset[UUID] = frozenset()  # its own commits and pull request, which may be stored already

    @property
    def own_history(self) -> Selection:
        """Return what may be quoted of the repository itself. Events that name no project are one repository."""
        return replace(self.selection, projects=self.projects or None)


class Finding(BaseModel):
    """One thing that the history has to say about a change."""

    id: str = Field("", description="The same whenever this is found again. It is what a dismissal names.")
    kind: FindingKind
    text: str = Field(description="One sentence.")
    path: str = Field(description="The file of the change that it concerns.")
    line: int | None = Field(None, description="The first line that it concerns, in the file as changed.")
    end_line: int | None = None
    items: list[ItemSummary] = Field(description="Its sources. The first is the one that it is mainly about.")
    missing_path: str | None = Field(None, description="For `usually_changed_with`: the file that the change lacks.")
    confidence: float = Field(description="From 0 to 1. It orders the findings of a kind.")


class Reviewer(BaseModel):
    """Someone who could review the change."""

    id: UUID
    name: str
    text: str = Field(description="The evidence, as words that follow their name.")
    items: list[ItemSummary]
