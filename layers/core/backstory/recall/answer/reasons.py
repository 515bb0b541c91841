"""An answer from threads that are read whole: how the matter ended, and then what people wrote of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from backstory.domain.aspects import Aspect
from backstory.history.reading import choice, outcome, threads
from backstory.history.reading.choice import Passage, Scored
from backstory.history.reading.features import Question
from backstory.history.reading.quotes import quote_of
from backstory.history.reading.threads import Thread
from backstory.index.candidates import QueryVector
from backstory.recall.answer import bearing, doers, wording
from backstory.recall.answer.bearing import Claim
from backstory.recall.answer.doers import Doer
from backstory.recall.answer.results import ResultCache
from backstory.recall.context import SearchContext
from backstory.recall.reply import Result
from backstory.store.item_summary import summarize
from backstory.text.commit_message import headline
from backstory.text.phrases import cite, day
from backstory.text.snippet import shortened

_THREADS_READ = 4
_LONGEST_TITLE = 70
NO_REASON = "No reason is recorded there"
ONLY_THE_NEAREST = "The nearest is:"
ONLY_THE_REMOVAL = "What was found is about removing this, and not about adding it."
_MISSING = {
    "reason": NO_REASON,
    "objections": "No objection is recorded there",
    "fix": "How it was fixed is not recorded there",
}


@dataclass(frozen=True)
class Read:
    """The best results' threads, with each sentence scored."""

    context: SearchContext
    cache: ResultCache
    results: Sequence[Result]
    threads: Sequence[Thread]
    scored: Scored
    numbers: dict[UUID, int]  # by thread, the number of the result that it is cited by

    def name_and_outcome(self, thread: Thread, *, with_title: bool = True) -> str:
        """Name a thread and say how it ended. There is no full stop."""
        opening = self.cache.items.get(thread.id) or self.cache.items[thread.parts[0].id]
        shown = summarize(opening)
        name = f"“{shortened(shown.title, _LONGEST_TITLE)}” ({shown.label})" if with_title else shown.label
        return f"{name} {outcome.told(opening, thread, self.cache.items, self.context.zone)}"


def read(
    context: SearchContext,
    cache: ResultCache,
    results: Sequence[Result],
    vector: QueryVector | None,
    claim: Claim | None = None,
) -> Read:
    """Read the threads of the best results, which must be loaded, for what the plan asks."""
    started = time.perf_counter()
    numbers: dict[UUID, int] = {}
    relevance: dict[UUID, float] = {}
    for number, result in _worth_reading(cache, results, claim or Claim()):
        thread_id = cache.items[result.id].thread_id
        numbers.setdefault(thread_id, number)
        relevance.setdefault(thread_id, result.score / (results[0].score or 1))
    loaded = threads.load(context.tx, context.selection, relevance, vector)
    numbers |= {thread.id: 1 for thread in loaded if thread.linked_as}
    cache.load(id_ for thread in loaded for id_ in (thread.id, thread.parts[0].id))
    sequels = (outcome.sequel(cache.items[each.id], each.links) for each in loaded if each.id in cache.items)
    cache.load(link.other_thread_id for link in sequels if link)
    scored = choice.score(Question(context.question.text, _aspect(context)), loaded)
    context.timings["read"] = time.perf_counter() - started
    return Read(context, cache, results, loaded, scored, numbers)


def _worth_reading(cache: ResultCache, results: Sequence[Result], claim: Claim) -> list[tuple[int, Result]]:
    """Return the best results with their numbers. If one removes the subject, the best that adds it is among them."""
    numbered = list(enumerate(results, 1))
    best = numbered[:_THREADS_READ]
    items = [cache.items[result.id] for result in results]
    if not any(bearing.takes_out(claim, item.title, item.body) for item in items[:_THREADS_READ]):
        return best
    adding = [each for each, item in zip(numbered, items, strict=True) if bearing.adds(claim, item.title, item.body)]
    return best + [each for each in adding[:1] if each not in best]


