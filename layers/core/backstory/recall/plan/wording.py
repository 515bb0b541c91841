"""A plan in words, so that the asker can check how the question was read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo

from dateutil.relativedelta import relativedelta

from backstory.domain.sighting import authoring_verb
from backstory.inputs.times import in_utc
from backstory.recall.plan import filters as f
from backstory.recall.plan.model import TIME_UNITS, Group, Measure, Plan
from backstory.text.phrases import counted, day, listed, minute, noun

MEASURES: dict[Measure, str] = {
    "time_to_merge": "time from opening to merge",
    "time_to_close": "time from opening to closing",
    "time_to_first_review": "time to the first review",
    "time_to_first_reply": "time to the first reply",
    "time_open": "time open",
}
_PARTICIPLES = {"any": "worked on", "commented": "commented on", "failed": "that failed"}
_TRAITS = {
    "by_bot": "by a bot",
    "assigned": "assigned",
    "labelled": "labelled",
    "merge_commit": "merging a branch",
    "starts_thread": "starting a thread",
    "self_merged": "merged by the author",
}


@dataclass(frozen=True)
class PlanWording:
    """Words one plan. `full_name` gives the name by which to show a person whom the plan names."""

    plan: Plan
    zone: tzinfo
    full_name: Callable[[str], str] = str

    def items(self, count: int | None = None) -> str:
        """Word the selected items, as in "12 pull requests in api, merged by Bo in 2025"."""
        ending = "" if count == 1 else "s"
        nouns = listed([noun(kind) + ending for kind in self.plan.kinds or ["item"]], "or")
        number = "" if count is None else f"{count:,}"
        return " ".join(filter(None, (number, nouns, self.conditions())))

    def objects(self, count: int | None = None) -> str:
        """Word the items to follow the plan's verb, as in "has merged" "12 pull requests in 2025"."""
        main = self.plan.main_filter
        if main and not (isinstance(main, f.Did) and not main.by):
            return self.items(count)
        others = f.all_of(each for each in f.conjuncts(self.plan.where) if each != main)
        when = window(main.since, main.until, self.zone) if isinstance(main, f.Did) else ""
        return f"{replace(self, plan=self.plan.changed(where=others, verb=None)).items(count)} {when}".strip()

    def conditions(self) -> str:
        """Word all that the selected items must fit, except for their kind."""
        filters = [each for each in f.conjuncts(self.plan.where) if not isinstance(each, f.OfKind)]
        if self.plan.verb not in (None, "any", "authored") and not self.plan.main_filter:
            filters += self.plan.main_actions
        phrases = [self.of(each) for each in filters]
        groups = [self._group(each) for each in self.plan.in_groups or ()]
        # "Merged by Bo" says all that "merged" does.
        phrases = [each for each in phrases if not any(group.startswith(f"{each} ") for group in groups)] + groups
        if self.plan.as_of:
            phrases.append(f"as of {day(in_utc(self.plan.as_of, self.zone), self.zone)}")
        return ", ".join(filter(None, phrases))

    def participle(self, verb: f.Verb) -> str:
        """Word what was done to the plan's items, as in "opened" or "commented on"."""
        if verb != "authored":
            return _PARTICIPLES.get(verb, verb)
        verbs = {authoring_verb(kind) for kind in self.plan.kinds}
        return "opened" if verbs == {"opened"} else "written"

    def who_is_left_out(self) -> str:
        """Say whom an answer about people does not count."""
        left_out = [self.people(self.plan.except_people, "and")] if self.plan.except_people else []
        if self.plan.except_bots:
            return f"Left out: {listed([*left_out, 'bots'])}."
        return f"Left out: {left_out[0]}. Bots count." if left_out else "Bots count."

    def people(self, names: Iterable[str], joint: str = "or") -> str:
        """List people by their full names."""
        return listed(dict.fromkeys(map(self.full_name, names)), joint)

    def of(self, where: f.Filter) -> str:
        """Word one filter, to follow a noun."""
        match where:
            case f.AllOf():
                return " and ".join(map(self.of, where.all))
            case f.AnyOf():
                return "either " + ", or ".join(map(self.of, where.any))
            case f.Not(not_=f.AllOf() | f.AnyOf() | f.Not()):
                return f"not ({self.of(where.not_)})"
            case f.Not():
                return f"not {self.of(where.not_)}"
            case f.Did():
                return self._action(where)
            case f.NamedBy():
                messages = Plan(operation="list", where=where.named_by).narrowed(f.OfKind(kind=["message"]))
                return f"named in {replace(self, plan=messages).items()}"
            case f.AssignedTo():
                return f"assigned to {self.people(where.assignee)}"
            case f.InState():
                now = "still" if where.state == ["open"] else "now"
                states = listed(where.state, "or")
                return states if self.plan.as_of else f"{now} {states}"
            case _:
                return _plain(where)

    def side(self, where: f.Filter, others: Sequence[f.Filter]) -> str:
        """Name one side of a comparison by what sets it apart: a person, a time or a project."""
        if isinstance(where, f.Did):
            rivals = [each for each in others if isinstance(each, f.Did)]
            if where.by and any(each.by != where.by for each in rivals):
                return self.people(where.by)
            if any((each.since, each.until) != (where.since, where.until) for each in rivals):
                return window(where.since, where.until, self.zone).removeprefix("in ").removeprefix("on ")
        if isinstance(where, f.OfKind):
            return listed([f"{noun(kind)}s" for kind in where.kind], "or")
        return self.of(where).removeprefix("in ").removeprefix("touching ")

    def _group(self, group: Group) -> str:
        done = self.participle(self.plan.main_verb)
        if group.by == "person":
            return f"{done} by {group.key}"
        return f"{done} in the {group.by} {group.key}" if group.by in TIME_UNITS else f"with the {group.by} {group.key}"

    def _action(self, action: f.Did) -> str:
        by = f"by {self.people(action.by)}" if action.by else ""
        when = window(action.since, action.until, self.zone)
        verb = self.participle(action.did)
        if action.did == "closed" and self.plan.kinds == ["pull_request"]:
            verb = "closed without merging"
        if verb == "written":  # "commits by Ada in May" needs no verb
            verb = ""
        if by and when.startswith("from "):
            by += ","
        return " ".join(filter(None, (verb, by, when)))


