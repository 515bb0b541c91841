"""Counts, shares and durations of the selected items: of them all, or for each person, time or place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from backstory.db import compose
from backstory.recall.compile import groups, measures
from backstory.recall.compile.conditions import Compiler
from backstory.recall.compile.values import Values
from backstory.recall.context import SearchContext
from backstory.recall.execute import calendar_units
from backstory.recall.plan.model import TIME_UNITS, GroupBy, Plan, Statistic, TimeUnit
from backstory.store import scans

_STATISTICS: dict[Statistic, str] = {
    "median": "percentile_cont(0.5) within group (order by measured)",
    "mean": "avg(measured)",
    "p90": "percentile_cont(0.9) within group (order by measured)",
    "p95": "percentile_cont(0.95) within group (order by measured)",
}
_COUNT = "count(*)"
_IN_ALL_GROUPS = "(select count(*) from (select distinct id from entry) each)"
_PERCENTAGE = "100 * avg(measured)"
_SEVERAL_FOR_AN_ITEM = ("assignee", "label", "file", "folder")

_NAME_OF_PROJECT = """(
    select name from project_names where workspace_id = %(workspace)s and project_id = key::uuid
    order by named_at desc, name limit 1
)"""

_SPAN = "select min({when}) as first, max({when}) as last from {entries}"
_SPAN_FROM_THE_INDEX = """
    select (select {when} from {entries} order by 1 limit 1) as first,
        (select {when} from {entries} order by 1 desc limit 1) as last
"""

# An item counts once in a group, however often it was acted on.
_OF_ITEMS = """
    with entry as materialized ({entry})
    select {label} as key, ({figure})::float8 as value, count(*) as items, count(measured) as measured,
        {in_all_groups} as in_all_groups, entry.key::text as stored_key
    from entry where key is not null group by entry.key
"""
_ITEM_IN_GROUP = "select {distinct} o.id, {key} as key, {measured} as measured from {entries}"
# Without the offset, Postgres expects as many months as there are moments, and so no gain from parallel workers.
# It must be written as a bigint: one that needs a cast is taken for a real offset, which rules workers out.
_COUNT_OF_EACH_KEY = """
    with entry as materialized (
        select key, count(*) as items from (select {key} as key from {entries} offset bigint '0') each group by key
    )
    select {label} as key, items::float8 as value, items, 0 as measured,
        (select sum(items) from entry)::bigint as in_all_groups, entry.key::text as stored_key
    from entry where key is not null
"""
_COUNT_OF_EACH_FILE = """
    with item as materialized (
        select files from (select {version} as id from {entries}) each join versions using (id) where files <> '{}'
    )
    select key, count(*)::float8 as value, count(*) as items, 0 as measured,
        (select count(*) from item) as in_all_groups, key as stored_key
    from (select unnest(files) as key from item) each group by key
"""
# Someone with several names is given by the one under which they did most of this, as git would give them.
_WITH_PEOPLE = compose(
    """
    with entry as materialized ({entry}), person as materialized (
        select doer, w.person_id, coalesce((
            select value from identity_names
            where workspace_id = %(workspace)s and identity_id = doer and kind = 'name'
            order by value = w.name desc, first_seen desc, value limit 1
        ), w.name) as name, {one} as one
        from (select distinct doer from entry) doers,
            lateral (select * from who where workspace_id = %(workspace)s and identity_id = doer limit 1) w
        where doer <> all(%(left_out)s) and (%(with_bots)s or not w.is_bot)
    )
    """,
    one=groups.ONE_PERSON,
)
_WITH_PEOPLE_OF_ITEMS = compose(
    _WITH_PEOPLE, entry="select o.id, {key} as key, {measured} as measured, {doer} as doer, {when} as at from {entries}"
)
# An item has one author, so counts can be taken for each account first, which spares sorting every item.
_COUNT_OF_EACH_AUTHOR = compose(
    """
    {with_people}
    select (array_agg(name order by items desc, name))[1] as key, sum(items)::float8 as value,
        sum(items)::bigint as items, 0 as measured, (array_agg(person_id order by items desc, name))[1] as person_id,
        min(at) as first_at, (select sum(items) from entry)::bigint as in_all_groups
    from entry join person using (doer) group by one
    """,
    with_people=compose(
        _WITH_PEOPLE, entry="select {doer} as doer, count(*) as items, min({when}) as at from {entries} group by 1"
    ),
)
_OF_EACH_PERSON = compose(
    """
    {with_people}
    select mode() within group (order by name) as key, ({figure})::float8 as value, count(*) as items,
        count(measured) as measured, mode() within group (order by person_id) as person_id, min(at) as first_at,
        {in_all_groups} as in_all_groups
    from (select distinct on (one, id) * from entry join person using (doer) order by one, id, at) each group by one
    """,
    with_people=_WITH_PEOPLE_OF_ITEMS,
)
_NUMBER_OF_PEOPLE = compose(
    """
    {with_people}
    select {label} as key, count(distinct one)::float8 as value, count(distinct id) as items, 0 as measured,
        entry.key::text as stored_key
    from entry join person using (doer) where key is not null group by entry.key
    """,
    with_people=_WITH_PEOPLE_OF_ITEMS,
)
_NUMBER_OF_AUTHORS = compose(
    """
    {with_people}
    select {label} as key, count(distinct one)::float8 as value, sum(items)::bigint as items, 0 as measured,
        entry.key::text as stored_key
    from entry join person using (doer) where key is not null group by entry.key
    """,
    with_people=compose(
        _WITH_PEOPLE, entry="select {key} as key, {doer} as doer, count(*) as items from {entries} group by 1, 2"
    ),
)


@dataclass(frozen=True)
class Figure:
    """What the plan's operation comes to, for one group of items."""

    key: str
    value: float | None  # None for a duration that no item has, or a share of nothing
    items: int
    measured: int  # how many of the items have the duration
    person_id: UUID | None = None  # these two are set in a group by person
    first_at: datetime | None = None
    in_all_groups: int | None = None  # how many items there are, each counted once
    stored_key: str | None = None  # differs from `key` for a project, where it is the id


