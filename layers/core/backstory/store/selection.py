"""Which items a question may see: the reader's access and the filters, as one SQL condition.

A selection runs statements over `observations o`, and fills these placeholders in them:

    {selected}  the whole condition: access, filters and activity
    {readable}  the reader's access alone
    {version}   the id of the item's text at the selection's time
    {status}    the item's status at that time
    {activity}  the query for the selected actions, if the selection has an activity filter
    {matching}  {selected} without the activity, for a statement that joins {activity} itself
    {entries}   the tables and the `where` clause that give a row for each selected action, or else for each item
    {when}, {doer}, {verb}  the time, the identity and the verb of such a row
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from psycopg import sql

from backstory.db import Later, Transaction, compose
from backstory.domain import statuses
from backstory.moved_names.fields import renamed_field
from backstory.store.activity_filter import WHEN, ActivityFilter

T = TypeVar("T")

# Under row-level security Postgres may not use its statistics for `<@`, and guesses that 1 row in 200 passes.
# Of `is not null` it guesses that nearly all do, which is the usual truth.
_IS_CLEARED = "(%(clearance)s::text[] is null or nullif({access} <@ %(clearance)s, false) is not null)"
READABLE = compose(_IS_CLEARED, access="access")  # for another table that has a column `access`
_READABLE_ITEM = compose(
    "o.workspace_id = %(workspace)s and {is_shown} and {is_cleared} and {is_within}",
    is_cleared=compose(_IS_CLEARED, access="o.access"),
)

_BY_AUTHORS = """o.id in (
    select observation_id from activity where workspace_id = %(workspace)s
        and identity_id = any(%(authors)s) and authored {in_window}
)"""
# The first half finds a path by its end. The second finds what lies in a folder, since '0' sorts just after '/'.
_TOUCHES = """
    select * from touches where workspace_id = %(workspace)s
        and name = split_part({path}, '/', -1) collate "C"
        and right('/' || path, length({path}) + 1) = '/' || {path}
    union all
    select * from touches where workspace_id = %(workspace)s
        and path > ({path} || '/') collate "C" and path < ({path} || '0') collate "C"
