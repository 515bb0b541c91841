"""Complete lists of the selected items, newest first."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from backstory.db import Transaction, compose
from backstory.store import scans
from backstory.store.selection import Selection

Place = tuple[int, datetime, UUID]  # where a page ended: the tier, time and key of its last entry

# The totals are joined to each row of the page. So an empty page still gives one row, with nothing but the totals.
_PAGE_WITH_TALLY = """
    with listed as materialized (
        select {tier} as tier, {key} as key, o.id, o.thread_id, o.kind, {when} as at, {verb} as verb from {entries}
        {order}
    ), entry as {entry}
    select page.*, totals.* from (
        select json_agg(json_build_array(verb, kind, count) order by count desc, kind, verb) as groups,
            {lines} as lines, {items} as items
        from (select verb, kind, count(*) from {acts} group by 1, 2) each
    ) totals left join (
        select * from entry
        where %(key)s::uuid is null or (tier, at, key) < (%(tier)s::int, %(at)s::timestamptz, %(key)s)
        order by tier desc, at desc, key desc limit %(limit)s
    ) page on true order by tier desc, at desc, key desc
"""
_WITH_REPEATS = {
    "order": "",
    "entry": "(select distinct on (key) * from listed order by key, id = key desc, at desc, verb)",
    "lines": "(select count(*) from entry)",
    "items": "(select count(*) from (select distinct id from listed) each)",
    "acts": "(select distinct verb, kind, id from listed) act",
}
# Where each item is one row and one line, nothing has to be sorted but the page.
_WITHOUT_REPEATS = {
    "order": "order by o.occurred_at desc",  # the index's own order, oldest first, is the worst for picking the page
    "entry": "not materialized (select * from listed)",
    "lines": "coalesce(sum(count), 0)::bigint",
    "items": "coalesce(sum(count), 0)::bigint",
    "acts": "listed",
}
_TALLY = """
    select o.kind, count(*) as items, max(o.occurred_at) as newest from {entries}
    group by kind order by items desc, kind
"""
_PAGE_FROM_THE_INDEX = """
    select 0 as tier, o.id as key, o.id, o.thread_id, o.kind, o.occurred_at as at, null::text as verb from {entries}
        and o.kind = any(%(listed_kinds)s) and o.occurred_at <= %(newest)s
        and (%(key)s::uuid is null or (0, o.occurred_at, o.id) < (%(tier)s::int, %(at)s::timestamptz, %(key)s))
    order by o.occurred_at desc, o.id desc limit %(limit)s
"""


class ListEntry(NamedTuple):
    """One line of a list."""

    tier: int  # a higher one comes first
    key: UUID  # what stands only once in the list: the thread if it is grouped, or else the item
    id: UUID
    thread_id: UUID
    kind: str
    at: datetime  # of the action, or else of the item
    verb: str | None


@dataclass(frozen=True)
class Group:
    """How many of a list's items have this verb and kind."""

    verb: str | None
    kind: str
    count: int


@dataclass(frozen=True)
class Listing:
    """One page of a list."""

    page: list[ListEntry]
    tally: list[Group]  # over the whole list
    more: bool
    total: int = 0  # of lines, on all pages
    items: int = 0  # more than `total` where the items of a thread share a line


class DoerCount(NamedTuple):
    identity_id: UUID
    count: int  # type: ignore[assignment]  # it hides the tuple's method


class _OfKind(NamedTuple):
    kind: str
    items: int
    newest: datetime


class _PageRow(NamedTuple):
    """An entry with the tally. Where `id` is None, so is all before `groups`."""

    tier: int
    key: UUID
    id: UUID | None
    thread_id: UUID
    kind: str
    at: datetime
    verb: str | None
    groups: list[tuple[str | None, str, int]] | None
    lines: int
    items: int


def read(tx: Transaction, selection: Selection, *, grouped: bool, after: Place | None, limit: int) -> Listing:
    """Return the page of the list that follows `after`, or its first page.

    If `grouped`, a thread stands once, under its opening if that is in the list.
    In a list of what changed a file, the commits come before the rest.
    """
    statement = compose(
        _PAGE_WITH_TALLY,
        tier="(o.kind = 'commit')::int" if selection.paths else "0",
        key="o.thread_id" if grouped else "o.id",
        **(_WITH_REPEATS if grouped or selection.activity else _WITHOUT_REPEATS),
    )
    tier, at, key = after or (None, None, None)
    rows = selection.rows(tx, _PageRow, statement, tier=tier, at=at, key=key, limit=limit + 1)
    entries = [
        ListEntry(row.tier, row.key, row.id, row.thread_id, row.kind, row.at, row.verb) for row in rows if row.id
    ]
    tally = [Group(verb, kind, count) for verb, kind, count in rows[0].groups or ()]
    return Listing(entries[:limit], tally, more=len(entries) > limit, total=rows[0].lines, items=rows[0].items)


def read_broad(tx: Transaction, selection: Selection, *, after: Place | None, limit: int) -> Listing:
    """Return a page as `read` does without grouping, for a selection of nothing but kinds and times.

    It counts the items without keeping them, and then walks an index for the page. With any other filter, the walk
    could pass every item again.
    """
    kinds = scans.rows(tx, selection, _OfKind, _TALLY)
    if not kinds:
        return Listing([], [], more=False)
    tier, at, key = after or (None, None, None)
    entries = selection.rows(
        tx,
        ListEntry,
        _PAGE_FROM_THE_INDEX,
        listed_kinds=[each.kind for each in kinds],
        newest=max(each.newest for each in kinds),
        tier=tier,
        at=at,
        key=key,
        limit=limit + 1,
    )
    tally = [Group(None, each.kind, each.items) for each in kinds]
    total = sum(each.items for each in kinds)
    return Listing(entries[:limit], tally, more=len(entries) > limit, total=total, items=total)


def doers(tx: Transaction, selection: Selection) -> list[DoerCount]:
    """Count each identity's selected actions, or without an activity filter the selected items that it wrote."""
    statement = "select {doer} as identity_id, count(*) from {entries} and {doer} is not null group by 1"
    return selection.rows(tx, DoerCount, statement)
