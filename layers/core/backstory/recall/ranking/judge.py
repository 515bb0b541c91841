"""The cheap local judge: a linear ranker over features, and the decision that nothing is relevant.

benchmarks/judge.py learns the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from backstory.recall.ranking.features import Features
from backstory.recall.ranking.gather import SELF_SUFFICIENT, Pool
from backstory.recall.ranking.hits import Hit

_LONG_QUESTION = 15  # terms; a pasted text always holds words that are new
_SMALL_WORKSPACE = 10  # items
_LARGE_AFTER_POWERS = 3  # of ten, beyond the small

# The evidence for a relevant hit is its closeness in meaning, with these two shares of the question's words.
_WORTH_OF_COVERED = 0.5
_COST_OF_UNSEEN = 0.4
_EVIDENCE_NEEDED = 0.25
_MORE_NEEDED_IF_LARGE = 0.22
_MOST_UNSEEN = 0.3  # where there are only words to go by


@cache
def learned_weights() -> Mapping[str, float]:
    """Return the weight of each feature."""
    return dict(json.loads(files(__package__).joinpath("judge.json").read_text()))


def score(hits: Sequence[Hit], described: Sequence[Features]) -> list[Hit]:
    """Return the hits as judged, with parts made from their features in place of those that they had.

    The parts are scaled so that a perfect match by keyword and meaning is worth 1.
    """
    weights = learned_weights()
    scale = sum(weight for name, weight in weights.items() if _is_sign_of_any_match(name))
    judged = []
    for hit, features in zip(hits, described, strict=True):
        parts: dict[str, float] = {}
        for name, value in features.items():
            channel = name.partition(".")[0]
            parts[channel] = parts.get(channel, 0) + weights[name] * value / scale
        judged.append(hit._replace(parts=parts, judged=True))
    return judged


def is_nothing_relevant(pool: Pool) -> bool:
    """Say whether even the best hits match too weakly to be shown.

    This lets near misses through. `abstention.py` is stricter, where there is a subject and enough to search.
    The more there is to search, the nearer the nearest is by chance, and the more it means that a word is new.
    """
    hits = [hit for hit in pool.hits if hit.candidate]
    if not hits or has_self_sufficient_hit(pool):
        return False
    covered, unseen = _shares_of_question(pool, hits)
    size = _largeness(pool.searched)
    best_by_keyword = max(hits, key=lambda hit: hit.keyword_score)
    if pool.query_vector is None or best_by_keyword.similarity is None:
        return unseen * size > max(covered, _MOST_UNSEEN)
    closeness = pool.query_vector.space.closeness(max(hit.similarity or 0 for hit in hits))
    evidence = closeness + _WORTH_OF_COVERED * covered - _COST_OF_UNSEEN * size * unseen
    return evidence < _EVIDENCE_NEEDED + _MORE_NEEDED_IF_LARGE * size


def has_self_sufficient_hit(pool: Pool) -> bool:
    """Say whether some hit is cited or has the wanted tone, and so need not match by word or meaning."""
    return any(channel in SELF_SUFFICIENT for hit in pool.hits for channel in hit.channels)


def _is_sign_of_any_match(feature: str) -> bool:
    """Say whether every question has this feature. Titles count only for a pasted report, and focus for no report."""
    return feature.startswith(("keyword", "semantic")) and not feature.endswith(("titles", "focus"))


def _shares_of_question(pool: Pool, hits: Sequence[Hit]) -> tuple[float, float]:
    """Return the most of the question's terms that one hit holds, and the share that none holds, by their rarity."""
    rarity = pool.matches.rarity
    total = sum(rarity.values()) or 1
    held = pool.matches.terms_held([hit.candidate.version_id for hit in hits if hit.candidate]).values()
    covered = max(sum(rarity[term] for term in terms) for terms in held) / total
    if len(rarity) >= _LONG_QUESTION:
        return covered, 0
    seen = set[str]().union(*held)
    return covered, sum(weight for term, weight in rarity.items() if term not in seen) / total


def _largeness(searched: int) -> float:
    """Return 0 for ten items or fewer, rising to 1 for ten thousand."""
    powers = math.log10(max(searched, 1) / _SMALL_WORKSPACE)
    return min(max(powers / _LARGE_AFTER_POWERS, 0), 1)
