"""Asking each channel for its candidates apart, as an earlier release did. Today one statement serves them all."""

from backstory.db import Later
from backstory.index import candidates
from backstory.index.candidates import Candidate, QueryVector
from backstory.index.keyword_search import KeywordSearch
from backstory.recall.context import SearchContext
from backstory.recall.ranking import sources
from backstory.recall.ranking.channels import RankingPlan


def ask(
    context: SearchContext, plan: RankingPlan, matches: KeywordSearch, query_vector: QueryVector | None
) -> dict[str, Later[list[Candidate]]]:
    """Queue the search of each further channel that the plan uses, and return the results to come, by channel."""
    return {
        name: candidates.found_by(context.tx, context.selection, {name: source}, query_vector)
        for name, source in sources.of_plan(context, plan, matches, query_vector).items()
    }
