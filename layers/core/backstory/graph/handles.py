"""The handles that an item answers to: all the ways in which a text or a person may refer to it."""

import re
from collections.abc import Iterator, Mapping

from backstory.domain import commit_details
from backstory.domain.kinds import KNOWLEDGE
from backstory.domain.sighting import Sighting
from backstory.sources.citations import handles_in_details, repository_in_url, whole_citation
from backstory.text import citations as cite
from backstory.text import document_links
from backstory.text.citations import Citation
from backstory.text.commit_message import change_id

_LONGEST_NUMBER = 12
_REPOSITORY_BEFORE_HASH = re.compile(r"^[\w./-]{1,200}@")


def handles_of(sighting: Sighting) -> Iterator[Citation]:
    """Yield the handles that a sighting gives its item. They depend on the sighting alone."""
    yield cite.of_source_id(sighting.source_id)
    if sighting.kind == "release":
        yield from _tags(sighting)
        return
    if sighting.kind in KNOWLEDGE:
        yield from _names_of_a_document(sighting)
    yield from _references(sighting)
    yield from handles_in_details(sighting.details)
    if sighting.kind == "commit":
        yield from of_its_change(sighting.text.body, sighting.details)
    if sighting.kind == "incident" and (number := sighting.details.get("number")):
        yield cite.of_incident(str(number)[:_LONGEST_NUMBER])
    if sighting.kind in ("error", "incident"):
        address = whole_citation(sighting.url or "")
        if address:
            yield address


def of_its_change(body: str, details: Mapping[str, object]) -> Iterator[Citation]:
    """Yield the handles that a commit shares with its copies. It also cites them, which links each to the others."""
    for identity in (details.get(commit_details.PATCH_ID), change_id(body)):
        if isinstance(identity, str):
            yield cite.of_change(identity)


def _tags(release: Sighting) -> Iterator[Citation]:
    """Yield a release's tag, and the version in its title."""
    project = release.project.name if release.project else ""
    repository = repository_in_url(release.url or "") or project
    if release.reference:
        yield cite.of_tag(release.reference, repository)
    if version := re.search(cite.VERSION, release.text.title):
        yield cite.of_tag(version[0], repository)


def _names_of_a_document(document: Sighting) -> Iterator[Citation]:
    """Yield a document's title, aliases and path, and a decision record's number."""
    for name in (document.text.title, *_list_in_details(document, "aliases")):
        yield cite.of_title(name)
    is_record = document.kind == "decision"
    for path in document.text.files[:1]:
        yield from document_links.names_of_file(path, is_record=is_record)
    if is_record:
        for name in (document.text.title, document.reference or document.source_id):
            yield from document_links.record_at_start(name)


def _references(sighting: Sighting) -> Iterator[Citation]:
    """Yield an item's number, key or hash, and those that it had before it was moved."""
    own = sighting.reference or _REPOSITORY_BEFORE_HASH.sub("", sighting.source_id)
    for name in (own, *_list_in_details(sighting, "former_references")):
        citation = whole_citation(name)
        if citation is None:
            continue
        is_hash = citation.handle.startswith("@")
        if sighting.kind == "commit" or not is_hash:  # any other id may merely look like a hash
            yield citation


def _list_in_details(sighting: Sighting, name: str) -> list[str]:
    value = sighting.details.get(name)
    return value if isinstance(value, list) else []
