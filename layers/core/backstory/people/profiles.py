"""What a person works on, how, when and with whom; made only from what everyone may see."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from pgvector import HalfVector
from pydantic import BaseModel, Field

from backstory.db import Transaction, as_json, compose
from backstory.db.best_effort import best_effort
from backstory.graph import suggestions
from backstory.graph.suggestions import Suggestion
from backstory.index import vectors
from backstory.people import directory
from backstory.people.directory import Person
from backstory.people.grouping import SIMILAR
from backstory.ports import next_multiple
from backstory.services import Services
from backstory.store.selection import IS_NOT_REWRITTEN, UNRESTRICTED, Clause
from backstory.work import pending
from backstory.work.pending import WorkKind

DEBOUNCE = timedelta(minutes=5)
_ACTIONS_IN_CENTROID = 500  # the latest, since more would hardly move a mean
_ACTIONS_FOR_CONFIDENCE = 20  # with so many, a profile has about two thirds of its full confidence
_FOLDER_DEPTH = 2
_SHARES_SHOWN = 8
_COUNTED = replace(UNRESTRICTED, condition=Clause(IS_NOT_REWRITTEN, {}))
_ALIKE = 0.9  # the similarity of two centroids from which their people may be one


class Share(BaseModel):
    name: str
    count: int


class Collaborator(Share):
    id: UUID | None = None  # an earlier release kept only the name


class Profile(BaseModel):
    domains: list[Share] = Field(description="The commonest folders and subjects, of all their actions.")
    contributions: list[Share] = Field(description="All their actions, by verb.")
    kinds_of_work: list[Share] = Field(description="All their actions, by the category of the item.")
    active_hours: list[int] = Field(description="Acts in each hour of the day, in the workspace's time zone.")
    collaborators: list[Collaborator] = Field(description="Those with whom they share the most threads.")
    last_active: datetime | None
    confidence: float
    refreshed_at: datetime


class StoredProfile(NamedTuple):
    """A profile as it is stored. The centroid is the mean vector of the person's items, if any is embedded."""

    profile: dict[str, Any]
    centroid: HalfVector | None


@dataclass(frozen=True)
class _Action:
    """Something that the person did, with what is known of the item that they did it to."""

    item_id: UUID
    thread_id: UUID
    verb: str
    at: datetime
    hour: int  # in the workspace's time zone
    category: str | None
    topics: list[str]
    files: list[str]


@dataclass(frozen=True)
class _Collaboration:
    """Someone else's part in one of the person's threads."""

    item_id: UUID
    person_id: UUID
    name: str


@dataclass(frozen=True)
class _Draft:
    profile: Profile
    own: list[UUID]  # the items that the person last acted on
    inputs: list[UUID]  # every item that the profile rests on


def mark_stale(tx: Transaction, observation_ids: Sequence[UUID]) -> None:
    """Mark the profile of everyone who acted on these items as stale. Call `schedule` after the commit."""
    statement = """
        select distinct identity_id from activity
        where workspace_id = %(workspace)s and observation_id = any(%(ids)s)
    """
    pending.mark(tx, WorkKind.PROFILE, tx.column(statement, ids=list(observation_ids)))


def outdate_all(tx: Transaction) -> None:
    """Delete every profile, and mark each to be made again."""
    dropped = tx.column("delete from profiles where workspace_id = %(workspace)s returning person_id")
    pending.mark(tx, WorkKind.PROFILE, dropped)


def schedule(services: Services) -> None:
    """Set the timer that refreshes stale profiles.

    Call it after the marks are committed: the timer is then later than they are, and no mark is left out.
    """
    services.timers.set("profiles", next_multiple(services.clock(), DEBOUNCE))


def refresh_next(tx: Transaction, now: datetime) -> bool:
    """Refresh one stale profile, and return False if there is none."""
    stale = pending.peek(tx, WorkKind.PROFILE, 1)
    if not stale:
        return False
    identity_id = stale[0].subject
    person = directory.load(tx, [identity_id]).get(identity_id)
    pending.remove(tx, WorkKind.PROFILE, person.identity_ids if person else [identity_id])
    if person:
        refresh(tx, person, now)
    return True


def of(tx: Transaction, person: Person, now: datetime) -> tuple[Profile, list[float] | None]:
    """Return a person's profile and centroid.

    A profile that is missing, lacks its collaborators' ids, or rests on what has since been restricted, is made now.
    """
    statement = """
        select profile, centroid from profiles
        where workspace_id = %(workspace)s and person_id = %(id)s and all_unrestricted(workspace_id, inputs)
            and not profile @? '$.collaborators[*] ? (!exists(@.id))'
    """
    if stored := tx.row(StoredProfile, statement, id=person.id):
        return Profile(**stored.profile), _as_list(stored.centroid)
    draft = _draft(tx, person, now)
    with best_effort("a profile"):
        _store(tx, person, draft)
    return draft.profile, _as_list(tx.value(_CENTROID, own=draft.own, space=vectors.serving_space_id(tx)))


def refresh(tx: Transaction, person: Person, now: datetime) -> StoredProfile:
    """Make a person's profile again, and return the row that is stored."""
    return _store(tx, person, _draft(tx, person, now))


def _as_list(centroid: HalfVector | None) -> list[float] | None:
    return None if centroid is None else centroid.to_list()


