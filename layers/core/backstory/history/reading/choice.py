"""Choosing the passages that answer a question.

A small network scores each sentence. `benchmarks/reasons` trains it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from backstory.domain.aspects import Aspect
from backstory.history.reading import cues, exchanges, features, priors
from backstory.history.reading.features import Candidate, Matrix, Question
from backstory.history.reading.threads import Part, Thread
from backstory.text.commit_message import headline

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
ROOM = 560  # characters of quotation, which is what a person reads of an answer

LEAST_SCORE = -3.8  # below it, even the best sentence is more likely to be beside the point than an answer

_MOST_PASSAGES = 3
_COST_OF_A_PASSAGE = 25  # characters, for its author and its citation
_SHARE_FOR_NEIGHBOURS = 0.12  # of a sentence's odds, since a reason often runs on into the next sentence
_PREFERENCE_FOR_SHORT = 0.25  # a sentence's chance is divided by its length to this power
_LEAST_SHARE_OF_THE_BEST = 0.1
_LONGEST_BARE_STATEMENT = 200

Weights = Mapping[str, Matrix]


@dataclass(frozen=True)
class Scored:
    """Sentences, each with the logarithm of the odds that it answers the question."""

    candidates: Sequence[Candidate]
    scores: Matrix

    def within(self, threads: Sequence[Thread]) -> "Scored":
        """Return only the sentences of these threads."""
        ids = {thread.id for thread in threads}
        places = [place for place, each in enumerate(self.candidates) if each.thread.id in ids]
        return Scored([self.candidates[place] for place in places], self.scores[places])


@dataclass(frozen=True)
class Passage:
    """Whole sentences from one part of a thread."""

    thread: Thread
    part: Part
    text: str
    score: float  # of its best sentence


@cache
def learned_weights() -> Weights:
    """Return the weights that come with the package."""
    with np.load(WEIGHTS_FILE) as stored:
        return dict(stored)


def scores_of(rows: Matrix, weights: Weights) -> Matrix:
    """Run the network: one hidden layer, beside a linear part."""
    inputs = (rows - weights["means"]) / weights["spreads"]
    hidden = np.tanh(inputs @ weights["hidden"] + weights["hidden_bias"])
    scores: Matrix = hidden @ weights["output"] + inputs @ weights["linear"] + weights["bias"]
    return scores


def score(question: Question, threads: Sequence[Thread], weights: Weights | None = None) -> Scored:
    """Score every sentence of these threads."""
    candidates, rows = features.describe(question, threads)
    if not candidates:
        return Scored([], np.zeros(0))
    scores = scores_of(rows, weights or learned_weights())
    scores += priors.of_sentences(question, threads, candidates)
    return Scored(candidates, scores)


def is_an_answer(found: Sequence[Passage], aspect: Aspect) -> bool:
    """Say whether passages are likely to hold what is asked. A few words that only say what was done are no reason."""
    text = " ".join(passage.text for passage in found)
    is_bare = aspect == "reason" and len(text) < _LONGEST_BARE_STATEMENT and not cues.may_explain(text)
    if aspect == "reason" and all(each.part.kind == "message" and _is_no_reason(each) for each in found):
        return False
    if aspect == "reason" and all(map(_is_a_title, found)) and not cues.gives_a_cause(text):
        return False
    replies_to_why = any(exchanges.why_answered_by(passage.thread, passage.part) for passage in found)
    return bool(found) and found[0].score >= LEAST_SCORE and (replies_to_why or not is_bare)


def _is_a_title(passage: Passage) -> bool:
    """Say whether a passage only repeats its item's title, as the body of a merge commit does."""
    return passage.text in headline(passage.part.title, passage.part.body)


def _is_no_reason(passage: Passage) -> bool:
    return exchanges.asks_why(passage.text) or exchanges.is_a_shrug(passage.text)


def passages(scored: Scored, room: int = ROOM, most: int = _MOST_PASSAGES) -> list[Passage]:
    """Return the best passages that fit the room, the best first. Sentences of one part make one passage."""
    if not scored.candidates:
        return []
    candidates = scored.candidates
    chances = _with_neighbours(candidates, np.exp(scored.scores - scored.scores.max()))
    lengths = np.array([len(each.sentence.text) for each in candidates])
    best = int(chances.argmax())
    others = np.argsort(-chances / (lengths + _COST_OF_A_PASSAGE) ** _PREFERENCE_FOR_SHORT, kind="stable").tolist()
    chosen: dict[int, list[int]] = {}  # the sentences' places, by the `id` of their part
    for place in dict.fromkeys([best, *others]):
        part = id(candidates[place].part)
        cost = lengths[place] + (0 if part in chosen else _COST_OF_A_PASSAGE)
        has_room = cost <= room and (part in chosen or len(chosen) < most)
        stands_alone = part in chosen or scored.scores[place] >= LEAST_SCORE
        if place == best or (has_room and stands_alone and chances[place] >= _LEAST_SHARE_OF_THE_BEST):
            chosen.setdefault(part, []).append(place)
            room -= cost
    for places in chosen.values():
        first = min(places)
        if _needs_the_one_before(candidates, first) and lengths[first - 1] <= room:
            places.append(first - 1)
            room -= lengths[first - 1]
    return [_passage(scored, sorted(places)) for places in chosen.values()]


def _with_neighbours(candidates: Sequence[Candidate], odds: Matrix) -> Matrix:
    """Add to each sentence's odds a share of those of its neighbours in the same part."""
    shares = _SHARE_FOR_NEIGHBOURS * np.array([one.part is other.part for one, other in pairwise(candidates)])
    from_before: Matrix = np.append(0, odds[:-1] * shares)
    from_after: Matrix = np.append(odds[1:] * shares, 0)
    return odds + from_before + from_after


def _needs_the_one_before(candidates: Sequence[Candidate], place: int) -> bool:
    has_one_before = place > 0 and candidates[place - 1].part is candidates[place].part
    return has_one_before and features.points_back(candidates[place].sentence)


def _passage(scored: Scored, places: Sequence[int]) -> Passage:
    """Join sentences of one part, marking where something between them is left out."""
    first = scored.candidates[places[0]]
    text = first.sentence.text
    for before, place in pairwise(places):
        is_next = scored.candidates[place].number == scored.candidates[before].number + 1
        ends_a_sentence = text.endswith((".", "!", "?", ":", ")", '"'))
        text += (" " if is_next and ends_a_sentence else " … ") + scored.candidates[place].sentence.text
    return Passage(first.thread, first.part, text, float(scored.scores[list(places)].max()))
