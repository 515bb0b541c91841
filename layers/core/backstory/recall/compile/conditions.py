"""Compiling a plan's filters to conditions on the item `o`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

import numpy as np

from backstory.db import Transaction, compose
from backstory.history import commit_sql
from backstory.index import keywords
from backstory.index.postings import SECTION_BITS
from backstory.inputs.times import in_utc
from backstory.recall.compile import actions, measures
from backstory.recall.compile.names import ResolvedNames
from backstory.recall.compile.values import Values
from backstory.recall.plan import filters as f
from backstory.recall.plan.model import ME, MENTION_OF_ME, Plan
from backstory.store import file_paths
from backstory.store.selection import IN_STATUSES, ON_PATHS
from backstory.text.tokenize import terms

REPLY_KINDS = frozenset(("comment", "review", "message"))
_PARTS_OF_THREADS = REPLY_KINDS | {"commit"}

_IS_WRITTEN_BY = "o.author_id = any({doers})"  # which leaves out what they co-authored
_HAS_LANDED = compose("({commit} or o.kind = 'pull_request' and o.status = 'merged')", commit=commit_sql.HAS_LANDED)
# A commit of a pull request lands when that is merged.
_LANDED_AT = """case when o.kind = 'commit' and o.thread_id = o.id then o.occurred_at else (
    select min(at) from transitions
    where workspace_id = o.workspace_id and observation_id = o.thread_id and type = 'status' and value = 'merged'
) end"""
_IN_ENVIRONMENT = "lower(o.details ->> 'environment') ^@ any({names})"
_IS_ACTED_ON = "exists (select from ({actions}) act where act.id = o.id)"
_IS_BY_BOT = "exists (select from who where workspace_id = o.workspace_id and identity_id = o.author_id and is_bot)"
_IS_SELF_MERGED = """exists (
    select from activity
    where workspace_id = o.workspace_id and observation_id = o.id and verb = 'merged' and identity_id = o.author_id
)"""
# In these two, the inner `o` is a message, which the reader must be allowed to see as well.
_STARTS_A_THREAD = "o.id in (select o.thread_id from observations o where o.id <> o.thread_id and {readable})"
_IS_NAMED = """o.id in (
    select named.thread_id
    from (select o.id, o.project_id from observations o where o.kind = 'message' and {readable} and {fits}) said
    join links l on l.workspace_id = %(workspace)s and l.source_id = said.id
    join handles h on h.workspace_id = l.workspace_id and h.handle = l.handle
    join observations named on named.workspace_id = h.workspace_id and named.id = h.observation_id
    where cites(%(workspace)s, l.handle, l.scope, h.scope, said.project_id, named.project_id)
)"""
_LIST_IN_DETAILS = "case when jsonb_typeof(o.details -> {name}) = 'array' then o.details -> {name} else '[]' end"
LABELS = compose(_LIST_IN_DETAILS, name="'labels'")
ASSIGNEES = compose(_LIST_IN_DETAILS, name="'assignees'")
# Each of the item's labels in lower case, whole and without a prefix such as "type: " or "kind/".
NAMES_OF_LABELS = compose(
    """jsonb_array_elements_text({list}) label,
        unnest(array[lower(label), regexp_replace(lower(label), '^.*[:/] *', '')]) label_name""",
    list=LABELS,
)
_IS_LABELLED = compose("exists (select from {names} where label_name = any({labels}))", names=NAMES_OF_LABELS)
TRAITS: dict[f.Trait, str] = {
    "by_bot": _IS_BY_BOT,
    "assigned": compose("jsonb_array_length({list}) > 0", list=ASSIGNEES),
    "labelled": compose("jsonb_array_length({list}) > 0", list=LABELS),
    "merge_commit": compose("jsonb_array_length({list}) > 1", list=compose(_LIST_IN_DETAILS, name="'parents'")),
    "self_merged": _IS_SELF_MERGED,
    "starts_thread": _STARTS_A_THREAD,
}


@dataclass(frozen=True)
class Compiler:
    """Writes the SQL for one plan's filters. Every value goes into `values`, and none into the SQL."""

    tx: Transaction
    plan: Plan
    names: ResolvedNames
    now: datetime
    zone: tzinfo
    values: Values

    def condition(self, where: f.Filter) -> str:
        """Return the condition for a filter. It is null, and not false, for an item that lacks what it compares."""
        match where:
            case f.AllOf():
                return joined("and", [self.condition(part) for part in where.all])
            case f.AnyOf():
                return joined("or", [self.condition(part) for part in where.any])
            case f.Not(not_=f.Did(did=verb)) if verb != "authored":
                return compose("not {condition}", condition=self.condition(where.not_))  # lets Postgres anti-join
            case f.Not():
                return compose("({condition}) is not true", condition=self.condition(where.not_))
            case f.Did(did="authored"):
                return self._authored(where)
            case f.Did():
                return compose(_IS_ACTED_ON, actions=self.actions(where, on_threads=True))
            case f.Aged() | f.Idle() | f.Discussed() | f.Took() | f.BetweenReleases():
                return self._range(where)
            case f.Cited():
                return self._cited(where)
            case f.NamedBy():
                return compose(_IS_NAMED, fits=self.condition(where.named_by))
            case _:
                return self._property(where)

    def actions(self, action: f.Did, *, on_threads: bool) -> str:
        """Return the query for the actions that fit a filter, with the columns that `actions.py` describes."""
        doers = self.names.identity_ids(action.by) if action.by else None
        query = actions.of_verb(action.did, doers, self.values, on_threads=on_threads)
        window = self._between("at", self._moment(action.since), self._moment(action.until))
        return compose("select * from ({query}) each where {window}", query=query, window=window)

    def _authored(self, action: f.Did) -> str:
        conditions = [self._between("o.occurred_at", self._moment(action.since), self._moment(action.until))]
        if action.by:
            conditions.append(compose(_IS_WRITTEN_BY, doers=self.values.add(self.names.identity_ids(action.by))))
        return joined("and", conditions)

    def _property(self, where: f.Filter) -> str:
        add = self.values.add
        match where:
            case f.OfKind():
                return compose("o.kind = any({kinds})", kinds=add(where.kind))
            case f.InProject():
                ids = [id_ for name in where.project for id_ in self.names.projects[name]]
                return compose("o.project_id = any({ids})", ids=add(ids))
            case f.OnPath():
                return joined("or", [self._on_path(path) for path in where.path])
            case f.InState():
                return compose(IN_STATUSES, statuses=add([state.lower() for state in where.state]))
            case f.Labelled():
                return compose(_IS_LABELLED, labels=add([label.lower() for label in where.label]))
            case f.AssignedTo():
                # Items store their assignees as text, under whichever name their tool uses.
                people = self.names.everyone(where.assignee)
                spellings = [name for person in people for name in (person.name, *person.aliases)]
                return compose("o.details -> 'assignees' ?| {names}", names=add(spellings))
            case f.InEnvironment():
                return compose(_IN_ENVIRONMENT, names=add([name.lower() for name in where.environment]))
            case f.Mentions():
                return compose("{version} = any({versions}::bigint[])", versions=add(self._versions(where.mentions)))
            case f.Has():
                return TRAITS[where.has]
        raise TypeError(f"{where!r} has no condition")

    def _cited(self, where: f.Cited) -> str:
        ids = self.values.add([id_ for ref in where.ref for id_ in self.names.items[ref]])
        if _PARTS_OF_THREADS.isdisjoint(self.plan.kinds):
            return compose("o.id = any({ids})", ids=ids)
        return compose("(o.id = any({ids}) or o.thread_id = any({ids}))", ids=ids)

    def _versions(self, words: str) -> list[int]:
        """Return the versions whose text holds all of these words."""
        wanted = set(terms(self.names.full_name(ME) if words == MENTION_OF_ME else words))
        matches = keywords.match(self.tx, list(wanted))()
        if not wanted <= matches.postings.keys():
            return []
        versions = matches.versions
        for postings in matches.postings.values():
            versions = np.intersect1d(versions, postings["place"] >> SECTION_BITS)
        return list(versions.tolist())

    def _range(self, where: f.Aged | f.Idle | f.Discussed | f.Took | f.BetweenReleases) -> str:
        match where:
            case f.Aged():
                return self._days_ago("o.occurred_at", where.age_days)
            case f.Idle():
                return self._days_ago(measures.LAST_ACTIVITY, where.idle_days)
            case f.Discussed():
                most = where.comments.at_most
                return self._between(measures.REPLY_COUNT, where.comments.at_least, None if most is None else most + 1)
            case f.Took():
                return self._between(measures.days(where.measure), where.took_days.at_least, where.took_days.at_most)
            case f.BetweenReleases():
                return self._in_range(where.releases)

    def _in_range(self, wanted: f.ReleaseRange) -> str:
        """Return the condition for a range of releases. By dates, changes are kept to its project's merged work."""
        if wanted in self.names.code.in_range:
            return compose("o.id = any({ids}::uuid[])", ids=self.values.add(self.names.code.in_range[wanted]))
        found = self.names.code.ranges[wanted]
        after, up_to = (each and each.at + timedelta.resolution for each in (found.old, found.new))
        if not self.plan.is_about_changes:
            return self._between("o.occurred_at", after, up_to)
        conditions = [_HAS_LANDED, self._between(_LANDED_AT, after, up_to)]
        if found.project_ids:
            conditions.append(compose("o.project_id = any({ids})", ids=self.values.add(list(found.project_ids))))
        return joined("and", conditions)

    def _on_path(self, path: str) -> str:
        condition = compose(ON_PATHS, paths=self.values.add([file_paths.indexed(path)]))
        history = self.names.code.paths.get(path)
        if history and history.under_former_paths:
            earlier = compose("o.id = any({ids})", ids=self.values.add(history.under_former_paths))
            condition = joined("or", [condition, earlier])
        return joined("and", [condition, *self.not_of_other_files(path)])

    def not_of_other_files(self, path: str) -> list[str]:
        """Return the condition that leaves out files whose paths only end as this one does, if there are any."""
        history = self.names.code.paths.get(path)
        if not (history and history.of_other_files):
            return []
        return [compose("o.id <> all({ids})", ids=self.values.add(history.of_other_files))]

    def _days_ago(self, moment: str, bounds: f.Bounds) -> str:
        present = self._moment(self.plan.as_of) or self.now
        since = None if bounds.at_most is None else present - timedelta(days=bounds.at_most)
        until = None if bounds.at_least is None else present - timedelta(days=bounds.at_least)
        return self._between(moment, since, until)

    def _between(self, expression: str, first: object, after_last: object) -> str:
        """Return the condition that an expression lies in a range. An end that is None is open."""
        conditions = []
        if first is not None:
            conditions.append(compose("{it} >= {first}", it=expression, first=self.values.add(first)))
        if after_last is not None:
            conditions.append(compose("{it} < {after_last}", it=expression, after_last=self.values.add(after_last)))
        return joined("and", conditions)

    def _moment(self, moment: datetime | None) -> datetime | None:
        return moment and in_utc(moment, self.zone)


def joined(operator: str, conditions: Sequence[str]) -> str:
    """Join conditions by "and" or "or", in brackets. Where there is none, the result is true."""
    return compose("({conditions})", conditions=f" {operator} ".join(conditions) or "true")