def _plain(where: f.Filter) -> str:
    """Word a filter that names no person and no time."""
    match where:
        case f.OfKind():
            return f"of kind {listed(map(noun, where.kind), 'or')}"
        case f.InProject():
            return f"in {listed(where.project, 'or')}"
        case f.OnPath():
            return f"touching {listed(where.path, 'or')}"
        case f.Labelled():
            return f"labelled {listed((f'“{each}”' for each in where.label), 'or')}"
        case f.InEnvironment():
            return f"to {listed(where.environment, 'or')}"
        case f.Cited(ref=["latest"]):
            return "with the highest final version"
        case f.Cited():
            return f"of {listed(where.ref, 'or')}"
        case f.Mentions():
            return f"mentioning “{where.mentions}”"
        case f.Has():
            return _TRAITS[where.has]
        case _:
            return _ranged(where)


def _ranged(where: f.Filter) -> str:
    match where:
        case f.Aged():
            return f"{_bounds(where.age_days, 'day')} old"
        case f.Idle():
            return f"quiet for {_bounds(where.idle_days, 'day')}"
        case f.Discussed():
            return f"with {_bounds(where.comments, 'comment')}"
        case f.Took():
            return f"with a {MEASURES[where.measure]} of {_bounds(where.took_days, 'day')}"
        case f.BetweenReleases(releases=f.ReleaseRange(unreleased=True)):
            return "in no final release yet"
        case f.BetweenReleases(releases=f.ReleaseRange(new_in=str(tag))):
            return f"new in {tag}"
        case f.BetweenReleases():
            after = where.releases.after and f"after {where.releases.after}"
            up_to = where.releases.up_to and f"up to {where.releases.up_to}"
            return " and ".join(filter(None, (after, up_to)))
    raise TypeError(f"{where!r} has no wording")


def _bounds(bounds: f.Bounds, unit: str) -> str:
    if bounds.at_most is None:
        return f"at least {counted(bounds.at_least or 0, unit)}"
    if bounds.at_most == 0:
        return f"no {unit}s"
    if bounds.at_least is None:
        return f"at most {counted(bounds.at_most, unit)}"
    if bounds.at_least == bounds.at_most:
        return counted(bounds.at_most, unit)
    return f"{bounds.at_least} to {counted(bounds.at_most, unit)}"


def window(since: datetime | None, until: datetime | None, zone: tzinfo) -> str:
    """Word a stretch of time, as in "in March 2026" or "since 2 March 2026". It is empty if there is none."""
    start = since and in_utc(since, zone).astimezone(zone)
    end = until and in_utc(until, zone).astimezone(zone)
    if start and end:
        return _closed_window(start, end, zone)
    if start:
        return f"since {_moment(start, zone)}"
    if end:
        return f"before {_moment(end, zone)}"
    return ""


def _closed_window(start: datetime, end: datetime, zone: tzinfo) -> str:
    if start.day == 1 and start.time() == time():
        if start.month == 1 and end == start + relativedelta(years=1):
            return f"in {start.year}"
        if end == start + relativedelta(months=1):
            return f"in {start:%B %Y}"
    first = _moment(start, zone)
    # A window that ends at midnight ends on the day before.
    last = day(end - timedelta(seconds=1), zone) if end.time() == time() else minute(end, zone)
    return f"on {first}" if first == last else f"from {first} to {last}"


def _moment(moment: datetime, zone: tzinfo) -> str:
    return day(moment, zone) if moment.time() == time() else minute(moment, zone)
