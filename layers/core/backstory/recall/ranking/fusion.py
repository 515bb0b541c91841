"""Putting the keyword and semantic channels on one scale."""

from collections.abc import Mapping
from uuid import UUID

from backstory.recall.ranking.channels import KEYWORD_SHARE, RELATED_FROM
from backstory.recall.ranking.gather import Pool
from backstory.recall.ranking.hits import Hit
from backstory.recall.ranking.signals import COST_OF_CHAT

_RRF_K = 60  # the usual constant; the higher it is, the less the first places stand out
_RRF_SHARE = 0.5  # of each channel


def by_score(pool: Pool) -> list[Hit]:
    """Return the pool's hits with a keyword and a semantic part, which add up to 1 for a hit that is best in both.

    An item that is not yet embedded is judged on its keywords alone.
    """
    similarities = [hit.similarity for hit in pool.hits]
    known = [similarity for similarity in similarities if similarity is not None]
    barely_related = pool.query_vector.space.similarity_at(RELATED_FROM) if pool.query_vector else 0
    lowest = min([*known, barely_related])
    span = max(known, default=0) - lowest
    best_keyword = max((hit.keyword_score for hit in pool.hits), default=0)
    fused = []
    for hit, similarity in zip(pool.hits, similarities, strict=True):
        by_keyword = hit.keyword_score / (best_keyword or 1)
        by_meaning = by_keyword if similarity is None else (similarity - lowest) / (span or 1)
        parts = {"keyword": KEYWORD_SHARE * by_keyword, "semantic": (1 - KEYWORD_SHARE) * by_meaning}
        if hit.is_chat:
            parts["kind"] = -COST_OF_CHAT
        fused.append(hit.with_parts(parts))
    return fused


def by_rank(pool: Pool) -> list[Hit]:
    """Return the pool's hits with parts by reciprocal rank fusion: only a hit's place in each channel counts."""
    channels = {
        "keyword": _reciprocal_ranks({hit.id: hit.keyword_score for hit in pool.hits}),
        "semantic": _reciprocal_ranks({hit.id: hit.similarity or 0 for hit in pool.hits}),
    }
    fused = []
    for hit in pool.hits:
        parts = {channel: ranks[hit.id] for channel, ranks in channels.items() if hit.id in ranks}
        fused.append(hit.with_parts(parts))
    return fused


def _reciprocal_ranks(scores: Mapping[UUID, float]) -> dict[UUID, float]:
    """Return what each id's place is worth. An id with a score of 0 has no place."""
    best_first = sorted((id_ for id_, score in scores.items() if score), key=lambda id_: (-scores[id_], id_))
    return {id_: _RRF_SHARE * (_RRF_K + 1) / (_RRF_K + 1 + place) for place, id_ in enumerate(best_first)}
