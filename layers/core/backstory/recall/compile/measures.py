"""SQL for what can be measured of the item `o`: its replies, its last activity, and how long things took."""

from backstory.db import compose
from backstory.recall.plan.model import Measure

_SO_FAR = "coalesce(%(as_of)s::timestamptz, 'infinity')"

# Every item that the reader may see. A reply can be more restricted than its thread, and must then not be counted.
SEEN = compose("(select * from observations o where {readable} and o.occurred_at <= {so_far})", so_far=_SO_FAR)

_REPLIES = compose(
    """
    from {seen} reply
    where reply.thread_id = o.id and reply.id <> o.id and reply.kind in ('comment', 'review', 'message')
    """,
    seen=SEEN,
)
_FIRST_BY_ANOTHER_PERSON = compose(
    """(
        select min(reply.occurred_at) {replies} {only} and reply.author_id is distinct from o.author_id
            and not exists (
                select from who where workspace_id = o.workspace_id and identity_id = reply.author_id and is_bot
            )
    )""",
    replies=_REPLIES,
)
_CHANGES = compose(
    "transitions where workspace_id = o.workspace_id and observation_id = o.id and type = 'status' and at <= {so_far}",
    so_far=_SO_FAR,
)
_MERGED_AT = compose("(select min(at) from {changes} and value = 'merged')", changes=_CHANGES)
# An item that was reopened ended when it first ended after that.
_ENDED_AT = compose(
    """(
        select min(at) from {changes} and value = any(%(ended)s)
            and at >= coalesce((select max(at) from {changes} and value <> all(%(ended)s)), '-infinity')
    )""",
    changes=_CHANGES,
)
_ENDS: dict[Measure, str] = {
    "time_to_merge": _MERGED_AT,
    "time_to_close": _ENDED_AT,
    "time_to_first_review": compose(_FIRST_BY_ANOTHER_PERSON, only="and reply.kind = 'review'"),
    "time_to_first_reply": compose(_FIRST_BY_ANOTHER_PERSON, only=""),
    "time_open": compose("case when o.status is not null then coalesce({ended}, %(asked_at)s) end", ended=_ENDED_AT),
}
_DAYS = "(extract(epoch from {end} - o.occurred_at) / 86400)::float8"
_KINDS_OF_REPLIES: dict[Measure, str] = {
    "time_to_first_review": "'review'",
    "time_to_first_reply": "'comment', 'review', 'message'",
}
_UNTIL_FIRST_REPLY = compose(
    """
    select o.id, o.key, {days} as measured
    from (select o.id, o.author_id, o.occurred_at, {key} as key from {entries}) o left join (
        select * from {seen} reply where reply.kind in ({kinds}) and not exists (
            select from who where workspace_id = %(workspace)s and identity_id = reply.author_id and is_bot
        )
    ) reply on reply.thread_id = o.id and reply.id <> o.id and reply.author_id is distinct from o.author_id
    group by o.id, o.occurred_at, o.key
    """,
    days=compose(_DAYS, end="min(reply.occurred_at)"),
    seen=SEEN,
)

REPLY_COUNT = compose("(select count(*) {replies})", replies=_REPLIES)
LAST_ACTIVITY = compose(
    """greatest(
        o.occurred_at,
        (select max(part.occurred_at) from {seen} part where part.thread_id = o.id),
        (select max(at) from activity where workspace_id = o.workspace_id and observation_id = o.id and at <= {so_far})
    )""",
    seen=SEEN,
    so_far=_SO_FAR,
)


def days(measure: Measure) -> str:
    """Return the SQL for a duration in days, which is null for an item that has not got so far.

    The statement must give the present as the parameter `asked_at`.
    """
    return compose(_DAYS, end=_ENDS[measure])


def days_by_joining(measure: Measure) -> str | None:
    """Return a query for each selected item's id, {key} and duration, if the duration ends with a reply.

    It gives what `days` does. But as a join, Postgres may read all the replies at once where the items are many.
    """
    kinds = _KINDS_OF_REPLIES.get(measure)
    return kinds and compose(_UNTIL_FIRST_REPLY, kinds=kinds)