"""
# A commit that a rebase has replaced is kept for its links, and is counted nowhere.
IS_NOT_REWRITTEN = "(o.status is distinct from 'superseded' or o.kind <> 'commit')"
ON_PATHS = compose(
    """(o.id, {version}) in (
        select observation_id, version_id from unnest({paths}::text[]) wanted (path), lateral ({touches}) found
    )""",
    touches=compose(_TOUCHES, path="wanted.path"),
)
# Given one path as a constant, Postgres can tell a large folder from a file, and join each in the way that suits it.
_TOUCHES_OF_ONE_PATH = compose(_TOUCHES, path="(%(paths)s::text[])[1]")
_ON_ONE_PATH = compose(
    "(o.id, {version}) in (select observation_id, version_id from ({touches}) found)", touches=_TOUCHES_OF_ONE_PATH
)
_ON_ONE_PATH_OR_FORMER_ONES = compose(
    """(o.id, {version}) in (
        select observation_id, version_id from ({touches}) found
        union all
        select id, version_id from observations where workspace_id = %(workspace)s and id = any(%(under_former_paths)s)
    )""",
    touches=_TOUCHES_OF_ONE_PATH,
)
_IS_TOUCHED = compose(
    """
    select true from ({touches}) found,
        lateral (select from observations o where o.id = found.observation_id and {readable} limit 1) seen
    limit 1
    """,
    touches=_TOUCHES_OF_ONE_PATH,
)
# A past status is costly to look up, and the second half alone finds all that was open.
IN_STATUSES = """(
    (%(as_of)s::timestamptz is null or {statuses} <> array['open']) and {status} = any({statuses})
    or 'open' = any({statuses}) and {status} <> all(%(ended)s)
        and (%(as_of)s::timestamptz is not null or coalesce(o.details ->> 'stage', '') <> all(%(ended)s))
)"""

# The condition for each field of a selection. It applies where the field is not None.
_FILTERS = {
    "as_of": "o.occurred_at <= %(as_of)s",
    "kinds": "o.kind = any(%(kinds)s)",
    "sources": "o.source = any(%(sources)s)",
    "projects": "o.project_id = any(%(projects)s)",
    "authors": compose(_BY_AUTHORS, in_window=""),
    "assignees": "o.details -> 'assignees' ?| %(assignees)s",
    "paths": compose(ON_PATHS, paths="%(paths)s"),
    "statuses": compose(IN_STATUSES, statuses="%(statuses)s"),
}
_FILTERS_WITH_WINDOW = _FILTERS | {
    "since": "o.occurred_at >= %(since)s",
    "until": "o.occurred_at < %(until)s",
    # An authorship is dated as its item is, so the window narrows it too.
    "authors": compose(_BY_AUTHORS, in_window=compose("and {when}", when=compose(WHEN, at="at"))),
}

_WITH_ACTIVITY = "{matching} and o.id in (select id from ({activity}) act)"
_ENTRIES_OF_ITEMS = {
    "entries": "observations o where {matching}",
    "when": "o.occurred_at",
    "doer": "o.author_id",
    "verb": "null::text",
}
_ENTRIES_OF_ACTIONS = {
    "entries": "({activity}) act join observations o on o.id = act.id where {matching}",
    "when": "act.at",
    "doer": "act.identity_id",
    "verb": "act.verb",
}
_VERSION_THEN = "version_at(%(workspace)s, o.id, %(as_of)s)"
_STATUS_THEN = """(
    select value from transitions
    where workspace_id = o.workspace_id and observation_id = o.id and type = 'status' and at <= %(as_of)s
    order by at desc, tiebreak desc, value collate "C" desc limit 1
)"""


@dataclass(frozen=True)
class Clause:
    """SQL that was put together at run time, with the values that it names. It may use a selection's placeholders."""

    text: str
    values: Mapping[str, object]

    def statement(self) -> str:
        """Return the SQL, as an activity filter does."""
        return self.text


