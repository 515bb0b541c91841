"""Where the entity, temporal, tone and topic channels find candidates of their own."""

from backstory.db import Later
from backstory.graph import lookup
from backstory.index import candidates
from backstory.index.candidates import Candidate, QueryVector
from backstory.index.keyword_search import KeywordSearch
from backstory.recall.context import SearchContext
from backstory.recall.ranking.channels import RankingPlan

_WIDE = 3000  # matches looked through, for the newest or the most strongly felt


def ask(
    context: SearchContext, plan: RankingPlan, matches: KeywordSearch, query_vector: QueryVector | None
) -> dict[str, Later[list[Candidate]]]:
    """Queue the search of each of these channels that the plan uses, and return the results to come, by channel."""
    tx = context.tx
    selection = context.selection
    citations = context.question.citations
    asked = {}
    if "entity" in plan.weights and citations:
        asked["entity"] = candidates.admit(
            tx, selection, lookup.CITED_VERSIONS, query_vector, asked=lookup.as_asked(citations)
        )
    if "temporal" in plan.weights and plan.recency:
        asked["temporal"] = candidates.admit(tx, selection, _NEWEST, query_vector, versions=matches.best(_WIDE))
    if "tone" in plan.weights:
        asked["tone"] = candidates.admit(
            tx, selection, _FELT, query_vector, versions=matches.best(_WIDE), tones=list(plan.tones)
        )
    if "topic" in plan.weights and query_vector:
        asked["topic"] = candidates.admit(
            tx, selection, _OF_NEAREST_TOPIC, query_vector, width=query_vector.space.width
        )
    return asked


_NEWEST = """
    select v.id as version_id from versions v, lateral (
        select o.occurred_at from observations o where o.id = v.observation_id and {selected} limit 1
    ) o where v.id = any(%(versions)b::bigint[]) order by o.occurred_at desc limit 40
"""
_FELT = """
    select {version} as version_id from assessments a join observations o on o.id = a.observation_id
    where a.workspace_id = %(workspace)s and a.tone = any(%(tones)s) and {selected}
    order by o.version_id = any(%(versions)b::bigint[]) desc, a.intensity desc, o.occurred_at desc limit 40
"""
_OF_NEAREST_TOPIC = """
    select {version} as version_id from topic_members m join observations o on o.id = m.thread_id
    where {selected} and m.workspace_id = %(workspace)s and m.topic_id = (
        select id from topics where workspace_id = %(workspace)s and size > 1 and vector_dims(centroid) = %(width)s
        order by centroid <=> %(question)b::halfvec limit 1
    ) order by m.at desc limit 20
"""
