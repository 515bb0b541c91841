"""Turning texts into postings: for each term, where it occurs and how often, packed into 12 bytes a section."""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from backstory.domain.sighting import Text
from backstory.text.commit_message import without_trailers
from backstory.text.sections import in_context
from backstory.text.tokenize import terms

# The same layout twice: NumPy reads many postings at once, and `struct` writes one more quickly.
POSTING = np.dtype([("place", "<i8"), ("in_title", "u1"), ("in_body", "u1"), ("length", "<u2")])
_PACKER = struct.Struct("<qBBH")
Postings = NDArray[np.void]

SECTION_BITS = 12  # a place is a version's id, followed by this many bits for the number of a section
_LAST_SECTION = (1 << SECTION_BITS) - 1
_HIGHEST_COUNT = 0xFF
_GREATEST_LENGTH = 0xFFFF
_LAST_BITS = 0xFFFF

TITLE_WEIGHT = 2  # a term in the title counts as this many in the body


class Indexed(Protocol):
    """What the keyword index reads of a version. A `Sighting` and a `StoredText` both have it."""

    @property
    def kind(self) -> str: ...

    @property
    def reference(self) -> str | None: ...

    @property
    def text(self) -> Text: ...


@dataclass(frozen=True)
class SectionTerms:
    """How often each term occurs in one section of a text."""

    title: Counter[str]
    body: Counter[str]

    @property
    def distinct(self) -> set[str]:
        return self.title.keys() | self.body.keys()

    @property
    def length(self) -> int:
        return min(TITLE_WEIGHT * self.title.total() + self.body.total(), _GREATEST_LENGTH)


@dataclass(frozen=True)
class PackedPostings:
    """The postings of some versions, with what those add to the index's totals."""

    by_term: Mapping[str, bytes | bytearray]
    sections: int
    total_length: int


def sections_of(version: Indexed) -> Iterator[SectionTerms]:
    """Yield the terms of each section. A document is scored by its best one, so that its length does not bury it."""
    text = version.text
    paths = " ".join(text.files)
    number = (version.reference or "").rpartition("#")[2]
    # Once each, or a change to fifty files would be fifty times about their folder.
    shared_terms = [*set(terms(paths, indexing=True)), *terms(number)]
    context_length = len(text.title) + len(paths) + len(number)
    for section, has_context in in_context(version.kind, text.body, context_length):
        headings = section.path
        body = Counter(terms(without_trailers(section.text), indexing=True))
        if has_context:
            headings = (text.title, *headings)
            body.update(shared_terms)
        title = " ".join(dict.fromkeys(headings))
        yield SectionTerms(Counter(terms(title, indexing=True)), body)


def pack(versions: Mapping[int, Indexed]) -> PackedPostings:
    """Make the postings of these versions, which are given by id."""
    by_term: dict[str, bytearray] = defaultdict(bytearray)
    lengths = []
    for version_id, version in versions.items():
        for number, section in enumerate(sections_of(version)):
            place = version_id << SECTION_BITS | min(number, _LAST_SECTION)
            length = section.length
            lengths.append(length)
            for term in section.distinct:
                in_title = min(section.title.get(term, 0), _HIGHEST_COUNT)
                in_body = min(section.body.get(term, 0), _HIGHEST_COUNT)
                by_term[term] += _PACKER.pack(place, in_title, in_body, length)
    return PackedPostings(dict(by_term), len(lengths), sum(lengths))


def unpack(packed: bytes) -> Postings:
    """View packed postings as an array, without copying them."""
    return np.frombuffer(packed, POSTING)


def versions_of(postings: Postings) -> NDArray[np.int64]:
    """Return the id of each posting's version."""
    versions: NDArray[np.int64] = postings["place"] >> SECTION_BITS
    return versions


class VersionFilter:
    """Picks a few versions' postings out of long lists."""

    def __init__(self, versions: Sequence[int]) -> None:
        self._versions = np.sort(np.array(versions, np.int64))
        # A table of the wanted ids' last bits rules nearly all others out at once.
        self._may_be_wanted = np.zeros(_LAST_BITS + 1, bool)
        self._may_be_wanted[self._versions & _LAST_BITS] = True

    def of(self, postings: Postings) -> Postings:
        """Return the wanted versions' postings."""
        likely = postings.take(np.flatnonzero(self._may_be_wanted.take(versions_of(postings) & _LAST_BITS)))
        versions = versions_of(likely)
        nearest = self._versions.take(self._versions.searchsorted(versions), mode="clip")
        wanted: Postings = likely[nearest == versions]
        return wanted


def without(packed: bytes, versions: Sequence[int]) -> bytes:
    """Return packed postings less those of these versions."""
    stored = unpack(packed)
    return stored[~np.isin(versions_of(stored), versions)].tobytes()
