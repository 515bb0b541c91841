"""Finding and storing the links that an item's text and fields state.

A link holds its target's handle (see `handles`), so it depends on the item alone, and not on what has arrived.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from backstory.db import Transaction, as_json
from backstory.domain.ids import is_commit_hash
from backstory.domain.kinds import KNOWLEDGE
from backstory.domain.sighting import Sighting, Text
from backstory.graph import fix_claims
from backstory.graph.handles import handles_of, of_its_change
from backstory.sources.citations import find_citations, repository_in_url, whole_citation
from backstory.store import texts
from backstory.text import citations as cite
from backstory.text import document_links
from backstory.text.citations import Citation
from backstory.text.commit_message import cherry_picked_from

_MOST_LINKS = 500
# These mark their target as not current, or rank it lower. Any other link is only a mention.
CHANGING_THE_TARGET = ("supersedes", "reverts", "duplicates")
# The words before a citation that give the link its type.
_CUES = {
    "fixed_by": r"(?:fixed|closed|(?:re)?solved|addressed|implemented|done)(?: \w+)? (?:by|in|with|via)",
    "reverted_by": r"reverted (?:by|in)",
    "superseded_by": r"(?:super[sc]eded|replaced|obsoleted) by|in favou?r of",
    "fixes": r"fix(?:e[sd]|ing)?(?: for)?|clos(?:e[sd]?|ing)|(?:re)?solv(?:e[sd]?|ing)|address(?:es)?|implements",
    "reverts": r"revert(?:s|ing)?",
    "supersedes": r"super[sc]edes|replaces|obsoletes",
    "duplicates": r"dup(?:e|licate)? of|duplicates",
    "part_of": r"^merge(?: pull request| pr)?|see merge request",
}
_ANY_CUE = "|".join(f"(?P<{name}>{words})" for name, words in _CUES.items())
_CUE = re.compile(
    rf"\b(?:{_ANY_CUE})"
    r":? *(?:(?:the |this )?(?:issue|bug|ticket|commit|pr|pull request):? *)?[\[(*`]*$",
    re.IGNORECASE,
)
# A record also has these as a label in bold, a table's cell or a heading.
_CUE_AS_A_FIELD = re.compile(
    r"\b(?:(?P<supersedes>super[sc]edes)|(?P<superseded_by>super[sc]eded[ _-]by))"
    r"[*_: ]*+(?:\| *+|\n++[*-]? *+|(?:the )?(?:decision|record) )?[\[(*`\"]*$",
    re.IGNORECASE,
)
_CUE_REACH = 50  # characters before a citation
_AND = re.compile(r"[ ,]+(?:(?:and|&) +)?")
_TICKET_IN_BRANCH = re.compile(r"(?<![a-z0-9])[a-z][a-z0-9]{1,9}-\d{1,9}(?![a-z0-9.])")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_LONGEST_HASH = 64
# The first characters of handles.
_NUMBER_OR_TAG = "#!^"
_NUMBER_OR_HASH = "#!@"
_ANY_REPOSITORY = "*"  # a scope that holds where only one repository has the number; see `cites` in the migrations
# What an item of each kind does to the commit that it was made from.
_LINK_TO_OWN_COMMIT = {"deployment": "deploys", "release": "contains"}
# The details that name an item of any kind, with the type of the link.
_REFERENCE_FIELDS = {"pull_request": "deploys", "supersedes": "supersedes", "superseded_by": "superseded_by"}

StatedLink = tuple[str, Citation]  # its type, and its target


def index(
    tx: Transaction, sightings: Sequence[Sighting], changed: Sequence[UUID], clearance: Sequence[str] | None = None
) -> None:
    """Store the sightings' handles and ancestry, and the links that the changed items state.

    `clearance` is that of the key that wrote them, where that is no admin.
    """
    links = stated_by(tx, changed)
    handles = []
    ancestry = []
    for sighting in sightings:
        for citation in handles_of(sighting):
            handles.append({"id": sighting.id, "handle": citation.handle, "scope": citation.scope})
        commit = sighting.reference or sighting.source_id
        for ancestor in sighting.ancestors:
            ancestry.append([commit[:_LONGEST_HASH], ancestor[:_LONGEST_HASH]])
    tx.run(
        """
        with named as (
            insert into handles select %(workspace)s, * from jsonb_to_recordset(%(handles)s)
                as (id uuid, handle text, scope text)
            on conflict do nothing
        ), ordered as (
            insert into ancestry select %(workspace)s, value ->> 0, value ->> 1 from jsonb_array_elements(%(ancestry)s)
            on conflict do nothing
        ), outdated as (
            delete from links where workspace_id = %(workspace)s and source_id = any(%(ids)s) and handle is not null
        )
        insert into links (workspace_id, source_id, type, handle, scope, clearance)
        select %(workspace)s, *, %(clearance)s::text[]
        from jsonb_to_recordset(%(links)s) as (id uuid, type text, handle text, scope text)
        """,
        handles=as_json(handles),
        ancestry=as_json(ancestry),
        ids=list(changed),
        links=as_json(links),
        clearance=clearance,
    )


def demote_links_without_access(tx: Transaction, ids: Sequence[UUID]) -> None:
    """Turn into a mention what a key said of these items before they arrived, if it has no access to them."""
    statement = """
        update links l set type = 'references'
        from observations target, handles h, observations source
        where target.workspace_id = %(workspace)s and target.id = any(%(ids)s) and target.access <> '{}'
            and h.workspace_id = %(workspace)s and h.observation_id = target.id
            and l.workspace_id = %(workspace)s and l.handle = h.handle and l.type = any(%(types)s)
            and source.workspace_id = %(workspace)s and source.id = l.source_id
            and l.clearance is not null and not target.access <@ (l.clearance || source.access)
            and cites(%(workspace)s, l.handle, l.scope, h.scope, source.project_id, target.project_id)
    """
    tx.run(statement, ids=list(ids), types=CHANGING_THE_TARGET)


def stated_by(tx: Transaction, ids: Sequence[UUID]) -> list[dict[str, object]]:
    """Return a row for each link that the current texts of these items state."""
    rows: list[dict[str, object]] = []
    for item in texts.current(tx, ids):
        text = Text(item.title, item.body, tuple(item.files))
        for type_, target in links_read_once(tx, item.kind, text, item.url, item.details):
            rows.append({"id": item.id, "type": type_, "handle": target.handle, "scope": target.scope})
    return rows


def links_read_once(
    tx: Transaction, kind: str, text: Text, url: str | None, details: Mapping[str, Any]
) -> list[StatedLink]:
    """Return `links_in` an item, kept until the transaction ends. The check of a key's access reads them first."""
    known: dict[object, list[StatedLink]] = tx.cache.setdefault("stated links", {})
    key = (kind, text, url, json.dumps(dict(details), sort_keys=True))
    if key not in known:
        known[key] = links_in(kind, text, url, details)
    return known[key]


