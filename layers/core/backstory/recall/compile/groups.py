"""What puts an item into a group: for working out each group's figure, and for selecting the items of one."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, tzinfo

from pydantic import TypeAdapter, ValidationError

from backstory.db import compose
from backstory.domain.errors import InvalidInput
from backstory.recall.compile.conditions import ASSIGNEES, LABELS, joined
from backstory.recall.compile.names import ResolvedNames
from backstory.recall.compile.values import Values
from backstory.recall.parse.periods import whole_unit
from backstory.recall.plan import filters as f
from backstory.recall.plan.model import TIME_UNITS, Group, GroupBy, Plan, TimeUnit
from backstory.store import file_paths
from backstory.store.selection import Clause, Selection

_FILTER: TypeAdapter[f.Filter] = TypeAdapter(f.Filter)

# Accounts that share a full name are counted as one person, as a question that names them answers them together.
ONE_PERSON = "case when position(' ' in w.name) > 0 then lower(w.name) else w.person_id::text end"
_IS_THE_PERSON = compose(
    """{identity} in (
        select identity_id from who w
        where workspace_id = %(workspace)s and identity_id <> all({left_out}) and ({with_bots} or not w.is_bot)
            and {one} in (select {one} from who w where workspace_id = %(workspace)s and person_id = {person})
    )""",
    one=ONE_PERSON,
)
_FILES = """(
    select array_agg({part}) from versions, unnest(files) path
    where id = {version} and ({folder} = '' or starts_with(path, {folder}))
)"""
# The folder that lies just below {folder}. A file that lies in {folder} itself is counted for that.
_SUBFOLDER = (
    "coalesce(nullif({folder} || coalesce(substring(substr(path, length({folder}) + 1) from '^[^/]*/'), ''), ''), './')"
)
_KEYS: dict[GroupBy, str] = {
    "assignee": compose("jsonb_array_elements_text({list})", list=ASSIGNEES),
    "label": compose("jsonb_array_elements_text({list})", list=LABELS),
    "project": "o.project_id::text",
    "file": compose("unnest({files})", files=compose(_FILES, part="path")),
    "folder": compose("unnest({files})", files=compose(_FILES, part=_SUBFOLDER)),
    "kind": "o.kind",
    "state": "{status}",
}


def key_of_item(plan: Plan, group_by: GroupBy, values: Values) -> str:
    """Return the SQL for the keys of the groups that the item `o` is in, by anything but a person or a time."""
    if group_by not in ("file", "folder"):
        return _KEYS[group_by]
    return compose(_KEYS[group_by], folder=compose("{value}::text", value=values.add(_folder_asked_about(plan))))


def narrowed(selection: Selection, plan: Plan, names: ResolvedNames, zone: tzinfo) -> Selection:
    """Narrow a plan's selection to the groups that it names.

    A filter would not do: the label `bug` also finds `kind/bug`, and a file is followed through its renames.
    """
    values = Values("in_group")
    for group in plan.in_groups or ():
        if group.by in TIME_UNITS:
            since, until = _period(group.by, group.key, zone)
            selection = replace(
                selection, since=max(since, selection.since or since), until=min(until, selection.until or until)
            )
        elif group.by == "person":
            selection = _done_by(selection, group, plan, names, values)
        else:
            wanted = values.add(str(group.id or group.key))
            fits = compose("{wanted} in (select {keys})", wanted=wanted, keys=key_of_item(plan, group.by, values))
            selection = _with_condition(selection, values.clause(fits))
    return selection


def as_filters(plan: Plan, zone: tzinfo) -> Plan:
    """Return a plan with the nearest filters in place of its groups, since those are what a follow-up can change."""
    for group in plan.in_groups or ():
        if group.by in TIME_UNITS:
            since, until = _period(group.by, group.key, zone)
            plan = _with_action(plan, since=since, until=until)
        elif group.by == "person":
            plan = _with_action(plan, by=[group.key])
        else:
            name = "path" if group.by in ("file", "folder") else group.by
            with suppress(ValidationError):  # no filter can hold a very long key; the scope tells what was used
                plan = plan.narrowed(_FILTER.validate_python({name: [group.key]}))
    return plan.changed(in_groups=None)


def _with_action(plan: Plan, **fields: object) -> Plan:
    others = [each for each in f.conjuncts(plan.where) if each != plan.main_filter]
    actions = f.any_of(action.model_copy(update=fields) for action in plan.main_actions)
    return plan.changed(where=f.all_of([*others, actions]))


def _done_by(selection: Selection, group: Group, plan: Plan, names: ResolvedNames, values: Values) -> Selection:
    """Keep one person's actions, or without an activity the items that they wrote."""
    activity = selection.activity if isinstance(selection.activity, Clause) else None  # a plan's is always a clause
    fits = compose(
        _IS_THE_PERSON,
        identity="identity_id" if activity else "o.author_id",
        person=values.add(group.id),
        left_out=values.add(names.identity_ids(plan.except_people or ())),
        with_bots=values.add(not plan.except_bots),
    )
    if not activity:
        return _with_condition(selection, values.clause(fits))
    own = values.clause(compose("select * from ({actions}) each where {fits}", actions=activity.text, fits=fits))
    return replace(selection, activity=Clause(own.text, {**activity.values, **own.values}))


def _with_condition(selection: Selection, added: Clause) -> Selection:
    if before := selection.condition:
        added = Clause(joined("and", [before.text, added.text]), {**before.values, **added.values})
    return replace(selection, condition=added)


def _period(unit: TimeUnit, key: str, zone: tzinfo) -> tuple[datetime, datetime]:
    """Return the start and the end of the time that has this key."""
    year, is_quarter, quarter = key.partition("-Q")
    try:
        first = date(int(year), 3 * int(quarter), 1) if is_quarter else date.fromisoformat(f"{key}-01-01"[:10])
        return whole_unit(unit, datetime.combine(first, time(), zone))
    except (ValueError, OverflowError):
        raise InvalidInput(f"is not the key of a {unit}", field="plan.in_groups") from None


def _folder_asked_about(plan: Plan) -> str:
    """Return the one folder that the plan is about, with its closing slash. It is empty if there is none."""
    paths = plan.paths
    if len(paths) != 1 or ("." in paths[0].rpartition("/")[2]):
        return ""
    return f"{file_paths.indexed(paths[0])}/"