@renamed_field("deeds", "activity")
@dataclass(frozen=True)
class Selection:
    """The items that a reader may see and that pass the filters.

    None leaves a filter off, and an empty list matches nothing.
    With `activity`, `since` and `until` bound the time of the action rather than that of the item.
    """

    clearance: list[str] | None  # as `Caller.clearance`
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None  # read the texts and statuses of this time
    kinds: Sequence[str] | None = None
    sources: Sequence[str] | None = None
    projects: Sequence[UUID] | None = None
    authors: Sequence[UUID] | None = None
    assignees: Sequence[str] | None = None
    paths: Sequence[str] | None = None  # whole, or their ends, or folders
    statuses: Sequence[str] | None = None
    activity: ActivityFilter | Clause | None = None
    with_hidden: bool = False  # also what is in the trash, which only forgetting and restricting ask for
    condition: Clause | None = None  # anything else that the item `o` must fit
    under_former_paths: Sequence[UUID] = ()  # items that count as on the one path, which has been renamed since
    confined_to: Clause | None = None  # narrows the reader's access itself, so it holds where filters are dropped

    @property
    def is_filtered(self) -> bool:
        """Tell whether anything but the reader's access decides what is selected."""
        return self != Selection(self.clearance)

    @property
    def unfiltered(self) -> "Selection":
        """Return all that the same reader sees at the same time."""
        return Selection(self.clearance, as_of=self.as_of, with_hidden=self.with_hidden, confined_to=self.confined_to)

    def sees_a_change_to(self, tx: Transaction, indexed_path: str) -> bool:
        """Tell whether anything that the reader may see, filters aside, has touched a file or folder."""
        return bool(self.column(tx, _IS_TOUCHED, paths=[indexed_path]))

    def rows(self, tx: Transaction, row_type: type[T], template: str, /, **parameters: object) -> list[T]:
        """Run a statement with the placeholders that this module describes, and return its rows as `row_type`."""
        return self.rows_later(tx, row_type, template, **parameters)()

    def rows_later(self, tx: Transaction, row_type: type[T], template: str, /, **parameters: object) -> Later[list[T]]:
        """Queue a statement such as `rows` takes, inside `Transaction.together`."""
        return tx.rows_later(row_type, self._statement(template, parameters), **self._parameters() | parameters)

    def column(self, tx: Transaction, template: str, /, **parameters: object) -> list[Any]:
        """Run a statement such as `rows` takes, and return its first column."""
        return tx.column(self._statement(template, parameters), **self._parameters() | parameters)

    def query(self, tx: Transaction, template: str, **parameters: object) -> list[Any]:
        """Run a statement as `rows` does, with rows of no particular type. New code uses `rows`."""
        return self.later(tx, template, **parameters)()

    def later(self, tx: Transaction, template: str, **parameters: object) -> Later[list[Any]]:
        """Queue a statement as `rows_later` does, with rows of no particular type. New code uses `rows_later`."""
        return tx.later(self._statement(template, parameters), **self._parameters() | parameters)

    def _statement(self, template: str, parameters: Mapping[str, object]) -> bytes:
        """Fill the template's placeholders. A parameter that is itself SQL fills the placeholder of its name."""
        fragments = {name: part for name, part in parameters.items() if isinstance(part, sql.Composable)}
        if fragments:
            template = compose(template, **fragments)
        filters = _FILTERS if self.activity else _FILTERS_WITH_WINDOW
        if self.paths and len(self.paths) == 1:
            filters = filters | {"paths": _ON_ONE_PATH_OR_FORMER_ONES if self.under_former_paths else _ON_ONE_PATH}
        conditions = tuple(condition for name, condition in filters.items() if getattr(self, name) is not None)
        if self.condition:
            conditions += (self.condition.text,)
        activity = self.activity.statement() if self.activity else None
        within = self.confined_to.text if self.confined_to else "true"
        return _filled(
            template, conditions, activity, within, in_the_past=bool(self.as_of), with_hidden=self.with_hidden
        )

    def _parameters(self) -> dict[str, object]:
        """Return the values that the conditions name: each field, of the selection and of its activity filter."""
        parameters = vars(self) | {"ended": list(statuses.ENDED)}
        for part in (self.activity, self.condition, self.confined_to):
            if part:
                parameters |= part.values if isinstance(part, Clause) else vars(part)
        return parameters


@lru_cache(maxsize=512)
def _filled(
    template: str,
    conditions: tuple[str, ...],
    activity: str | None,
    within: str,
    *,
    in_the_past: bool,
    with_hidden: bool,
) -> bytes:
    """Return the finished statement. It is cached, since a search runs the same few with other values."""
    readable = compose(_READABLE_ITEM, is_shown="true" if with_hidden else "o.visible", is_within=within)
    version = _VERSION_THEN if in_the_past else "o.version_id"
    status = _STATUS_THEN if in_the_past else "o.status"
    fragments = {"readable": readable, "version": version, "status": status}
    fragments["matching"] = compose(" and ".join([readable, *conditions]), **fragments)
    fragments["selected"] = fragments["matching"]
    if activity:
        fragments["activity"] = compose(activity, **fragments)
        fragments["deeds"] = fragments["activity"]  # its name in 0.1.0
        fragments["selected"] = compose(_WITH_ACTIVITY, **fragments)
    for name, part in (_ENTRIES_OF_ACTIONS if activity else _ENTRIES_OF_ITEMS).items():
        fragments[name] = compose(part, **fragments)
    return compose(template, **fragments).encode()


UNRESTRICTED = Selection([])  # what stored aggregates are made from
ALL_STORED = Selection(None, with_hidden=True)
