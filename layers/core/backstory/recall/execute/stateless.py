"""Items with no recorded state. They may be open or may have ended, so a question about states cannot place them."""

from collections import Counter
from dataclasses import replace

from backstory.recall.compile.conditions import REPLY_KINDS
from backstory.recall.context import SearchContext
from backstory.recall.plan import filters as f
from backstory.recall.plan.model import ITEM_OPERATIONS, RANKED_OPERATIONS, TIME_UNITS, Group
from backstory.store.selection import Selection
from backstory.text.phrases import counted, listed

_USUAL_KINDS = ("issue", "pull_request", "incident")  # for a question that names none
_NEED_NO_STATE = REPLY_KINDS | {"commit"}
_ENDINGS = ("merged", "closed")
# For a past time, asking whether there was a status costs much less than asking which it was.
_KINDS_OF_STATELESS = """
    select o.kind from observations o where {selected} and o.kind = any(%(with_states)s)
        and (%(as_of)s::timestamptz is not null or o.status is null) and not exists (
            select from transitions
            where workspace_id = o.workspace_id and observation_id = o.id and type = 'status' and at <= %(as_of)s
        )
"""


def doubt(context: SearchContext) -> str | None:
    """Return a sentence that counts them, if the plan filters on a state and some fit the rest of it."""
    plan = context.plan
    if plan.refs or plan.operation in ITEM_OPERATIONS:
        return None
    is_ranked = plan.operation in RANKED_OPERATIONS
    if not any(isinstance(leaf, f.InState) or (_is_an_ending(leaf) and not is_ranked) for leaf in plan.leaves()):
        return None
    kinds = [kind for kind in plan.kinds or _USUAL_KINDS if kind not in _NEED_NO_STATE]
    if not plan.kinds and plan.main_verb == "merged":
        kinds = ["pull_request"]
    counts = Counter(_in_any_state(context).column(context.tx, _KINDS_OF_STATELESS, with_states=kinds))
    if not counts:
        return None
    items = listed(counted(count, kind) for kind, count in sorted(counts.items()))
    if context.selection.column(context.tx, _KINDS_OF_STATELESS, with_states=kinds):  # as for "not closed", or a share
        return f"That may be wrong, since no state is recorded for {items}."
    return f"That leaves out {items} with no recorded state."


def _is_an_ending(leaf: f.Filter) -> bool:
    return isinstance(leaf, f.Did) and leaf.did in _ENDINGS


def _in_any_state(context: SearchContext) -> Selection:
    """Return what the plan selects without its filters on states, and on who ended an item and when."""
    plan = context.plan
    kept = [
        each
        for each in f.conjuncts(plan.where)
        if not any(isinstance(leaf, f.InState) or _is_an_ending(leaf) for leaf in f.leaves(each))
    ]
    wider = plan.changed(where=f.all_of(kept))
    if plan.main_verb not in _ENDINGS:
        return context.following(wider).selection
    selection = context.following(wider.changed(verb=None, in_groups=_of_the_items(context))).selection
    # What was opened later cannot have ended in the period.
    return replace(selection, until=min(filter(None, (selection.until, context.selection.until)), default=None))


def _of_the_items(context: SearchContext) -> list[Group]:
    """Return the plan's groups without those of a person or a time, which tell of the ending."""
    return [each for each in context.plan.in_groups or () if each.by not in ("person", *TIME_UNITS)]
