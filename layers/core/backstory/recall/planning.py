"""Getting the plan for a search: from the request itself, or by reading its question."""

import time
from dataclasses import replace

from backstory.assistant import ModelFailed, assistant_for
from backstory.recall import model_reading
from backstory.recall.compile import groups
from backstory.recall.context import SearchContext
from backstory.recall.parse import read as parser
from backstory.recall.parse.reading import Reading
from backstory.recall.plan.model import REFUSALS, Plan
from backstory.recall.stored_names import StoredNames
from backstory.store.selection import Selection

_REPLACED_BY_A_STRATEGY = ("define", "incident", "stuck")
_READ_BY_THE_MODEL = "The chat model read the question."


def read(context: SearchContext, known: StoredNames | None = None) -> Reading:
    """Return the plan to run, with how far it can be trusted to mean what was asked."""
    request = context.request
    if request.plan:
        return Reading(request.plan)
    started = time.perf_counter()
    known = known or StoredNames(context.tx, Selection(context.caller.clearance))
    reading = parser.read(context.question.text, known, context.now, _previous(context))
    context.timings["plan"] = time.perf_counter() - started
    if _is_in_doubt(reading) and context.mode != "fast":
        reading = _with_the_models_help(context, reading)
    if request.strategy != "auto" and reading.plan.operation in _REPLACED_BY_A_STRATEGY:
        text = reading.plan.text or context.question.text
        return replace(reading, plan=Plan(operation="search", where=reading.plan.where, text=text))
    return reading


def _previous(context: SearchContext) -> Plan | None:
    previous = context.request.previous
    return groups.as_filters(previous, context.zone) if previous else None


def _is_in_doubt(reading: Reading) -> bool:
    """Say whether the parser left words over, or refused the question."""
    return bool(reading.ignored) or any(plan.operation in REFUSALS for plan in reading.plan.questions())


def _with_the_models_help(context: SearchContext, attempt: Reading) -> Reading:
    """Return the chat model's reading of the question. Without a model, or if it fails, the parser's stands."""
    assistant = assistant_for(context.services, context.caller.workspace_id, context.caller.settings)
    if assistant is None:
        return attempt
    started = time.perf_counter()
    try:
        reading = model_reading.read(assistant, context.question.text, context.now, _previous(context), attempt)
    except ModelFailed as failure:
        context.degraded.append(f"The question was read without the chat model. {failure}")
        return attempt
    finally:
        context.timings["plan_by_model"] = time.perf_counter() - started
    context.notes.append(_READ_BY_THE_MODEL)
    return reading