class _Span(NamedTuple):
    first: datetime | None
    last: datetime | None


def overall(context: SearchContext) -> Figure:
    """Work out the plan's figure for all the selected items."""
    figures = _figures(context, Values("group"), key="''")
    return figures[0] if figures else _of_nothing(context, "")


def by_group(context: SearchContext, group_by: GroupBy) -> list[Figure]:
    """Work out the plan's figure for each group. Times come in their order, and others by their keys."""
    if group_by in TIME_UNITS:
        return _by_time(context, group_by)
    values = Values("group")
    key = "''" if group_by == "person" else groups.key_of_item(context.plan, group_by, values)
    figures = _figures(context, values, key=key, group_by=group_by)
    return sorted(figures, key=lambda figure: figure.key)


def _by_time(context: SearchContext, unit: TimeUnit) -> list[Figure]:
    """Group by the asker's calendar. A time in which nothing happened is a group too, since it may be the quietest."""
    selection = context.selection
    (span,) = selection.rows(context.tx, _Span, _SPAN_FROM_THE_INDEX if context.is_broad else _SPAN)
    if not (span.first and span.last):
        return []
    last = span.last
    if selection.until:
        last = max(last, min(selection.until, context.now) - datetime.resolution)
    starts = calendar_units.starts(unit, selection.since or span.first, last, context.zone)
    values = Values("group")
    key = compose("width_bucket({when}, {starts}::timestamptz[])", starts=values.add(starts))
    by_number = {figure.key: figure for figure in _figures(context, values, key=key)}
    figures = []
    for number, start in enumerate(starts, 1):
        figure = by_number.get(str(number)) or _of_nothing(context, "")
        figures.append(replace(figure, key=calendar_units.key_of(unit, start)))
    return figures


def _figures(context: SearchContext, values: Values, *, key: str, group_by: GroupBy | None = None) -> Sequence[Figure]:
    plan = context.plan
    selection = context.selection
    measured = "null::float8"
    figure = _COUNT
    if plan.operation == "duration":
        measured = measures.days(plan.duration_measure)
        figure = _STATISTICS[plan.statistic or "median"]
    elif plan.operation == "share" and plan.part:
        compiler = Compiler(context.tx, plan, context.names, context.now, context.zone, values)
        measured = compose("(({fits}) is true)::int", fits=compiler.condition(plan.part))
        figure = _PERCENTAGE
    counting = _counting(plan, group_by) if figure == _COUNT and not selection.activity else None
    statement = compose(
        counting or _measuring(plan, group_by),
        distinct="distinct" if selection.activity or group_by == "folder" else "",
        key=key,
        label=_NAME_OF_PROJECT if group_by == "project" else "key::text",
        measured=measured,
        figure=figure,
        in_all_groups=_IN_ALL_GROUPS if plan.group_by else "null::bigint",
    )
    parameters = {
        "asked_at": selection.as_of or context.now,
        "left_out": context.names.identity_ids(plan.except_people or ()),
        "with_bots": not plan.except_bots,
        **values.clause("").values,
    }
    if counting and context.is_broad:
        return scans.rows(context.tx, selection, Figure, statement, **parameters)
    return selection.rows(context.tx, Figure, statement, **parameters)


def _counting(plan: Plan, group_by: GroupBy | None) -> str | None:
    """Return a statement that counts items without sorting out repeats, if there is one for this grouping."""
    if group_by == "file" and not plan.paths and plan.operation != "count_people":
        return _COUNT_OF_EACH_FILE
    if group_by in _SEVERAL_FOR_AN_ITEM:
        return None
    if group_by == "person":
        return _COUNT_OF_EACH_AUTHOR
    return _NUMBER_OF_AUTHORS if plan.operation == "count_people" else _COUNT_OF_EACH_KEY


def _measuring(plan: Plan, group_by: GroupBy | None) -> str:
    """Return the statement for any other figure."""
    if group_by == "person":
        return _OF_EACH_PERSON
    if plan.operation == "count_people":
        return _NUMBER_OF_PEOPLE
    joining = measures.days_by_joining(plan.duration_measure) if plan.operation == "duration" else None
    return compose(_OF_ITEMS, entry=joining or _ITEM_IN_GROUP)


def _of_nothing(context: SearchContext, key: str) -> Figure:
    is_counted = context.plan.operation not in ("duration", "share")
    return Figure(key, 0 if is_counted else None, items=0, measured=0)