def links_in(kind: str, text: Text, url: str | None, details: Mapping[str, Any]) -> list[StatedLink]:
    """Return the type and the target of each link that an item states, once each."""
    path = text.files[0] if text.files else None
    stated = [
        *(_copies(text.body[: texts.MOST_READ], details) if kind == "commit" else ()),
        *_in_fields(kind, details, path),
        *_in_text(kind, text.title, path, is_title=True),
        *_in_text(kind, text.body[: texts.MOST_READ], path, is_title=False),
    ]
    repository = repository_in_url(url or "") or ""
    if kind == "message":  # "fixes #12" in chat fixes nothing, and its channel is no repository
        stated = [("references", each) for _, target in stated for each in (target, _within(_ANY_REPOSITORY, target))]
    chosen = document_links.chosen_targets(details)
    scoped = [(type_, chosen.get(target.handle) or _within(repository, target)) for type_, target in stated]
    return list(dict.fromkeys(scoped))[:_MOST_LINKS]


def _copies(body: str, details: Mapping[str, Any]) -> list[StatedLink]:
    """Return the links from a commit to the others that make the same change."""
    targets = [*of_its_change(body, details), *map(cite.of_hash, cherry_picked_from(body))]
    return [("copies", target) for target in targets]


def _within(repository: str, target: Citation) -> Citation:
    """Read a number or a tag that names no repository as one of the citing item's own."""
    if target.handle[0] in _NUMBER_OR_TAG and not target.scope:
        return replace(target, scope=repository)
    return target


