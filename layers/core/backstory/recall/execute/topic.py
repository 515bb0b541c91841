"""A subject: the best matches, ranked."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from backstory.assistant import Assistant, ModelFailed
from backstory.history import changes
from backstory.history.changes import Change
from backstory.recall.answer import bearing, doers, evolution, passages, prompts, reasons, scope
from backstory.recall.answer.bearing import Claim
from backstory.recall.answer.doers import Doer
from backstory.recall.answer.reasons import Read
from backstory.recall.answer.wording import caveats, compose
from backstory.recall.context import Answer, SearchContext
from backstory.recall.ranking import folding, gate, supersession
from backstory.recall.ranking.hits import Hit, best_of_each_thread
from backstory.recall.ranking.rank import Ranking, rank
from backstory.recall.reply import Explanation, Result
from backstory.store import items

_MOST_READ = 8
_MOST_FOLDED_AWAY = 10
_FEWEST_IF_CUT_SHORT = 50  # no channel stops before it has found so many
_ENDS_EARLY = " The ranking ends here, but more may match: narrow it, or ask for a list of what mentions the words."


def answer(context: SearchContext) -> Answer:
    """Rank the selected items by the plan's subject."""
    return page_of(context, rank(context, context.question.topic))


def page_of(context: SearchContext, ranking: Ranking) -> Answer:
    """Return the page of a ranking that is asked for. Grouped, a thread stands once, and so does a change."""
    pool = ranking.pool
    hits = ranking.hits
    forms: dict[UUID, Change] = {}
    if context.grouped:
        hits, forms = _with_changes_folded(context, ranking, best_of_each_thread(hits))
    hits = supersession.settle(hits, ranking.cache, allowed=not context.selection.is_filtered)
    cache = ranking.cache.load(id_ for hit in hits[context.page] for id_ in (hit.id, hit.thread_id))
    page = [hit for hit in hits[context.page] if hit.id in cache.items]
    results = [folding.with_members(result, forms) for result in _present(context, ranking, page)]
    passages.add(context, ranking, page, results)
    for result, hit in zip(results, page, strict=True) if context.request.explain else ():
        result.explanation = _explained(ranking, hit)
    channels = " and ".join(["meaning"] * (pool.query_vector is not None) + ["keyword"] * pool.by_keyword)
    outcome = f"showing the best {len(results)}" if results else "none is relevant" if pool.hits else "none matched"
    next_cursor = context.cursor_within(len(hits))
    ending = _ENDS_EARLY if next_cursor is None and len(hits) >= _FEWEST_IF_CUT_SHORT else ""
    topics = Counter(topic for hit in page[:10] if (topic := cache.topics.get(hit.thread_id)))
    return Answer(
        _in_words(context, ranking, page, results),
        f"Searched {scope.selected(context, pool.searched)} by {channels}; {outcome}.{ending}",
        results,
        topic_ids=[topic for topic, _ in topics.most_common(3)],
        style=ranking.plan.style if ranking.plan.learns else None,
        parts={
            result.id: {name: hit.parts.get(name, 0) for name in ranking.plan.weights}
            for result, hit in zip(results, page, strict=True)
        },
        searched=pool.searched,
        not_embedded=pool.not_embedded,
        next_cursor=next_cursor,
    )


def _with_changes_folded(
    context: SearchContext, ranking: Ranking, threads: Sequence[Hit]
) -> tuple[list[Hit], dict[UUID, Change]]:
    """Return the hits with each change once, as far as the page reaches, and the changes by their hits' threads."""

    def changes_of(hits: Sequence[Hit]) -> dict[UUID, Change]:
        ids = (hit.thread_id for hit in hits)
        return changes.of_items(context.tx, context.selection, ids, ranking.cache.surroundings)

    reach = max(context.page.stop, supersession.LOOKED_AT)
    forms = changes_of(threads[:reach])
    folded = folding.folded(threads, forms)
    looked_at = {hit.thread_id for hit in threads[:reach]} | forms.keys()
    if all(hit.thread_id in looked_at for hit in folded[:reach]):
        return folded, forms
    # Folding has made room for further hits, which may be forms of one change too.
    forms = changes_of(threads[reach : reach + _MOST_FOLDED_AWAY]) | forms
    return folding.folded(threads, forms), forms


def _in_words(context: SearchContext, ranking: Ranking, page: Sequence[Hit], results: Sequence[Result]) -> str:
    """Word the answer: by the chat model, from the threads read whole, or from the results alone."""
    aspect = context.plan.read_for
    if not results or context.request.cursor or not (aspect or ranking.assistant):
        return compose(results, context.zone)
    if aspect == "evolution" and not ranking.assistant:
        return evolution.compose(results, context.question.topic, context.zone) or compose(results, context.zone)
    doer = doers.named_in(context) if aspect == "reason" else None
    claim = _claim(context, ranking, doer) if aspect == "reason" else None
    read = reasons.read(context, ranking.cache, results, ranking.pool.query_vector, claim)
    if ranking.assistant and (written := _written(ranking.assistant, ranking, page, read)):
        return written
    if not aspect:
        return compose(results, context.zone)
    return reasons.answer(read, claim, doer)


def _claim(context: SearchContext, ranking: Ranking, doer: Doer | None) -> Claim:
    """Return what the question takes for granted. Who did it is checked apart, and so is no part of the subject."""
    text, topic = context.question.text, context.question.topic
    if doer:
        text, topic = doer.left_out_of(text), doer.left_out_of(topic)
    return bearing.claim_of(text, topic, ranking.pool.matches.rarity)


def _written(assistant: Assistant, ranking: Ranking, page: Sequence[Hit], read: Read) -> str | None:
    """Return the model's own words, with what it must not leave unsaid. None means that it failed."""
    context = read.context
    count = max(read.numbers.values(), default=0)
    further = [gate.passage(ranking.cache, hit, set(ranking.pool.terms)) for hit in page[count:_MOST_READ]]
    room = assistant.room - sum(len(each.text) for each in further)
    try:
        text = assistant.answer(context.question.text, [*prompts.passages(read, room), *further])
    except ModelFailed as failure:
        context.degraded.append(f"The answer is put together from the results, and not written. {failure}")
        return None
    return "\n".join([text, *caveats(read.results[:_MOST_READ])])


def _explained(ranking: Ranking, hit: Hit) -> Explanation:
    parts = {name: part for name, part in hit.parts.items() if part and name in ranking.plan.weights}
    by_judge = "judged locally" if hit.judged and ranking.plan.judged else "not judged"
    return Explanation(
        ranks={name: 1 + sum(each.parts.get(name, 0) > part for each in ranking.hits) for name, part in parts.items()},
        contributions={name: round(part * ranking.plan.weights[name], 4) for name, part in parts.items()},
        gate=by_judge if hit.relevance is None else "passed by the chat model",
        relevance=hit.relevance,
    )


def _present(context: SearchContext, ranking: Ranking, hits: Sequence[Hit]) -> list[Result]:
    """A thread stands under its opening, unless that fails the filters: then the part that matched stands alone."""
    cache, terms = ranking.cache, set(ranking.pool.terms)
    openings = {hit.thread_id for hit in hits} if context.grouped else set()
    if openings and context.selection.is_filtered:
        openings = items.selected(context.tx, context.selection, openings)
    return [
        cache.result(hit.thread_id if hit.thread_id in openings else hit.id, hit.id, hit.score, hit.channels, terms)
        for hit in hits
    ]
