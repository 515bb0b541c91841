"""Learns the local judge's weights, after scoring each set with weights that were learned from the others.

`changelog_set` makes more sets to learn from.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from backstory.recall.ranking import features, judge
from benchmarks.labelled import LabelledSet, labelled_sets

# Learning starts from these and is held near them: a few sets are too few to tell a team's habits from the rule.
PRIOR = {
    "keyword.score": 4,
    "keyword.coverage": 2,
    "keyword.line": 2,
    "keyword.focus": 0,
    "keyword.titles": 3,
    "semantic.best": 3,
    "semantic.content": 1,
    "semantic.titles": 2,
    "entity.initials": 1,
    "entity.files": 0.5,
    "temporal.company": 1,
    "temporal.origin": 0.5,
    "kind.side_work": -0.5,
    "kind.only_tests": 0,
    "kind.same_work": 0,
    "kind.whole": 0.5,
}
_HELD = 0.015

Example = tuple[Any, Any]  # candidates by features, and which are relevant


def examples(labelled: LabelledSet) -> list[Example]:
    """Collect the ranker's features and the right answers for a set's questions."""
    found = []
    describe = features.describe
    seen: list[tuple[str, features.Features]] = []

    def watched(text: str, pool: Any, hits: Any, items: Any) -> list[features.Features]:
        rows = describe(text, pool, hits, items)
        seen[:] = zip((items[hit.id].source_id for hit in hits), rows, strict=True)
        return rows

    with patch.object(features, "describe", watched):
        for question in labelled.questions:
            seen.clear()
            labelled.ask(question, without=["graph"])
            fair = [(id_, row) for id_, row in seen if labelled.is_fair(question, id_)]
            relevant = np.array([labelled.threads[id_] in question["relevant"] for id_, _ in fair])
            if relevant.any():
                found.append((np.array([[row[name] for name in PRIOR] for _, row in fair]), relevant))
    return found


def learn(sets: Sequence[Sequence[Example]]) -> Mapping[str, float]:
    """Fit the weights by Newton's method, so that a softmax over the candidates gives the relevant ones.

    Each set counts alike, or the many entries of changelogs would drown the few pasted reports.
    """
    taught = [(rows, relevant, 1 / len(each) / len(sets)) for each in sets for rows, relevant in each]
    prior = np.array(list(PRIOR.values()), float)
    weights = prior.copy()
    for _ in range(10):
        gradient = _HELD * (weights - prior)
        curvature = _HELD * np.eye(len(prior))
        for rows, relevant, share in taught:
            chances = np.exp((scores := rows @ weights) - scores.max())
            chances /= chances.sum()
            wanted = np.sqrt(chances * relevant)
            mean = chances @ rows
            gradient += share * (mean - wanted @ rows / wanted.sum())
            curvature += share * ((rows.T * chances) @ rows - np.outer(mean, mean))
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1, float(np.linalg.norm(step)))
    return dict(zip(PRIOR, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    with labelled_sets(__doc__) as sets:
        by_set = {each.name: examples(each) for each in sets}
        for each in sets:
            unseen = learn([taught for name, taught in by_set.items() if name != each.name])
            with patch.object(judge, "learned_weights", return_value=unseen):
                print(f"{each.name}: {each.score(each.questions):.3f} with weights from the other sets", flush=True)
        learned = learn(list(by_set.values()))
        Path(judge.__file__).with_suffix(".json").write_text(json.dumps(learned, indent=2) + "\n")