def _in_text(kind: str, text: str, path: str | None, *, is_title: bool) -> Iterator[StatedLink]:
    """Yield the links that a title or a body states. The kind of the item can overrule a cue."""
    for cued_type, target in _cued_citations(kind, text, path):
        if kind == "release":
            type_ = "contains" if target.handle[0] in _NUMBER_OR_HASH else "references"
        elif kind == "commit" and is_title and _ends_in_brackets(text, target):  # a squashed pull request
            type_ = "part_of" if target.is_certain else "references"
        elif cued_type == "part_of" and kind != "commit":
            type_ = "references"
        else:
            type_ = cued_type
        yield type_, target
    if kind not in KNOWLEDGE:  # a commit or a thread can mention a decision record, but does not change it
        yield from (("references", record) for record in document_links.record_citations(text))


def _cued_citations(kind: str, text: str, path: str | None) -> Iterator[StatedLink]:
    """Yield a text's citations in order, each with the type that the words before it give."""
    citations = list(find_citations(text))
    bare_numbers = []
    if kind in KNOWLEDGE:
        bare_numbers = list(document_links.bare_record_numbers(text))
        citations += [*document_links.document_citations(text, path), *bare_numbers]
    starts_of_bare_numbers = {each.start for each in bare_numbers}
    type_ = "references"
    last = Citation("")
    end_of_last = 0
    for target in sorted(citations, key=lambda each: each.start):
        if (target.start, target.text) == (last.start, last.text):  # ADR-12 names a record, and could be a ticket too
            yield type_, target
        if target.start < end_of_last:  # it lies inside the last one
            continue
        continues_a_list = end_of_last > 0 and _AND.fullmatch(text, end_of_last, target.start)  # "fixes #1, #2 and #3"
        if not continues_a_list:
            type_ = _type_cued(kind, text, target, max(end_of_last, target.start - _CUE_REACH))
        last = target
        end_of_last = target.start + len(target.text)
        is_bare = target.start in starts_of_bare_numbers and target.text.isdigit()
        if not is_bare or type_ in ("supersedes", "superseded_by"):
            yield type_, target


def _type_cued(kind: str, text: str, target: Citation, start: int) -> str:
    """Return the type that the words between `start` and a citation give it."""
    cue = _CUE.search(text[start : target.start])
    if not cue and kind in KNOWLEDGE:
        cue = _CUE_AS_A_FIELD.search(text[start : target.start])
    if not (cue and cue.lastgroup):
        return "references"
    if cue.lastgroup in ("fixes", "fixed_by"):
        place = slice(start + cue.start(), target.start)
        if not fix_claims.is_claimed(kind, cue.lastgroup, text, place, target.start + len(target.text)):
            return "references"
    return cue.lastgroup


def _ends_in_brackets(text: str, target: Citation) -> bool:
    """Say whether a text ends with this citation in brackets, as "Fix login (#12)" does."""
    return text[target.start - 1 :].rstrip() == f"({target.text})"


def _in_fields(kind: str, details: Mapping[str, Any], path: str | None) -> Iterator[StatedLink]:
    """Yield the links that an item's details state."""
    strings = {name: value for name, value in details.items() if isinstance(value, str) and value}
    for name, type_ in _hash_fields(kind).items():
        if _HASH.fullmatch(strings.get(name, "")):
            yield type_, cite.of_hash(strings[name])

    branch = strings.get("branch", "")
    if kind in ("pull_request", "commit"):
        for sha in filter(is_commit_hash, details.get("commits", ())):
            yield "contains", cite.of_hash(sha)
    if kind == "pull_request":
        for ticket in _TICKET_IN_BRANCH.findall(branch.lower()):
            yield "fixes", Citation(ticket)
    if kind == "deployment" and re.fullmatch(cite.VERSION, branch):
        yield "deploys", cite.of_tag(branch)

    for name, type_ in _REFERENCE_FIELDS.items():
        if name in strings:
            yield type_, _as_citation(strings[name], path)


def _hash_fields(kind: str) -> dict[str, str]:
    """Return the details that may hold a commit's hash, with the type of the link that each states."""
    to_own_commit = _LINK_TO_OWN_COMMIT.get(kind, "references")
    return {
        "merge_commit": "contains",
        "head": "contains",
        "rewritten_as": "copied_by",
        "fixed_in_commit": "fixed_by",
        "commit": to_own_commit,
        "target": to_own_commit,
        "release": "references",
    }


def _as_citation(reference: str, path: str | None) -> Citation:
    """Read a field as a document's name, or else as a number, key or hash, or else as an item's `source_id`."""
    document = next(document_links.document_citations(reference, path), None)
    return document or whole_citation(reference) or cite.of_source_id(reference)
