"""What every way of answering is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from uuid import UUID

from backstory.db import Transaction
from backstory.domain.caller import Caller
from backstory.domain.errors import InvalidInput
from backstory.graph.entities import Entity
from backstory.history.trace import DeploymentStatus
from backstory.index.overview import Overview
from backstory.recall.compile import selecting
from backstory.recall.compile.names import ResolvedNames
from backstory.recall.plan.filters import Did, InProject, OfKind, conjuncts
from backstory.recall.plan.model import Plan
from backstory.recall.plan.wording import PlanWording
from backstory.recall.reply import GroupValue, PersonResult, Result, StateResult, Step, Value
from backstory.recall.request import SearchRequest
from backstory.services import Services
from backstory.store.selection import Selection
from backstory.text.citations import Citation
from backstory.text.phrases import uncited
from backstory.topics.catalogue import Trend
from backstory.workspaces import stored_settings

BAD_CURSOR = "send the `next_cursor` of the page before, unchanged, with the same question"
NOTHING = Selection([], kinds=[])
_LONGEST_CURSOR = 9


@dataclass(frozen=True)
class Asked:
    """The words of a question, as far as ranking needs them."""

    text: str  # all of them
    topic: str  # those that say what it is about
    asks: bool  # it is a question, and not a title or a pasted text
    citations: list[Citation]


@dataclass(frozen=True)
class SearchContext:
    """One search: who asks, what was understood, and which items may be seen."""

    services: Services
    tx: Transaction
    caller: Caller
    request: SearchRequest
    question: Asked
    selection: Selection
    now: datetime
    zone: tzinfo
    degraded: list[str] = field(default_factory=list)  # any step adds a sentence when a part of it could not run
    timings: dict[str, float] = field(default_factory=dict)  # in seconds
    plan: Plan = field(default_factory=lambda: Plan(operation="list"))
    names: ResolvedNames = field(default_factory=ResolvedNames)
    filtered: Selection = NOTHING  # the selection before the plan narrowed it
    notes: list[str] = field(default_factory=list)  # any step adds a sentence on how it took the question
    corrections: dict[str, str] = field(default_factory=dict)  # what was searched for in place of each mistyped word
    overview: Overview | None = None  # of the indexes, if it was read before the question was parsed

    def following(self, plan: Plan) -> "SearchContext":
        """Return this search with another plan that uses the same names, such as one side of a comparison."""
        selection = selecting.narrowed(self.tx, self.filtered, plan, self.names, self.now, self.zone)
        return replace(self, plan=plan, selection=selection)

    @property
    def in_its_projects(self) -> Selection:
        """Return all that the reader sees in the projects that the plan or the request's filters name, or in any."""
        named = [name for each in self.plan.required(InProject) for name in each.project]
        ids = [id_ for name in named for id_ in self.names.projects[name]]
        return replace(self.filtered.unfiltered, projects=ids or self.filtered.projects)

    @property
    def is_broad(self) -> bool:
        """Tell whether only kinds, verbs and times narrow the question, so that an index in order of time suits it."""
        if self.filtered.is_filtered or self.plan.in_groups:
            return False
        filters = conjuncts(self.plan.where)
        return all(isinstance(each, OfKind) or (isinstance(each, Did) and not each.by) for each in filters)

    @property
    def words(self) -> PlanWording:
        """Return what puts the plan into words."""
        return PlanWording(self.plan, self.zone, self.names.full_name)

    @property
    def mode(self) -> str:
        """Return the request's mode, or else the workspace's."""
        return self.request.mode or stored_settings.of(self.caller).default_mode or "balanced"

    @property
    def grouped(self) -> bool:
        """Say whether a thread is shown as one result."""
        return self.request.group == "thread"

    @property
    def page(self) -> slice:
        """Return the part of a ranking that is asked for. Its cursor is the number of results to skip."""
        cursor = self.request.cursor or "0"
        if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= _LONGEST_CURSOR):
            raise InvalidInput(BAD_CURSOR, field="cursor")
        return slice(int(cursor), int(cursor) + self.request.limit)

    def cursor_within(self, count: int) -> str | None:
        """Return the next page's cursor, or None if `count` results end on this page."""
        return str(self.page.stop) if self.page.stop < count else None


@dataclass
class Answer:
    """What an operation found. `search` makes the reply of it."""

    answer: str
    statement: str  # what was done, for the scope
    results: list[Result] = field(default_factory=list)
    people: list[PersonResult] = field(default_factory=list)
    rivals: dict[str, list[PersonResult]] = field(default_factory=dict)  # by the name that fits them all
    states: list[StateResult] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    environments: list[DeploymentStatus] = field(default_factory=list)
    trends: list[Trend] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    topic_ids: list[UUID] = field(default_factory=list)
    style: str | None = None  # set when the results were ranked, with what each channel made of each
    parts: Mapping[UUID, Mapping[str, float]] = field(default_factory=dict)
    searched: int | None = None  # None has the selection counted
    not_embedded: int = 0
    total: int | None = None  # set when the results are a page of a complete list
    next_cursor: str | None = None
    value: Value = None
    groups: list[GroupValue] = field(default_factory=list)
    is_computed: bool = False  # it was worked out, and neither ranked nor estimated
    is_refusal: bool = False  # it says why there is no answer


def refusal(reason: str) -> Answer:
    """Return the answer that says why a question cannot be answered."""
    return Answer(uncited(reason), "Nothing was searched.", searched=0, is_refusal=True)
