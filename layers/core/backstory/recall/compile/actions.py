"""What each verb of a plan means, as a query for the actions that fit it.

Each query has the columns id (of the item acted on), at, verb and identity_id.
"""

from collections.abc import Sequence
from uuid import UUID

from backstory.db import compose
from backstory.domain import statuses
from backstory.recall.compile.measures import SEEN
from backstory.recall.compile.values import Values
from backstory.recall.plan.filters import Verb

_CLOSINGS = (*statuses.FIXED, *statuses.CANCELED)
_REPLY_KINDS = {"reviewed": ("review",), "approved": ("review",), "commented": ("comment", "review", "message")}

_DONE = """
    select observation_id as id, at, verb, identity_id from activity a where workspace_id = %(workspace)s and {only}
"""
_DONE_IN_THREADS = compose(
    """
    select part.thread_id as id, a.at, a.verb, a.identity_id
    from activity a join {seen} part on part.id = a.observation_id where a.workspace_id = %(workspace)s
    """,
    seen=SEEN,
)
_APPEARED = """
    select id, occurred_at as at, null::text as verb, author_id as identity_id from observations
    where workspace_id = %(workspace)s and {only}
"""
_REPLIED = compose(
    """
    select {subject} as id, reply.occurred_at as at, {named}::text as verb, reply.author_id as identity_id
    from {seen} reply where reply.kind = any({kinds}) and {only}
    """,
    seen=SEEN,
)
# GitHub files an author's answer to a reviewer as a review.
_NOT_BY_ITS_AUTHOR = """reply.author_id is distinct from (
    select author_id from observations
    where workspace_id = reply.workspace_id and id = reply.thread_id and id <> reply.id
)"""
_IS_FIX = """a.verb in ('committed', 'opened') and exists (
    select from assessments s join observations i on i.workspace_id = s.workspace_id and i.id = s.observation_id
    where s.workspace_id = a.workspace_id and s.observation_id = a.observation_id
        and s.category = 'fix' and i.kind <> 'issue'
)"""

_OTHER_CHANGES = (
    "transitions where workspace_id = t.workspace_id and observation_id = t.observation_id and type = 'status'"
)
# A transition that only repeats the status before it reaches nothing.
_REACHED = """
    select observation_id as id, at, value as verb, {who} as identity_id from transitions t
    where workspace_id = %(workspace)s and type = 'status' and value = any({reached}) and {only}
        and {is_no_repeat}
"""
_DIFFERS_FROM_THE_LAST = compose(
    """not exists (
        select from transitions same
        where workspace_id = t.workspace_id and observation_id = t.observation_id and type = 'status'
            and value = t.value and at < t.at and not exists (
                select from {others} and at < t.at
                    and (at, tiebreak, value collate "C") > (same.at, same.tiebreak, same.value)
            )
    )""",
    others=_OTHER_CHANGES,
)
# A merge cannot be undone, so this cheaper test does for it.
_IS_THE_FIRST = compose("not exists (select from {others} and value = 'merged' and at < t.at)", others=_OTHER_CHANGES)
_STILL_STANDS = compose(
    """not exists (
        select from {others} and (at, tiebreak) > (t.at, t.tiebreak)
            and at <= coalesce(%(as_of)s::timestamptz, 'infinity') and (value <> all(%(ended)s) or value = 'merged')
    )""",
    others=_OTHER_CHANGES,
)
# Some tools say who did it only beside the transition.
_WHO_CHANGED_IT = """coalesce(actor_id, (
    select identity_id from activity
    where workspace_id = t.workspace_id and observation_id = t.observation_id and verb = t.value
    order by at desc limit 1
))"""
_ITS_AUTHOR = "(select author_id from observations where workspace_id = t.workspace_id and id = t.observation_id)"
_WAS_NOT_MERGED = """not exists (
    select from observations where workspace_id = a.workspace_id and id = a.observation_id and status = 'merged'
)"""
# A history from git alone knows of no other way to land than as a commit.
_IS_RELEASE_OR_ONLY_COMMIT = compose(
    """(
        kind = 'release' or kind = 'commit' and not exists (select from {seen} other where other.kind = 'pull_request')
    )""",
    seen=SEEN,
)


def of_verb(verb: Verb, doers: Sequence[UUID] | None, values: Values, *, on_threads: bool) -> str:
    """Return the query for the actions that a verb means, by these identities or by anyone.

    With `on_threads`, a review or comment counts as done to its thread.
    """
    query = " union all ".join(_queries(verb, values, by_someone=doers is not None, on_threads=on_threads))
    if doers is None:
        return query
    return compose(
        "select * from ({query}) each where identity_id = any({doers})", query=query, doers=values.add(doers)
    )


def _queries(verb: Verb, values: Values, *, by_someone: bool, on_threads: bool) -> list[str]:
    match verb:
        case "any" if on_threads:
            return [_DONE_IN_THREADS]
        case "any":
            return [compose(_DONE, only="true"), compose(_APPEARED, only="author_id is null")]
        case "authored":
            return [compose(_APPEARED, only="true")]
        case "reviewed" | "approved" | "commented":
            return [_replied(verb, values, on_threads=on_threads)]
        case "reopened":
            return [_done(["reopened"], values)]
        case "shipped":
            return [
                _reached(statuses.SHIPPED, values, who=_ITS_AUTHOR),
                compose(_APPEARED, only=_IS_RELEASE_OR_ONLY_COMMIT),
            ]
        case "failed":
            return [
                _reached(statuses.FAILED, values, who=_ITS_AUTHOR),
                compose(_APPEARED, only="kind in ('incident', 'error')"),
            ]
        case _:
            return _endings(verb, values, by_someone=by_someone)


def _endings(verb: Verb, values: Values, *, by_someone: bool) -> list[str]:
    """Return the queries for merging, closing, resolving or fixing.

    What someone closed stays their action when it is reopened. But "closed in May" means those that stayed closed.
    """
    reached = {"merged": ("merged",), "closed": _CLOSINGS}.get(verb, statuses.FIXED)
    if by_someone:
        queries = [_done(reached, values, only="true" if verb == "merged" else _WAS_NOT_MERGED)]
    else:
        queries = [_reached(reached, values, only="true" if verb == "merged" else _STILL_STANDS)]
    if verb == "fixed":
        queries.append(compose(_DONE, only=_IS_FIX))
    return queries


def _done(verbs: Sequence[str], values: Values, only: str = "true") -> str:
    return compose(_DONE, only=compose("verb = any({verbs}) and {only}", verbs=values.add(list(verbs)), only=only))


def _reached(reached: Sequence[str], values: Values, only: str = "true", who: str = _WHO_CHANGED_IT) -> str:
    is_no_repeat = _IS_THE_FIRST if list(reached) == ["merged"] else _DIFFERS_FROM_THE_LAST
    return compose(_REACHED, reached=values.add(list(reached)), only=only, who=who, is_no_repeat=is_no_repeat)


def _replied(verb: Verb, values: Values, *, on_threads: bool) -> str:
    conditions = ["true" if verb == "commented" else _NOT_BY_ITS_AUTHOR]
    if verb == "approved":
        conditions.append("reply.status = 'approved'")
    return compose(
        _REPLIED,
        subject="reply.thread_id" if on_threads else "reply.id",
        named=values.add(verb),
        kinds=values.add(list(_REPLY_KINDS[verb])),
        only=" and ".join(conditions),
    )
