"""What the parser must be told of a workspace."""

from collections.abc import Collection, Sequence
from typing import Protocol

from backstory.recall.parse.windows import Calendar


class KnownNames(Calendar, Protocol):
    """The names that the asker may know of. All are folded, as `text.tokenize.fold` does."""

    def people(self, first_words: Sequence[str]) -> Collection[str]:
        """Return each name, login and address that is one of these words, or has one as its first word."""

    def projects(self, within: str | None = None) -> Collection[str]:
        """Return the projects' names, with and without their owners. Those not `within` a text may be left out."""

    def is_path(self, word: str) -> bool:
        """Say whether anything has changed in a file or folder of this name."""

    def labels(self, names: Sequence[str]) -> Collection[str]:
        """Return those of these names that some item has as a label."""

    def folder_of_package(self, name: str) -> str | None:
        """Return the folder of a monorepo's package that has releases under this name, if there is one."""
