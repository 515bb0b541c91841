"""Looking an item up by its reference: an id, a number such as acme/api#12, a key, a hash, a tag, a title or a URL."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from backstory.db import Transaction, as_json, compose
from backstory.domain.errors import InvalidInput, NotFound
from backstory.sources.citations import whole_citation
from backstory.store import items
from backstory.store.items import Item
from backstory.store.selection import ALL_STORED, Selection
from backstory.text import citations as cite
from backstory.text import document_links
from backstory.text.citations import Citation
from backstory.text.redact import redact_name
from backstory.text.snippet import shortened

_CHOICES_SHOWN = 5

_ASKED = "jsonb_to_recordset(%(asked)s) as asked (handle text, scope text)"
_FROM_CITED = compose(
    """
    from {asked}
    join handles h on h.workspace_id = %(workspace)s and h.handle = asked.handle collate "C"
    cross join lateral (select * from observations o where o.id = h.observation_id and {selected} limit 1) o
    where asked.scope = '' or cites(%(workspace)s, asked.handle, asked.scope, h.scope, null, o.project_id)
    """,
    asked=_ASKED,
)
_CITED = compose("select o.id {from_cited} order by o.occurred_at desc, o.id limit 100", from_cited=_FROM_CITED)
_CITING = compose(
    """
    select o.id from {asked}
    join links l on l.workspace_id = %(workspace)s and l.handle = asked.handle collate "C"
    cross join lateral (select * from observations o where o.id = l.source_id and {selected} limit 1) o
    where asked.scope = '' or cites(
        %(workspace)s, asked.handle, asked.scope, l.scope, null, case when l.scope = '' then o.project_id end
    )
    order by l.type <> 'part_of', l.type = 'references', o.occurred_at desc, o.id limit 200
    """,
    asked=_ASKED,
)
# For use inside a larger statement, with `asked=as_asked(citations)`.
CITED_VERSIONS = compose("select {version} as version_id {from_cited} limit 20", from_cited=_FROM_CITED)


class StoredCommit(NamedTuple):
    hash: str
    id: UUID


def named(tx: Transaction, selection: Selection, name: str, *, or_citing: bool = True) -> Item:
    """Return the one item with this id, source's id, number, key, hash, tag, title or address.

    With `or_citing`, an item that cites the name stands in for one that has not arrived: a pull request may be
    known only by its commit. Raises NotFound if nothing fits, and InvalidInput if several items do.
    """
    name = name.strip()
    citation = whole_citation(name) or whole_citation(name.upper())
    found = _by_id(tx, selection, name) or _by_handle(tx, selection, name, citation) or _by_url(tx, selection, name)
    if not found and or_citing and citation:
        found = items.load(tx, selection, citing(tx, selection, [citation])[:1])
    if not found:
        raise NotFound("Nothing is known by that name. Give a number like acme/api#12, a key, a hash, a link or an id.")
    if len(found) > 1:
        descriptions = sorted(_describe(item) for item in found.values())
        choices = ", ".join(descriptions[:_CHOICES_SHOWN])
        raise InvalidInput(f"{name[:100]} could be any of {choices}. Name one of those.")
    return next(iter(found.values()))


def named_exactly(tx: Transaction, selection: Selection, name: str) -> Item:
    """Find the item that a write is meant for. Unlike `named`, it never gives one that merely cites the name."""
    return named(tx, selection, name, or_citing=False)


def to_forget(tx: Transaction, name: str) -> list[UUID]:
    """Find an item as `named_exactly` does, but also in the trash. Its id is the only one in the list."""
    return [named_exactly(tx, ALL_STORED, name).id]


def cited(tx: Transaction, selection: Selection, citations: Sequence[Citation]) -> list[UUID]:
    """Return the items that have these handles, newest first. A citation with no repository fits any."""
    ids = selection.column(tx, _CITED, asked=as_asked(citations))
    numbers = [number for each in citations if (number := cite.incident_number(each))]
    if numbers and not ids:  # a team may keep its incidents in a tracker, as INC-41 or #41
        keys = [Citation(f"{prefix}{number}") for number in numbers for prefix in ("inc-", "#")]
        found = items.load(tx, selection, cited(tx, selection, keys)).values()
        incidents = [each.id for each in found if each.kind == "incident"]
        return incidents or [each.id for each in found if each.kind != "pull_request"]
    return list(dict.fromkeys(ids))


def citing(tx: Transaction, selection: Selection, citations: Sequence[Citation]) -> list[UUID]:
    """Return the items that cite these handles, whether or not what they cite has arrived; parts and fixes first."""
    ids = selection.column(tx, _CITING, asked=as_asked(citations))
    return list(dict.fromkeys(ids))


def with_hashes(tx: Transaction, hashes: Iterable[str]) -> list[StoredCommit]:
    """Return the commits that have these whole hashes. The caller must still select them for its reader."""
    statement = """
        select h.scope as hash, h.observation_id as id from unnest(%(hashes)b::text[]) wanted (hash), lateral (
            select * from handles
            where workspace_id = %(workspace)s and handle = ('@' || left(wanted.hash, 7)) collate "C" offset 0
        ) h where h.scope = wanted.hash
    """
    return tx.rows(StoredCommit, statement, hashes=list(hashes))


def as_asked(citations: Sequence[Citation]) -> object:
    """Return citations as the `asked` parameter of this module's statements. The key ADR-7 also names a record."""
    records = [record for each in citations for record in document_links.record_at_start(each.handle)]
    return as_json([{"handle": each.handle, "scope": each.scope} for each in (*citations, *records)])


def _by_id(tx: Transaction, selection: Selection, name: str) -> dict[UUID, Item]:
    try:
        item_id = UUID(name)
    except ValueError:
        return {}
    return items.load(tx, selection, [item_id])


def _by_handle(tx: Transaction, selection: Selection, name: str, citation: Citation | None) -> dict[UUID, Item]:
    """Try each way to read the name, and return the items that the first fruitful one finds."""
    # An id with a credential in it is stored redacted, and is still found by the id that it was sent under.
    readings = [cite.of_source_id(source_id) for source_id in dict.fromkeys((name, redact_name(name)))]
    if citation:
        readings.append(citation)
    readings += [cite.of_tag(name), cite.of_title(name)]
    if record := document_links.whole_record(name):
        readings.append(record)
    for reading in readings:
        if found := items.load(tx, selection, cited(tx, selection, [reading])):
            return found
    return {}


def _by_url(tx: Transaction, selection: Selection, name: str) -> dict[UUID, Item]:
    """Find the items at an address of a form that no provider declares. No index serves this, so it comes last."""
    if "://" not in name:
        return {}
    statement = "select o.id from observations o where {selected} and o.url = %(url)s limit 100"
    return items.load(tx, selection, selection.column(tx, statement, url=name))


def _describe(item: Item) -> str:
    """Describe an item well enough to tell it from another of the same name."""
    return f"{item.label} ({item.id}: the {item.kind} “{shortened(item.title, 40)}” from {item.source})"