def _draft(tx: Transaction, person: Person, now: datetime) -> _Draft:
    """Make a profile from all of the person's activity. Writes nothing."""
    actions = _COUNTED.rows(tx, _Action, _ACTIONS, ids=person.identity_ids)
    threads = list({action.thread_id for action in actions})
    collaborations = _COUNTED.rows(tx, _Collaboration, _COLLABORATIONS, threads=threads, ids=person.identity_ids)
    hours = Counter(action.hour for action in actions)
    enough_seen = 1 - math.exp(-len(actions) / _ACTIONS_FOR_CONFIDENCE)
    profile = Profile(
        domains=_shares(Counter(domain for action in actions for domain in _domains_of(action)))[:_SHARES_SHOWN],
        contributions=_shares(Counter(action.verb for action in actions)),
        kinds_of_work=_shares(Counter(action.category for action in actions if action.category)),
        active_hours=[hours[hour] for hour in range(24)],
        collaborators=_closest(collaborations),
        last_active=actions[0].at if actions else None,
        confidence=round(person.confidence * enough_seen, 2),
        refreshed_at=now,
    )
    own = [action.item_id for action in actions[:_ACTIONS_IN_CENTROID]]
    inputs = {action.item_id for action in actions} | {each.item_id for each in collaborations}
    return _Draft(profile, own=own, inputs=list(inputs))


def _closest(collaborations: Sequence[_Collaboration]) -> list[Collaborator]:
    """Return those who share the most threads with the person. Namesakes are counted apart."""
    counts = Counter((each.person_id, each.name) for each in collaborations)
    return [Collaborator(id=id_, name=name, count=count) for (id_, name), count in counts.most_common(_SHARES_SHOWN)]


def _domains_of(action: _Action) -> list[str]:
    """Return the subjects of an action's item, and the top folders of its files."""
    if action.verb == "posted":  # chatting about a subject is not working on it
        return []
    domains = set(action.topics)
    for path in action.files:
        if folders := path.split("/")[:-1]:
            domains.add("/".join(folders[:_FOLDER_DEPTH]) + "/")
    return sorted(domains)


def _store(tx: Transaction, person: Person, draft: _Draft) -> StoredProfile:
    """Store a profile with its centroid, and suggest the people who may be the same person."""
    tx.run(
        "delete from profiles where workspace_id = %(workspace)s and person_id = any(%(ids)s)", ids=person.identity_ids
    )
    (saved,) = tx.rows(
        StoredProfile,
        _SAVE,
        id=person.id,
        own=draft.own,
        space=vectors.serving_space_id(tx),
        inputs=draft.inputs,
        profile=as_json(draft.profile.model_dump(mode="json")),
    )
    if saved.centroid and not person.is_bot:
        alike = tx.column(_BEHAVING_ALIKE, id=person.id, name=person.name, centroid=saved.centroid, alike=_ALIKE)
        reason = "They share a first name, and work on the same things."
        suggestions.add(tx, (Suggestion("identity", person.id, other, SIMILAR, reason) for other in alike))
    return saved


def _shares(counts: Counter[str]) -> list[Share]:
    """Return counts as shares, the largest first."""
    return [Share(name=name, count=count) for name, count in counts.most_common()]


_ACTIONS = """
    select o.id as item_id, o.thread_id, a.verb, a.at, s.category, coalesce(s.topics, array[]::text[]) as topics,
        extract(hour from a.at at time zone (select timezone from workspaces where id = %(workspace)s))::int as hour,
        (select files from versions where id = o.version_id) as files
    from activity a
    cross join lateral (select * from observations o where o.id = a.observation_id and {selected} limit 1) o
    left join lateral (
        select * from assessments where workspace_id = %(workspace)s and observation_id = o.id limit 1
    ) s on true
    where a.workspace_id = %(workspace)s and a.identity_id = any(%(ids)s) order by a.at desc
"""
_COLLABORATIONS = """
    select distinct on (w.name, w.person_id, o.thread_id) o.id as item_id, w.person_id, w.name from observations o
    cross join lateral (
        select identity_id from activity where workspace_id = %(workspace)s and observation_id = o.id offset 0
    ) a
    cross join lateral (select * from who where workspace_id = %(workspace)s and identity_id = a.identity_id limit 1) w
    where o.thread_id = any(%(threads)s) and {selected} and a.identity_id <> all(%(ids)s) and not w.is_bot
"""
_CENTROID = """
    select l2_normalize(avg(embedding)) from embeddings
    where space_id = %(space)s and observation_id = any(%(own)s) and is_current and part = 0
"""
_SAVE = compose(
    """
    insert into profiles values (%(workspace)s, %(id)s, %(inputs)s::uuid[], %(profile)s, ({centroid}))
    on conflict (person_id, workspace_id) do update
    set (inputs, profile, centroid) = (excluded.inputs, excluded.profile, excluded.centroid)
    returning profile, centroid
    """,
    centroid=_CENTROID,
)
_BEHAVING_ALIKE = """
    select distinct p.person_id from persons p join profiles f using (workspace_id, person_id)
    where workspace_id = %(workspace)s and p.person_id <> %(id)s
        and (lower(p.name) = lower(split_part(%(name)s, ' ', 1)) or lower(split_part(p.name, ' ', 1)) = lower(%(name)s))
        and case when vector_dims(centroid) = vector_dims(%(centroid)s)
            then -(centroid <#> %(centroid)s) > %(alike)s end
"""
