"""The selected items in an order: the oldest, the latest, the most discussed, the slowest."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from backstory.db import compose
from backstory.domain.sighting import authoring_verb
from backstory.recall.answer.results import ResultCache
from backstory.recall.compile import measures
from backstory.recall.context import Answer, SearchContext
from backstory.recall.execute import figures, listing
from backstory.recall.plan.model import Plan
from backstory.recall.plan.wording import MEASURES
from backstory.recall.reply import Result
from backstory.store import scans
from backstory.text.phrases import capitalised, cite, counted, day, ordinal, uncited

_MOST_TOLD = 10
_SUPERLATIVES = {
    "newest": "latest",
    "oldest": "earliest",
    "most_comments": "most discussed",
    "fewest_comments": "least discussed",
    "longest_idle": "longest quiet",
    "slowest": "slowest",
    "fastest": "fastest",
}
_ASCENDING = ("oldest", "fewest_comments", "fastest")
_SECONDS = "extract(epoch from {moment})::float8"
_IDLE_DAYS = compose("extract(epoch from %(asked_at)s - {last})::float8 / 86400", last=measures.LAST_ACTIVITY)
_IN_ORDER = """
    with entry as materialized (
        select {distinct} o.id, o.thread_id, {when} as at, {verb} as verb, ({figure})::float8 as figure
        from {entries} {order}
    )
    select *, (select count(figure) from entry) as total from entry where figure is not null
    order by figure {direction}, at {direction}, id offset %(skipped)s limit %(most)s
"""
# An item that was acted on several times stands once.
_OF_ACTIONS = compose(_IN_ORDER, distinct="distinct on (o.id)", order="order by o.id, {when} {direction}")
_OF_ITEMS = compose(_IN_ORDER, distinct="", order="")
_FROM_THE_INDEX = """
    select o.id, o.thread_id, o.occurred_at as at, null::text as verb, {figure} as figure,
        (select count(*) from {entries}) as total
    from {entries} order by o.occurred_at {direction}, o.id offset %(skipped)s limit %(most)s
"""


class Ordered(NamedTuple):
    """An item, with the figure that gives it its place."""

    id: UUID
    thread_id: UUID
    at: datetime
    verb: str | None
    figure: float
    total: int  # of the items that have such a figure


def answer(context: SearchContext) -> Answer:
    """List the selected items in the plan's order, and name the first."""
    plan = context.plan
    page = context.page
    end = min(page.stop, plan.limit or page.stop)
    wanted = max(end - page.start, 0)
    rows = in_order(context, page.start, wanted + 1)  # one more shows whether the last is tied
    shown = rows[:wanted]
    cache = ResultCache(context.tx, context.selection.unfiltered)
    cache.load(id_ for row in shown for id_ in (row.id, row.thread_id))
    shown = [row for row in shown if row.id in cache.items]
    results = [_result(cache, row) for row in shown]

    superlative = _SUPERLATIVES[plan.item_order]
    ordered_count = rows[0].total if rows else 0
    total = min(max(ordered_count - _skipped(plan), 0), plan.limit or ordered_count)
    statement = f"Ordered the {context.words.items(ordered_count)}, the {superlative} first"
    if plan.item_order in ("slowest", "fastest"):
        statement += f" by their {MEASURES[plan.duration_measure]}"
    return Answer(
        _account(context, rows, results) if results else listing.nothing_listed(context),
        f"{statement}; showing {len(results)}.",
        results,
        searched=ordered_count,
        total=total,
        next_cursor=context.cursor_within(total),
        value=results[0].label if results and results[0].kind == "release" else None,
        is_computed=True,
    )


def in_order(context: SearchContext, start: int, most: int) -> list[Ordered]:
    """Return a stretch of the selected items in the plan's order, counted from the plan's `place`."""
    plan = context.plan
    selection = context.selection
    parts = {"figure": _figure(plan), "direction": "asc" if plan.item_order in _ASCENDING else "desc"}
    values = {"skipped": start + _skipped(plan), "most": most, "asked_at": selection.as_of or context.now}
    if context.is_broad and plan.item_order in ("newest", "oldest") and not selection.activity:
        return scans.rows(context.tx, selection, Ordered, compose(_FROM_THE_INDEX, **parts), **values)
    statement = compose(_OF_ACTIONS if selection.activity else _OF_ITEMS, **parts)
    return selection.rows(context.tx, Ordered, statement, **values)


def _skipped(plan: Plan) -> int:
    return (plan.place or 1) - 1


def _figure(plan: Plan) -> str:
    match plan.item_order:
        case "most_comments" | "fewest_comments":
            return measures.REPLY_COUNT
        case "longest_idle":
            return _IDLE_DAYS
        case "slowest" | "fastest":
            return measures.days(plan.duration_measure)
        case _:
            return compose(_SECONDS, moment="{when}")


def _result(cache: ResultCache, row: Ordered) -> Result:
    result = cache.result(row.id, row.id, 1.0, ["list"], frozenset())
    return result.with_action(row.verb or authoring_verb(result.kind), row.at)


def _account(context: SearchContext, rows: Sequence[Ordered], results: Sequence[Result]) -> str:
    plan = context.plan
    superlative = _SUPERLATIVES[plan.item_order]
    if plan.place:
        superlative = f"{ordinal(plan.place)} {superlative}"
    among = f"the {context.words.items(rows[0].total)}"
    told = [_line(context, row, result) for row, result in zip(rows, results[:_MOST_TOLD], strict=False)]
    if len(results) > 1:
        lines = [cite(line, number) for number, line in enumerate(told, 1)]
        return "\n".join([uncited(f"The {superlative} of {among}:"), *lines])
    if rows[0].total == 1:
        return f"{cite(told[0], 1)} It is the only {uncited(context.words.items(1).removeprefix('1 '))}."
    text = f"{cite(told[0], 1)} It is the {superlative} of {uncited(among)}."
    if len(rows) > 1 and rows[1].figure == rows[0].figure:
        text += " At least one other ties with it."
    return text


def _line(context: SearchContext, row: Ordered, result: Result) -> str:
    """Name an item with what gives it its place."""
    plan = context.plan
    by = f" by {result.actor.name}" if result.actor and result.action == authoring_verb(result.kind) else ""
    line = f"{capitalised(listing.mentioned(result))}, {result.action}{by} on {day(row.at, context.zone)}"
    match plan.item_order:
        case "most_comments" | "fewest_comments":
            return f"{line}, has {counted(round(row.figure), 'comment')}, reviews included"
        case "longest_idle":
            return f"{line}, has been quiet for {counted(int(row.figure), 'day')}"
        case "slowest" | "fastest":
            return f"{line}, has a {MEASURES[plan.duration_measure]} of {figures.days(row.figure)}"
        case _:
            return line
