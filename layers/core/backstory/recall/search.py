"""One search, from request to reply."""

import time
from dataclasses import replace
from functools import reduce
from uuid import UUID, uuid4

from backstory.db import Later
from backstory.db.best_effort import best_effort
from backstory.domain.caller import Caller
from backstory.inputs.times import in_utc
from backstory.recall import first_reads, planning, request_filters
from backstory.recall.answer import budget, choices, scope
from backstory.recall.answer.joining import joined
from backstory.recall.compile import names, references
from backstory.recall.context import Answer, Asked, SearchContext, refusal
from backstory.recall.execute.run import run
from backstory.recall.feedback import search_log
from backstory.recall.investigation import steps
from backstory.recall.parse.reading import Reading
from backstory.recall.plan.model import Plan
from backstory.recall.reply import Related, SearchReply
from backstory.recall.request import Filters, SearchRequest
from backstory.services import Services
from backstory.sources.citations import find_citations
from backstory.store.selection import Selection
from backstory.text.phrases import listed, uncited
from backstory.text.redact import redact
from backstory.topics import catalogue
from backstory.topics.catalogue import Topic
from backstory.workspaces.key_check import KeyCheck

_RESULTS_WITH_RELATED_PEOPLE = 5
_MOST_CITATIONS = 20
_NOT_LOGGED = "This search could not be logged, so it takes no feedback. The workspace's status tells an admin why."


def search(
    services: Services, caller: Caller, request: SearchRequest, key_check: KeyCheck | None = None
) -> SearchReply:
    """Answer a question from what the caller may see, and log that it was asked.

    With `key_check`, the caller is only presumed, and the first round trip confirms that.
    """
    started = time.perf_counter()
    context, found, reading = answer_request(services, caller, request, key_check)
    if context.mode == "investigate" and not request.cursor:
        found = steps.investigate(context, found, lambda step: answer_request(services, caller, step)[:2], started)
    reply = _reply(context, found, reading)
    reply.timings_ms = {name: _ms(seconds) for name, seconds in context.timings.items()}
    reply.timings_ms["total"] = _ms(time.perf_counter() - started)
    if request.token_budget:
        budget.fit(reply, request.token_budget)
    return reply


def answer_request(
    services: Services, caller: Caller, request: SearchRequest, key_check: KeyCheck | None = None
) -> tuple[SearchContext, Answer, Reading]:
    """Turn the request's question into a plan, unless it brings one, and run that."""
    tx = services.reader.statements(caller.workspace_id)
    readable = Selection(caller.clearance)
    asked = Asked(redact(request.query), topic="", asks=True, citations=[])
    started = time.perf_counter()
    first = first_reads.read(tx, readable, request, asked.text, key_check)
    timings = {"first_reads": time.perf_counter() - started}

    zone = request.timezone or caller.timezone
    now = in_utc(request.now or services.clock(), zone).astimezone(zone)
    filtered = request_filters.by_filters(tx, readable, request.filters or Filters(), zone)
    context = SearchContext(
        services,
        tx,
        caller,
        request,
        asked,
        filtered,
        now,
        zone,
        timings=timings,
        filtered=filtered,
        overview=first.overview,
    )

    reading = planning.read(context, first.names)
    context.notes.extend(reading.notes)
    answered = [_answer(context, plan, reading) for plan in reading.plan.questions()]
    context = answered[0][0]
    if len(answered) > 1:
        context = replace(context, plan=reading.plan)
    return context, reduce(joined, (answer for _, answer in answered)), reading


def _answer(context: SearchContext, plan: Plan, reading: Reading) -> tuple[SearchContext, Answer]:
    """Answer one question of the plan. The context that comes back is the one that it was answered in."""
    caller = context.caller
    request = context.request
    topic = redact(plan.text or "")
    cited = [*map(references.citation_of, plan.refs), *find_citations(topic)]
    asked = Asked(context.question.text or topic, topic, reading.asks, list(dict.fromkeys(cited))[:_MOST_CITATIONS])
    asker = str(caller.person_id) if caller.person_id else request.asker
    resolved = names.resolve(context.tx, Selection(caller.clearance), plan, asker, context.filtered.projects)
    context = replace(context, plan=plan.changed(text=topic or None), question=asked, names=resolved)
    if unknown := " ".join(request_filters.unknown_names(request.filters or Filters(), context.filtered)):
        return context, refusal(unknown)
    return run(context)


def _with_doubts(context: SearchContext, found: Answer, reading: Reading) -> str:
    """Return the answer, with what the asker should know of how the question was read."""
    lines = [found.answer]
    if reading.uncounted and not found.is_refusal:
        warning = f"“{reading.uncounted}” cannot be counted. What follows is of all {context.words.items()}."
        lines.insert(0, uncited(warning))
    for typed, meant in context.corrections.items():
        lines.append(uncited(f"Nothing has the word “{typed}”, so it was read as “{meant}”."))
    if found.is_computed:
        lines += map(uncited, reading.notes)
    if reading.ignored and not found.is_refusal:
        lines.append(uncited(f"Not understood, and so not used: {listed(f'“{word}”' for word in reading.ignored)}."))
    return "\n".join(lines)


def _reply(context: SearchContext, found: Answer, reading: Reading) -> SearchReply:
    """Log the search, and return its reply without timings."""
    search_id = context.request.continues or uuid4()
    topics = _log_and_load_topics(context, found, search_id)
    people = {result.actor.id: result.actor for result in found.results[:_RESULTS_WITH_RELATED_PEOPLE] if result.actor}
    return SearchReply(
        search_id=search_id,
        answer=_with_doubts(context, found, reading),
        value=found.value,
        groups=found.groups,
        results=found.results,
        people=found.people,
        choices=choices.offered(context.plan, found.rivals),
        states=found.states,
        entities=found.entities,
        environments=found.environments,
        related=Related(people=list(people.values()), topics=topics),
        trends=found.trends,
        steps=found.steps,
        total=found.total,
        scope=scope.describe(context, found, reading.ignored, is_sure=reading.is_sure),
        next_cursor=found.next_cursor,
        timings_ms={},
    )


def _log_and_load_topics(context: SearchContext, found: Answer, search_id: UUID) -> list[Topic]:
    """Log the search and load its related topics, in one round trip. A log that fails does not fail the search."""
    db = context.services.db  # not the replica, since both may write
    workspace_id = context.caller.workspace_id
    tx = db.statements(workspace_id)

    def ask_for_topics() -> Later[list[Topic]]:
        if not found.topic_ids:
            return lambda: []
        return catalogue.load(tx, context.selection, found.topic_ids, context.now)

    with best_effort("a search in the log") as attempt, tx.together(probing=True):
        topics = ask_for_topics()
        search_log.note(tx, context, search_id, found)
    if attempt.failure is None:
        db.search_log_failures.pop(workspace_id, None)
        return topics()
    db.search_log_failures[workspace_id] = attempt.failure
    context.degraded.append(_NOT_LOGGED)
    return ask_for_topics()()  # the first answer was lost with the pipeline


def _ms(seconds: float) -> float:
    return round(1000 * seconds, 1)
