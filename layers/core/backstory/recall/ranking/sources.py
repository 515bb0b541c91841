"""Where the entity, temporal, tone and topic channels find candidates of their own."""

from backstory.db.arrays import Bigints
from backstory.graph import lookup
from backstory.index.candidates import QueryVector
from backstory.index.keyword_search import KeywordSearch
from backstory.recall.context import SearchContext
from backstory.recall.ranking.channels import RankingPlan
from backstory.store.selection import Clause

CHANNELS = ("entity", "temporal", "tone", "topic")
_WIDE = 3000  # matches looked through, for the newest or the most strongly felt


def of_plan(
    context: SearchContext, plan: RankingPlan, matches: KeywordSearch, query_vector: QueryVector | None
) -> dict[str, Clause]:
    """Return the query of each of these channels that the plan uses, by channel."""
    citations = context.question.citations
    sources = {}
    if "entity" in plan.weights and citations:
        sources["entity"] = Clause(lookup.CITED_VERSIONS, {"asked": lookup.as_asked(citations)})
    if "temporal" in plan.weights and plan.recency:
        sources["temporal"] = Clause(_NEWEST, {"wide": Bigints(matches.best(_WIDE))})
    if "tone" in plan.weights:
        sources["tone"] = Clause(_FELT, {"wide": Bigints(matches.best(_WIDE)), "tones": list(plan.tones)})
    if "topic" in plan.weights and query_vector:
        sources["topic"] = Clause(_OF_NEAREST_TOPIC, {"width": query_vector.space.width})
    return sources


_NEWEST = """
    select v.id as version_id from versions v, lateral (
        select o.occurred_at from observations o where o.id = v.observation_id and {selected} limit 1
    ) o where v.id = any(%(wide)b::bigint[]) order by o.occurred_at desc limit 40
"""
_FELT = """
    select {version} as version_id from assessments a join observations o on o.id = a.observation_id
    where a.workspace_id = %(workspace)s and a.tone = any(%(tones)s) and {selected}
    order by o.version_id = any(%(wide)b::bigint[]) desc, a.intensity desc, o.occurred_at desc limit 40
"""
_OF_NEAREST_TOPIC = """
    select {version} as version_id from topic_members m join observations o on o.id = m.thread_id
    where {selected} and m.workspace_id = %(workspace)s and m.topic_id = (
        select id from topics where workspace_id = %(workspace)s and size > 1 and vector_dims(centroid) = %(width)s
        order by centroid <=> %(question)b::halfvec limit 1
    ) order by m.at desc limit 20
"""
