"""What a plan that reads threads changes in the other operations, as for "why was #12 closed?"."""

from dataclasses import replace

from backstory.history.reading import premises
from backstory.recall.answer import doers, reasons
from backstory.recall.answer.bearing import Claim
from backstory.recall.answer.results import ResultCache
from backstory.recall.context import Answer, SearchContext
from backstory.recall.plan.filters import Did, all_of, conjuncts
from backstory.recall.plan.model import ME, Plan


def added_to(context: SearchContext, found: Answer) -> Answer:
    """Return the answer with what its first result's thread says, if the plan asks for that."""
    plan = context.plan
    if (
        plan.operation == "search"
        or not plan.read_for
        or not found.results
        or found.is_refusal
        or context.request.cursor
    ):
        return found
    # What reverted or fixed an item is linked to it, and so is read with it.
    cache = ResultCache(context.tx, context.selection.unfiltered).load([found.results[0].id])
    read = reasons.read(context, cache, found.results[:1], None)
    if plan.operation == "lookup":
        doer = doers.named_in(context)
        question = doer.left_out_of(context.question.text) if doer else context.question.text
        found.answer = reasons.answer(read, Claim(premises.act_in(question)), doer)
    else:  # the other operations have found out for themselves what was done
        found.answer = f"{found.answer}\n{reasons.answer(read)}"
    found.is_computed = False  # the passages are a judgement
    return found


def needs_a_search(plan: Plan, found: Answer) -> bool:
    """Say whether a name's reason or fate was asked for, and the code knows nothing of it. A discussion still may."""
    return plan.operation in ("added", "removed") and plan.read_for is not None and not found.results


def with_people_as_hints(context: SearchContext) -> SearchContext:
    """Return a search that reads threads without its condition on people.

    In "why was Ada against Bo's cache", neither need have written what matches best. Their names count when passages
    are chosen. What only looked like a name is a word to search for.
    """
    plan = context.plan
    actions = [each for each in plan.required(Did) if each.by]
    if plan.operation != "search" or plan.read_for in (None, "evolution") or not actions:
        return context
    named = [name for action in actions for name in action.by or ()]
    strangers = [name for name in named if not context.names.people[name] and name != ME]
    times = [Did(did="authored", since=each.since, until=each.until) for each in actions if each.since or each.until]
    where = all_of([*(each for each in conjuncts(plan.where) if each not in actions), *times])
    text = " ".join([*strangers, plan.text or ""])
    people = {name: found for name, found in context.names.people.items() if name not in named}
    return replace(
        context,
        plan=plan.changed(where=where, text=text),
        names=replace(context.names, people=people),
        question=replace(context.question, topic=text),
    )
