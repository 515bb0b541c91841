"""The ranker: from a topic to hits in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from backstory.assistant import Assistant, assistant_for
from backstory.graph.links import Link
from backstory.recall.answer.results import ResultCache
from backstory.recall.context import SearchContext
from backstory.recall.ranking import abstention, features, fusion, gate, graph, judge, signals, spelling
from backstory.recall.ranking.channels import ALWAYS_JUDGED, JUDGED, RankingPlan, plan_for
from backstory.recall.ranking.gather import Pool, gather
from backstory.recall.ranking.hits import (
    ChannelWeights,
    Hit,
    best_of_each_thread,
    ordered,
    reordered,
    scaled_to_one,
    with_threads,
)
from backstory.store import items, texts

_READ_FOR_A_SPELLING = 10
_NO_MODEL = "The thorough mode needs a chat model, and none is set; this is the balanced ranking."


@dataclass(frozen=True)
class Ranking:
    """Hits, best first, with what was planned, gathered and loaded on the way."""

    hits: list[Hit]
    plan: RankingPlan
    pool: Pool
    cache: ResultCache
    assistant: Assistant | None = None  # set when it judged


def rank(context: SearchContext, text: str) -> Ranking:
    """Find and order the selected items that match `text`. There are no hits if nothing is relevant.

    If nothing is, and a word seems mistyped, the text is searched for again with that word mended.
    """
    ranking = _as_written(context, text)
    spellings = {} if ranking.hits else spelling.corrections(context.tx, text, ranking.pool)
    if not spellings:
        return ranking
    mended = _as_written(context, spelling.corrected(text, spellings))
    best = [hit.id for hit in mended.hits[:_READ_FOR_A_SPELLING]]
    loaded = mended.cache.load(best).items
    passages = [f"{loaded[id_].title} {loaded[id_].body[: texts.MOST_READ]}" for id_ in best if id_ in loaded]
    found = {typed: meant for typed in spellings if (meant := spelling.as_found(typed, passages))}
    if len(found) < len(spellings):
        return ranking
    context.corrections.update(found)
    return mended


def _as_written(context: SearchContext, text: str) -> Ranking:
    plan = plan_for(context)
    cache = ResultCache(context.tx, context.selection, with_topics=True)
    pool = gather(context, plan, text, cache)
    assistant = _assistant(context)
    # Hits that are plainly irrelevant are not worth a call to the chat model.
    if not pool.hits or (assistant and plan.judged and judge.is_nothing_relevant(pool)):
        return Ranking([], plan, pool, cache)

    steps = _Steps(context, text, plan, pool, cache)
    hits = steps.fuse()
    followed = steps.links_of_best_threads(hits)
    reached = steps.reached_by_links(hits, followed)
    hits = steps.judge_the_best(hits, reached)
    hits = steps.join_merges(hits)
    hits = steps.pull_along_links(hits, followed)
    hits = scaled_to_one(hits)

    ranking = Ranking(hits, plan, pool, cache)
    if assistant:
        ranking = _gated(context, ranking, assistant)
    if ranking.assistant is None and steps.is_nothing_known():  # a chat model tells near misses apart itself
        return replace(ranking, hits=[])
    return ranking


@dataclass(frozen=True)
class _Steps:
    """The steps of one ranking. Those that return `hits` take them in order, and return new ones in order."""

    context: SearchContext
    text: str
    plan: RankingPlan
    pool: Pool
    cache: ResultCache

    @property
    def weights(self) -> ChannelWeights:
        """Return the plan's weights. Keywords always count when there is no searching by meaning."""
        if self.pool.query_vector:
            return self.plan.weights
        return {"keyword": 1} | self.plan.weights

    def fuse(self) -> list[Hit]:
        """Order the pool by keywords and meaning together."""
        if self.context.request.fusion == "rrf":
            return ordered(fusion.by_rank(self.pool), self.weights)
        return ordered(fusion.by_score(self.pool), self.weights)

    def links_of_best_threads(self, hits: Sequence[Hit]) -> list[Link]:
        """Read the links of the best few threads, those of the very best first."""
        if "graph" not in self.weights:
            return []
        return self.cache.links_of_threads([hit.thread_id for hit in best_of_each_thread(hits, graph.SEEDS)])

    def reached_by_links(self, hits: Sequence[Hit], followed: Sequence[Link]) -> list[Hit]:
        """Return a hit for each linked thread that is not among the best: its own from further down, or a new one."""
        linked = graph.follow(hits[:JUDGED], followed)[: graph.MOST_REACHED]
        if not linked:
            return []
        found = {hit.thread_id: hit for hit in best_of_each_thread(hits)}
        reached = [found.get(hit.thread_id, hit) for hit in linked]
        selection = self.context.selection
        if not selection.is_filtered:
            return reached
        allowed = items.selected(self.context.tx, selection, (hit.id for hit in reached))
        return [hit for hit in reached if hit.id in allowed]

    def judge_the_best(self, hits: Sequence[Hit], reached: Sequence[Hit]) -> list[Hit]:
        """Load the best hits and those that links reached, and score them by what the items themselves show."""
        shortlist = self._shortlist(hits, reached)
        loaded = self.cache.load(with_threads(shortlist)).items
        shortlist = [hit for hit in shortlist if hit.id in loaded]
        if shortlist:
            shortlist = self._scored_by_judge(shortlist)
            shortlist = signals.add(self.plan, shortlist, loaded, self.context.now, self.cache.topics)
        judged = [hit if hit.judged else hit._replace(judged=True) for hit in shortlist]
        return reordered(hits, [*reached, *judged], self.weights)

    def join_merges(self, hits: Sequence[Hit]) -> list[Hit]:
        """Draw merge commits and their branches' commits together."""
        if not (self.plan.judged and "temporal" in self.weights):
            return list(hits)
        judged = [hit for hit in hits if hit.judged]
        joined = signals.join_merges(judged, self.cache.items)
        raised = [after for before, after in zip(judged, joined, strict=True) if after is not before]
        return reordered(hits, raised, self.weights)

    def pull_along_links(self, hits: Sequence[Hit], followed: Sequence[Link]) -> list[Hit]:
        """Draw up what is linked to a better hit, and drop the hits that links reached but do not raise."""
        raised = [hit for hit in graph.pull(hits, followed) if "graph" in hit.channels]
        return [hit for hit in reordered(hits, raised, self.weights) if hit.channels]

    def is_nothing_known(self) -> bool:
        """Say whether the hits are about something else, where the judge applies. The best must be loaded."""
        if not self.plan.judged:
            return False
        question = self.context.question
        loaded = self.cache.items
        return abstention.is_nothing_known(self.text, self.pool, loaded, question=question.text, asks=question.asks)

    def _shortlist(self, hits: Sequence[Hit], reached: Sequence[Hit]) -> list[Hit]:
        """Return the hits that are worth loading: none, if the search is only by keywords and meaning."""
        if self.plan.has_shortlist:
            most = JUDGED
        elif self.context.question.citations:
            most = self.context.request.limit
        else:
            return []
        further_down = [hit for hit in hits[most:] if not ALWAYS_JUDGED.isdisjoint(hit.channels)]
        return list({hit.id: hit for hit in (*hits[:most], *further_down, *reached)}.values())

    def _scored_by_judge(self, hits: list[Hit]) -> list[Hit]:
        """Return loaded hits with the local judge's parts in place of the fused ones, where the judge applies."""
        if not (self.plan.judged and self.context.request.fusion == "score"):
            return hits
        loaded = self.cache.items
        if self.pool.by_keyword:  # a hit that a link led to has no keyword score yet
            scores = self.pool.matches.scores_of([hit.version_in(loaded) for hit in hits])
            hits = [
                hit if hit.candidate else hit._replace(keyword_score=score)
                for hit, score in zip(hits, scores, strict=True)
            ]
        return judge.score(hits, features.describe(self.text, self.pool, hits, loaded))


def _gated(context: SearchContext, ranking: Ranking, assistant: Assistant) -> Ranking:
    """Keep the hits that the chat model finds relevant. If it fails, the ranking stands as it is."""
    passed = gate.apply(context, assistant, ranking.hits, ranking.cache, set(ranking.pool.terms))
    if passed is None:
        return ranking
    return replace(ranking, hits=passed, assistant=assistant)


def _assistant(context: SearchContext) -> Assistant | None:
    """Return the chat model for a thorough search. If there is none, the scope will say so."""
    if context.mode != "thorough":
        return None
    assistant = assistant_for(context.services, context.caller.workspace_id, context.caller.settings)
    if assistant is None:
        context.degraded.append(_NO_MODEL)
    return assistant
