"""Citations: the numbers, ticket keys, hashes, tags and titles by which people refer to items.

Finding them in text needs to know each tool's URLs and ids, and so is in `sources/citations.py`.
"""

from dataclasses import dataclass, field

VERSION = r"v?\d{1,4}(?:\.\d{1,4}){1,3}(?:-?(?:rc|alpha|beta)\.?\d{0,3})?"

# Handles are indexed, so each part is cut to a length that an index can hold.
_INCIDENT = "incident-"
_SHORT_HASH = 7
_LONGEST_HASH = 64
_LONGEST_TAG = 100
_LONGEST_PROVIDER_ID = 100
_LONGEST_NAME = 200
_LONGEST_SOURCE_ID = 300


@dataclass(frozen=True)
class Citation:
    """A way to refer to an item. Text cites an item that has the same handle, where their scopes agree."""

    handle: str  # "#12", "!12", a ticket's key in lower case, or what one of the `of_` functions makes
    scope: str = ""  # the repository, or all that was given of the hash
    text: str = field(default="", compare=False)
    start: int = field(default=0, compare=False)

    @property
    def is_certain(self) -> bool:
        """Whether it is surely a citation, and not a word that only looks like a key or a hash."""
        return self.handle[0] in "#!" or "://" in self.text


def of_hash(sha: str) -> Citation:
    """Return the citation of a commit, by its whole hash or the start of it."""
    return Citation(f"@{sha[:_SHORT_HASH].lower()}", sha[:_LONGEST_HASH].lower())


def of_tag(tag: str, repository: str = "") -> Citation:
    """Return the citation of a release, by its tag with or without the "v"."""
    return Citation(f"^{tag[:_LONGEST_TAG].lower().removeprefix('v')}", repository[:_LONGEST_NAME].lower())


def of_source_id(source_id: str) -> Citation:
    """Return the citation of an item by its `source_id`, to which every item answers."""
    return Citation(f"={source_id.casefold()[-_LONGEST_SOURCE_ID:]}")


def of_provider_id(provider: str, provider_id: str) -> Citation:
    """Return the citation of an item by an id that means something only at one provider."""
    return Citation(f"{provider}:{provider_id[:_LONGEST_PROVIDER_ID].lower()}")


def of_incident(number: str) -> Citation:
    """Return the citation of an incident by its number, which is apart from those of issues and pull requests."""
    return Citation(f"{_INCIDENT}{number}")


def incident_number(citation: Citation) -> str | None:
    """Return the number in a citation that `of_incident` made, or None for any other."""
    return citation.handle.removeprefix(_INCIDENT) if citation.handle.startswith(_INCIDENT) else None


def of_title(title: str) -> Citation:
    """Return the citation of a document by its title."""
    words = " ".join(title.casefold().split())
    return Citation(f'"{words[:_LONGEST_NAME]}')


def of_file(stem: str) -> Citation:
    """Return the citation of a document by the end of its path, without the suffix. It holds within one project."""
    return Citation(f"~{stem.casefold()[:_LONGEST_NAME]}")


def of_path(path: str) -> Citation:
    """Return the citation of a document by its whole path. It holds within one project."""
    return Citation(f"~./{path.casefold()[-_LONGEST_SOURCE_ID:]}")


def of_record(number: int) -> Citation:
    """Return the citation of a decision record by its number. It holds within one project."""
    return of_file(f"adr-{number}")


def of_change(identity: str) -> Citation:
    """Return the citation of all the commits that make one change, by a patch id or a Change-Id, within one project."""
    return Citation(f"~/{identity[:_LONGEST_HASH].lower()}")
