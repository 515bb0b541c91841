"""Reading the details of the likely results in the same round trip that finds the candidates.

The database puts the candidates in the order that `fusion.by_score` will, and hands the best on to the statements that
load items and links. This only fills the cache: the ranking decides for itself, and loads whatever was not foreseen.
"""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import numpy as np

from backstory.db import Later, compose
from backstory.db.arrays import Bigints
from backstory.db.handoff import HandedOn
from backstory.graph import links
from backstory.history import changes
from backstory.history.item_cache import KEPT_LINKS
from backstory.index.bm25 import Matches
from backstory.index.candidates import QueryVector
from backstory.recall.answer.results import ResultCache
from backstory.recall.context import SearchContext
from backstory.recall.ranking import graph, supersession
from backstory.recall.ranking.channels import ALWAYS_JUDGED, JUDGED, KEYWORD_SHARE, RELATED_FROM, RankingPlan
from backstory.recall.ranking.signals import COST_OF_CHAT
from backstory.store import items
from backstory.store.selection import Clause
from backstory.topics.membership import topics_of_threads

_LIKELY = HandedOn("likely_items")
_SEEDS = HandedOn("likely_seeds")
_SPARE = 2  # more than are needed of each, as the order is not foreseen exactly
_MOST_SCORES_SENT = 2000
_SCORE_STEPS = 1_000_000  # scores are sent as whole numbers
_LINK_TYPES = tuple({name for each in (*KEPT_LINKS, *changes.LINK_TYPES) for name in (each, links.INVERSE[each])})

_CHOOSE = compose(
    """
    with scored as (
        select id, thread_id, sources, is_chat, greatest(title_similarity, content_similarity) as similarity,
            case when (%(scored)b::bigint[])[place] = version_id then (%(scores)b::bigint[])[place] else 0 end as score
        from found, lateral width_bucket(version_id, %(scored)b::bigint[]) place
    ), scale as (
        select greatest(max(score), 1)::float8 as best, least(min(similarity), %(related)s) as lowest,
            max(similarity) as highest
        from scored where score > 0 or similarity >= %(related)s
    ), placed as (
        select id, thread_id, sources, row_number() over (
            order by %(by_keyword)s * score / best - %(for_chat)s * is_chat::int
                + %(by_meaning)s * coalesce((similarity - lowest) / nullif(highest - lowest, 0), score / best) desc
        ) as place
        from scored, scale
    ), threads as (
        select thread_id, min(place) as place from placed group by 1 order by 2 limit %(threads)s
    )
    select {likely} || {seeds}
    """,
    likely=_LIKELY.set_to("""array(
        select distinct unnest(array[id, thread_id]) from placed
        where place <= %(judged)s or sources && %(always_judged)s::text[] or place in (select place from threads)
    )"""),
    seeds=_SEEDS.set_to("array(select thread_id from threads order by place limit %(seeds)s)"),
)
_ADD_LINKED = compose(
    "select {likely}",
    likely=_LIKELY.set_to(
        compose(
            """array(
                select unnest({ids})
                union (select distinct other_thread_id from found where other_kind <> 'message' limit {most})
            )""",
            ids=_LIKELY.ids,
            most=str(graph.MOST_REACHED + _SPARE),
        )
    ),
)
_READ_CHOICE = compose("select {likely} as likely, {seeds} as seeds", likely=_LIKELY.ids, seeds=_SEEDS.ids)


class _Choice(NamedTuple):
    likely: list[UUID]
    seeds: list[UUID]


def is_worthwhile(context: SearchContext) -> bool:
    """Say whether the best hits can be foreseen. A filter often sends the search deeper for others."""
    return context.request.fusion == "score" and not context.request.cursor and not context.selection.is_filtered


@dataclass(frozen=True)
class ReadAhead:
    """Fills one ranking's cache. Give `choice` to the statement that finds candidates, and call `queue` after it."""

    context: SearchContext
    plan: RankingPlan
    cache: ResultCache

    def choice(self, matches: Matches, query_vector: QueryVector | None, *, by_keyword: bool) -> Clause:
        """Return the query that chooses among the candidates."""
        weights = self.plan.weights
        versions, scores = matches.best_with_scores(_MOST_SCORES_SENT if by_keyword else 0)
        is_judged = self.plan.has_shortlist
        values = {
            "scored": Bigints(versions),
            "scores": Bigints(np.ceil(scores * _SCORE_STEPS)),
            "related": query_vector.space.similarity_at(RELATED_FROM) if query_vector else 1.0,
            "by_keyword": weights.get("keyword", 0 if query_vector else 1) * KEYWORD_SHARE,
            "by_meaning": weights.get("semantic", 0) * (1 - KEYWORD_SHARE),
            "for_chat": weights.get("kind", 0) * COST_OF_CHAT,
            "judged": (JUDGED if is_judged else supersession.LOOKED_AT) + _SPARE,
            "always_judged": list(ALWAYS_JUDGED),
            "threads": max(self.context.request.limit, graph.SEEDS) + _SPARE,
            "seeds": graph.SEEDS + 1,
        }
        return Clause(_CHOOSE, values)

    def queue(self) -> Later[None]:
        """Queue the reading of the details. The function returned puts them in the cache, once the block has ended."""
        tx = self.context.tx
        selection = self.context.selection
        tx.keep_plans()
        follows_links = "graph" in self.plan.weights
        read_seed_links = links.of_threads(tx, selection, _SEEDS, handing_on=_ADD_LINKED) if follows_links else None
        read_items = items.load_later(tx, selection, _LIKELY)
        read_links = links.of_items(tx, selection, _LIKELY, _LINK_TYPES)
        read_members = changes.members_later(tx, selection, _LIKELY)
        read_topics = topics_of_threads(tx, _LIKELY)
        read_choice = tx.rows_later(_Choice, _READ_CHOICE)

        def keep() -> None:
            """Fill the cache, with only those links that were not cut short."""
            [choice] = read_choice()
            if read_seed_links and len(seed_links := read_seed_links()) < links.MOST_FOLLOWED:
                self.cache.keep_links_of_threads(choice.seeds, seed_links)
            if len(item_links := read_links()) < links.MOST_FOLLOWED:
                self.cache.topics.update(read_topics())
                self.cache.surroundings = changes.Surroundings(set(choice.likely), read_members(), item_links)
                self.cache.keep(set(choice.likely), read_items(), item_links)

        return keep
