"""The complete list of the selected items, newest first."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from backstory.domain.errors import InvalidInput
from backstory.domain.sighting import authoring_verb
from backstory.recall.answer.results import ResultCache
from backstory.recall.compile.conditions import REPLY_KINDS
from backstory.recall.context import BAD_CURSOR, Answer, SearchContext
from backstory.recall.plan.filters import BetweenReleases
from backstory.recall.reply import Result
from backstory.store import lists
from backstory.store.item_summary import titled
from backstory.store.lists import Group, Listing, Place
from backstory.text.phrases import cite, counted, listed, uncited

_EXAMPLES = 3
_IMPLIED = ("committed", "commented", "reviewed", "noted", "posted", "decided", "released", "deployed")
_VERBS_OF_STATUSES = {"success": "succeeded", "failure": "failed", "error": "failed", "commented": "commented on"}


def answer(context: SearchContext) -> Answer:
    """List the selected items, and say how many there are of each kind.

    A thread stands once, unless the question names the kinds or the path that it wants.
    """
    grouped = context.grouped and not context.selection.paths and not context.plan.kinds
    listing = _read(context, grouped=grouped)
    found = _as_answer(context, listing)
    if listing.items:
        heading = uncited(f"{context.words.items(listing.items)}:")
        found.answer = "\n".join([heading, *_lines(listing.tally, found.results)])
    return found


def page(context: SearchContext, *, grouped: bool) -> tuple[Answer, int]:
    """Return a page of the list for another operation to word, and the number of items on all pages."""
    listing = _read(context, grouped=grouped)
    return _as_answer(context, listing), listing.items


def nothing_listed(context: SearchContext) -> str:
    """Say that no item is selected."""
    if any(each.releases.unreleased for each in context.plan.required(BetweenReleases)):
        return "Nothing of the kind is unreleased."
    return uncited(f"Nothing of the kind is recorded: no {context.words.items()}.")


def mentioned(result: Result) -> str:
    """Name a result in a sentence. A reply has no title but its thread's."""
    return f"the {result.kind} on “{result.title}”" if result.kind in ("comment", "review") else titled(result)


def _read(context: SearchContext, *, grouped: bool) -> Listing:
    request = context.request
    selection = context.selection
    after = _place(request.cursor)
    if context.is_broad and not (grouped or selection.activity):
        return lists.read_broad(context.tx, selection, after=after, limit=request.limit)
    return lists.read(context.tx, selection, grouped=grouped, after=after, limit=request.limit)


def _as_answer(context: SearchContext, listing: Listing) -> Answer:
    cache = ResultCache(context.tx, context.selection.unfiltered)
    cache.load(id_ for row in listing.page for id_ in (row.id, row.thread_id))
    results = [
        cache.result(row.id, row.id, 1.0, ["list"], frozenset()).with_action(
            row.verb or authoring_verb(row.kind), row.at
        )
        for row in listing.page
        if row.id in cache.items
    ]
    threads = f", in {counted(listing.total, 'thread')}" if listing.total < listing.items else ""
    last = listing.page[-1] if listing.more else None
    return Answer(
        nothing_listed(context),
        f"Listed the {context.words.items(listing.items)}{threads}; showing {len(results)}.",
        results,
        searched=listing.items,
        total=listing.total,
        next_cursor=last and f"{last.tier}_{last.at.isoformat()}_{last.key}",
        value=listing.items,
        is_computed=True,
    )


def _lines(tally: Sequence[Group], results: Sequence[Result]) -> Iterator[str]:
    """Yield a line for each verb and kind, with its first few items."""
    for group in tally:
        verb = group.verb or authoring_verb(group.kind)
        members = [(n, each) for n, each in enumerate(results, 1) if (each.action, each.kind) == (verb, group.kind)]
        examples = [_example(result, number) for number, result in members[:_EXAMPLES]]
        if 0 < len(examples) < group.count:
            examples.append(f"{group.count - len(examples):,} more")
        parts = [_tallied(group)] if len(tally) > 1 or not examples else []
        yield ": ".join(filter(None, [*parts, listed(examples)])) + "."


def _example(result: Result, number: int) -> str:
    name = f"on “{result.title}”" if result.kind in ("comment", "review") else titled(result)
    return cite(name, number).removesuffix(".")


def _tallied(group: Group) -> str:
    items = counted(group.count, group.kind)
    is_implied = group.verb in _IMPLIED and (group.verb == authoring_verb(group.kind) or group.kind in REPLY_KINDS)
    if not group.verb or is_implied:
        return items
    return f"{items} {_VERBS_OF_STATUSES.get(group.verb, group.verb)}"


def _place(cursor: str | None) -> Place | None:
    if cursor is None:
        return None
    try:
        tier, at, key = cursor.split("_")
        return int(tier == "1"), datetime.fromisoformat(at), UUID(key)
    except ValueError:
        raise InvalidInput(BAD_CURSOR, field="cursor") from None
