"""Candidates from every channel at once. Each gets a keyword score and a similarity, whichever channel found it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from backstory.index import candidates
from backstory.index import overview as index_overview
from backstory.index.candidates import Candidate, QueryVector, VectorSearch
from backstory.index.keyword_search import KeywordSearch
from backstory.index.overview import Overview
from backstory.recall.answer.results import ResultCache
from backstory.recall.context import SearchContext
from backstory.recall.ranking import read_ahead, sources
from backstory.recall.ranking.channels import ALWAYS_JUDGED, RELATED_FROM, RankingPlan
from backstory.recall.ranking.hits import Hit
from backstory.recall.ranking.query_vector import embed_question
from backstory.recall.ranking.read_ahead import ReadAhead
from backstory.store.selection import Clause
from backstory.text.tokenize import terms

_POOL = 100  # for each of keyword and meaning; as many as the largest page
_ENOUGH_THREADS = _POOL // 3  # for a short page without filters
_DEEPER = 4  # times as many matches, on each further try
_OLD_WORDING = 0.9  # a version that was corrected stands for its item only if it matches clearly better
SELF_SUFFICIENT = ("entity", "tone")  # what other channels find must also match by keyword or meaning


@dataclass(frozen=True)
class Pool:
    """All that the channels found, not yet scored or ordered."""

    hits: list[Hit]
    terms: list[str]
    matches: KeywordSearch
    query_vector: QueryVector | None  # None if the search by meaning did not run
    by_keyword: bool  # whether the search by keyword counts
    searched: int
    not_embedded: int


def gather(context: SearchContext, plan: RankingPlan, text: str, cache: ResultCache | None = None) -> Pool:
    """Find the candidates of every channel in the plan, in one round trip unless filters thin them.

    The details of the likely results come with them, and go into `cache`.
    """
    asked = terms(text)
    overview = _overview(context, asked)
    query_vector = embed_question(context, text, overview.space) if "semantic" in plan.weights else None
    by_keyword = query_vector is None or ("keyword" in plan.weights and context.request.strategy != "semantic")
    depth = max(_POOL // 2, context.request.limit) if context.mode == "fast" else _POOL

    matches = overview.search_for(context.tx, asked)
    best = matches.best(depth + depth // 5) if by_keyword else []  # a fifth more, as some are no longer current
    by_meaning = VectorSearch(context.selection, overview.selected, query_vector, depth) if query_vector else None
    queries = by_meaning.sources() if by_meaning else {}
    queries["keyword"] = candidates.given(best)
    queries |= sources.of_plan(context, plan, matches, query_vector)

    ahead = ReadAhead(context, plan, cache) if cache and read_ahead.is_worthwhile(context) else None
    choice = ahead.choice(matches.scored_so_far(), query_vector, by_keyword=by_keyword) if ahead else None
    with context.tx.together(probing=_only_probes(context, queries, by_meaning)):
        read_candidates = candidates.found_by(context.tx, context.selection, queries, query_vector, choice)
        keep_details = ahead.queue() if ahead else None
    if keep_details:
        keep_details()
    listed = by_meaning.completed(context.tx, read_candidates()) if by_meaning else read_candidates()

    found = {candidate.version_id: candidate for candidate in listed}
    if by_keyword:
        found = _deepened(context, matches, query_vector, found, len(best))
    hits = _with_other_channels(_hits(list(found.values()), matches, query_vector, by_keyword), listed)
    matched = [hit for hit in hits.values() if hit.channels]
    return Pool(matched, asked, matches, query_vector, by_keyword, overview.selected, overview.not_embedded)


def _overview(context: SearchContext, asked: Sequence[str]) -> Overview:
    """Return the overview that the search's first round trip brought, or else read one that fits."""
    if context.overview and context.overview.covers(context.selection, asked):
        return context.overview
    with context.tx.together(probing=not context.selection.is_filtered):
        read = index_overview.read(context.tx, context.selection, asked)
    return read()


def _only_probes(context: SearchContext, queries: Mapping[str, Clause], by_meaning: VectorSearch | None) -> bool:
    """Say whether the best plan for finding the candidates is the same whatever the question."""
    if context.selection.is_filtered or not queries.keys() <= {"semantic", "keyword", "entity"}:
        return False
    return by_meaning is None or by_meaning.uses_graph


def _deepened(
    context: SearchContext,
    matches: KeywordSearch,
    query_vector: QueryVector | None,
    found: Mapping[int, Candidate],
    depth: int,
) -> dict[int, Candidate]:
    """Return the candidates by version, with more from beyond the best `depth` matches if too few threads are left.

    The index knows nothing of filters, edits or threads. If those thinned the best, filter first and go deeper.
    """
    tx = context.tx
    selection = context.selection
    enough = _POOL if selection.is_filtered or context.request.limit > _ENOUGH_THREADS else _ENOUGH_THREADS
    must_filter = selection.is_filtered
    found = dict(found)
    if _threads_matched(list(found.values()), matches) >= enough:
        return found
    every_match = matches.whole()
    while depth < len(every_match.versions) and _threads_matched(list(found.values()), matches) < enough:
        if must_filter:
            every_match = every_match.among(candidates.selected_versions(tx, selection))
            must_filter = False
        else:
            depth *= _DEEPER
        more = [version for version in every_match.best(depth) if version not in found]
        found |= {each.version_id: each for each in candidates.among(tx, selection, more, query_vector)()}
    return found


def _threads_matched(found: Sequence[Candidate], matches: KeywordSearch) -> int:
    scores = matches.scores_of([each.version_id for each in found])
    return len({each.thread_id for each, score in zip(found, scores, strict=True) if score})


def _hits(
    found: Sequence[Candidate], matches: KeywordSearch, query_vector: QueryVector | None, by_keyword: bool
) -> dict[UUID, Hit]:
    """Return a hit for each item, from its best version, marked with whether keywords and meaning find it."""
    related = query_vector.space.similarity_at(RELATED_FROM) if query_vector else 1
    scores = matches.scores_of([candidate.version_id for candidate in found])
    hits = {}
    for candidate, score in sorted(zip(found, scores, strict=True), key=_worth_of_version):  # the best is kept last
        keyword_score = score if by_keyword else 0
        channels: tuple[str, ...] = ("keyword",) if keyword_score > 0 else ()
        if (candidate.similarity or 0) >= related:
            channels += ("semantic",)
        hits[candidate.id] = Hit(candidate.id, candidate.thread_id, candidate, keyword_score, channels)
    return hits


def _worth_of_version(scored: tuple[Candidate, float]) -> float:
    candidate, score = scored
    return score * _OLD_WORDING if candidate.is_old_wording else score


def _with_other_channels(hits: Mapping[UUID, Hit], found: Sequence[Candidate]) -> dict[UUID, Hit]:
    """Return the hits, each also marked with the channels beyond keyword and meaning that found it."""
    marked = dict(hits)
    for candidate in found:
        if ALWAYS_JUDGED.isdisjoint(candidate.sources):
            continue
        for name in sources.CHANNELS:
            hit = marked[candidate.id]
            if name in candidate.sources and (hit.channels or name in SELF_SUFFICIENT):
                marked[candidate.id] = hit.also_found_by(name)
    return marked
