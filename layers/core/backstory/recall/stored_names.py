"""Telling the parser of the people, projects, paths and labels that a reader may know of."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from backstory.db import Later
from backstory.history.releases import catalogue, packages
from backstory.people import directory
from backstory.recall.calendar import StoredCalendar
from backstory.recall.compile import labels
from backstory.recall.parse import spans, tokens
from backstory.store import file_paths, names
from backstory.text.tokenize import fold


@dataclass(frozen=True)
class StoredNames(StoredCalendar):
    """The names for one question. Each reading of it asks again, so what has been looked up is kept."""

    _is_label: dict[str, bool] = field(default_factory=dict)
    _people: dict[str, set[str]] = field(default_factory=dict)  # by first word
    _projects: dict[str | None, Collection[str]] = field(default_factory=dict)  # by the text that they are within

    def look_up_later(self, text: str) -> Later[None]:
        """Queue the look-up of the people and projects that a text may name. The function returned keeps them."""
        keep_people = self._people_later(spans.possible_names(text))
        within = _for_comparing(text)
        read_projects = names.projects_later(self.tx, self.selection, within=within)

        def keep() -> None:
            keep_people()
            self._projects[within] = read_projects().keys()

        return keep

    def people(self, first_words: Sequence[str]) -> Collection[str]:
        """Return each name, login and address that is one of these words, or has one as its first word."""
        if new := [word for word in first_words if not self._people.keys() >= set(_with_bots([word]))]:
            self._people_later(new)()
        return {name for word in _with_bots(first_words) for name in self._people[word]}

    def projects(self, within: str | None = None) -> Collection[str]:
        """Return the projects' names, with and without their owners. Those not `within` a text may be left out."""
        for text, found in self._projects.items():
            if text is None or (within is not None and _for_comparing(within) in text):
                return found
        self._projects[None] = names.projects(self.tx, self.selection).keys()
        return self._projects[None]

    def is_path(self, word: str) -> bool:
        """Say whether anything has changed in a file or folder of this name."""
        return self.selection.sees_a_change_to(self.tx, file_paths.indexed(word))

    def folder_of_package(self, name: str) -> str | None:
        """Return the folder of a monorepo's package that has releases under this name, if there is one."""
        has_releases = packages.releases_at(catalogue.load(self.tx, self.selection), [name])
        return packages.folder_of(self.tx, self.selection, name) if has_releases else None

    def labels(self, names: Sequence[str]) -> Collection[str]:
        """Return those of these names that some item has as a label."""
        if new := [name for name in names if name not in self._is_label]:
            found = labels.in_use(self.tx, self.selection, new)
            self._is_label.update({name: name in found for name in new})
        return [name for name in names if self._is_label[name]]

    def _people_later(self, first_words: Sequence[str]) -> Later[None]:
        read = directory.spelled_later(self.tx, self.selection, _with_bots(first_words))

        def keep() -> None:
            self._people.update({word: set() for word in _with_bots(first_words)})
            for match in read():
                self._people[match.asked].add(match.folded)

        return keep


def _for_comparing(text: str) -> str:
    """Return a text as the parser compares its parts with names."""
    return fold(" ".join(tokens.plain_quotes(text).split()))


def _with_bots(words: Sequence[str]) -> list[str]:
    """Return the words, and each as GitHub writes the login of an app."""
    return [*words, *(f"{word}[bot]" for word in words)]