def answer(found: Read, claim: Claim | None = None, doer: Doer | None = None) -> str:
    """Say how the thread that holds the answer ended, and quote the best passages. The results get their quotes.

    A reason is taken only from the threads that bear out the question's `claim`. If none does, the answer says so.
    So it does if the change was not made by `doer`.
    """
    if not found.threads:
        return wording.compose(found.results, found.context.zone)
    if claim is None or _aspect(found.context) != "reason":
        return _from_threads(found, found.threads)
    if fitting := bearing.bearing_out(claim, found.threads):
        return _without_removals(found, claim, fitting, doer)
    doubt = f"Nothing found says that this was {claim.act.done}" if claim.act else "No reason for just this was found"
    return f"{doubt}. {ONLY_THE_NEAREST}\n{_from_threads(found, found.threads)}"


def _without_removals(found: Read, claim: Claim, fitting: Sequence[Thread], doer: Doer | None) -> str:
    """Word the answer so that the reason for removing something does not pass for the reason for adding it."""
    removing = [each for each in fitting if bearing.takes_out(claim, each.parts[0].title, each.parts[0].body)]
    if not removing:
        return _from_threads(found, fitting, doer)
    adding = [each for each in found.threads if bearing.adds(claim, each.parts[0].title, each.parts[0].body)]
    others = adding if fitting[0] in removing else [each for each in fitting if each not in removing]
    if not others:
        return f"{ONLY_THE_REMOVAL} {ONLY_THE_NEAREST}\n{_from_threads(found, removing)}"
    removal = cite(f"On removing it: {found.name_and_outcome(removing[0])}", found.numbers[removing[0].id])
    return f"{_from_threads(found, others, doer)}\n{removal}"


def _from_threads(found: Read, fitting: Sequence[Thread], doer: Doer | None = None) -> str:
    """Word the answer from some of the threads that were read."""
    passages = choice.passages(found.scored.within(fitting))
    aspect = _aspect(found.context)
    first = fitting[0]
    if not passages or (aspect in _MISSING and not choice.is_an_answer(passages, aspect)):
        beside_it = [each for each in passages if each.thread.place == first.place and not _is_title(each, first)]
        nearest = [_quoted(found, passage, first) for passage in beside_it]
        missing = _MISSING.get(aspect, "Nothing more is written there")
        verdict = f"{missing}, unless it is this:" if nearest else f"{missing}."
        return "\n".join([_heading(found, first), *_corrections(found, first, fitting, doer), verdict, *nearest])
    main = first if passages[0].thread.linked_as == threads.IN_CHAT else passages[0].thread
    in_order = sorted(passages, key=lambda passage: passage.thread is not main)
    quotes = [_quoted(found, passage, main) for passage in in_order]
    return "\n".join([_heading(found, main), *_corrections(found, main, fitting, doer), *quotes])


def _is_title(passage: Passage, thread: Thread) -> bool:
    """Say whether a passage only repeats a thread's title, as the body of a merge does."""
    opening = thread.parts[0]
    return headline(opening.title, opening.body).startswith(passage.text.rstrip("."))


def _corrections(found: Read, thread: Thread, fitting: Sequence[Thread], doer: Doer | None) -> list[str]:
    """Return a line on who did it, if the question names someone else."""
    rivals = [each for each in fitting if each is not thread and not each.linked_as]
    correction = doers.correction(found.context, doer, thread, rivals) if doer else None
    return [cite(correction, found.numbers[thread.id])] if correction else []


def _aspect(context: SearchContext) -> Aspect:
    return context.plan.read_for or "summary"


def _heading(found: Read, thread: Thread) -> str:
    number = found.numbers[thread.id]
    warning = "" if thread.linked_as else wording.dispute(found.results[number - 1])
    return cite(found.name_and_outcome(thread) + warning, number)


def _quoted(found: Read, passage: Passage, main: Thread) -> str:
    """Return a line that quotes a passage. One from another thread says how that ended, so that it cannot mislead."""
    number = found.numbers[passage.thread.id]
    result = found.results[number - 1]
    if not result.quotes:
        result.snippet = passage.text
    result.quotes.append(quote_of(passage))
    line = f"{passage.part.author or 'It says'}: “{passage.text}”"
    if passage.thread is not main and passage.part.kind == "message":
        channel = found.cache.items[passage.thread.parts[0].id].label
        line += f" (in {channel} on {day(passage.part.occurred_at, found.context.zone)})"
    elif passage.thread is not main:
        line += f" ({found.name_and_outcome(passage.thread, with_title=False)})"
    return cite(line, number)
