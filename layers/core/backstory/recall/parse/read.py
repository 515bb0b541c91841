"""Reading a question: its spans are marked, two models give its roles and its kind, and the grammar makes the plan."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from backstory.recall.parse import (
    acts,
    aspects,
    changed_subjects,
    chat,
    condensing,
    counted,
    follow_ups,
    labels,
    lately,
    nesting,
    references,
    spans,
    statements,
    trained,
)
from backstory.recall.parse.follow_ups import answers, weighing
from backstory.recall.parse.known_names import KnownNames
from backstory.recall.parse.phrases import Phrases
from backstory.recall.parse.planners import ITEM_KINDS, KINDS_WITHOUT_CONDITIONS, PLANNERS, RANKED_KINDS
from backstory.recall.parse.reading import Reading
from backstory.recall.parse.tokens import NAMES, SPANS, Token
from backstory.recall.parse.trained import Trained
from backstory.recall.plan.model import RANKED_OPERATIONS, Plan
from backstory.text.code import frame_paths

_LONGEST_QUESTION = 400  # anything longer was pasted
_MOST_LINES = 3
_KINDS_TRIED = 5
_LEAST_CHANCE = 0.0005
_WIDEST_GAP = 2  # a kind so far below the best, in the logarithm of its probability, is not tried
_ADDED_CHANCE_OF_A_TITLE = 0.3
_CHANCE_OF_ASKING_AGAIN = 0.05  # a fragment that changes nothing has likely been misread
_SURE = 0.6  # of all the probability, for the kinds that give the same plan
_USES_OF_A_HARMLESS_WORD = 2
# What a reading loses, in the logarithm of its probability, for each word that it ignores and each guess that it makes.
_COST_OF_IGNORING = 1.2
_COST_OF_IGNORING_AN_OPERATOR = 3.0
_COST_OF_A_GUESS = 0.5
_OPERATORS = ("count", "most", "least", "oldest", "slow", "fast", "statistic", "share", "versus")
_KINDS_OF_FIGURES = ("share", "breakdown", "compare", "top_place")
_NEXT_QUESTION = re.compile(
    r"(?:,? and|[;?]) (?=(?:who|what|when|which|how|where|why)\b|(?:is|was|has|did) (?:it|that|this|\S*#\d))",
    re.IGNORECASE,
)
# A token with one of these tags changes the answer, so it must be used or reported.
_TELLING = (
    *SPANS,
    *NAMES,
    *("subject", "unknown", "kind", "verb", "unverb", "unreleased", "open", "stale", "bot", "mergecommit"),
    *("not", "except", "excluded"),
    *_OPERATORS,
    *("number", "ordinal", "link"),
    *("above", "below", "atleast", "environment", "themselves", "unassigned", "unlabelled", "beyond", "they", "why"),
)


@dataclass(frozen=True)
class _Candidate:
    """A question as it is read if it is of one kind."""

    kind: str
    reading: Reading
    chance: float  # of that kind
    unused: Sequence[Token] = ()

    @property
    def score(self) -> float:
        """Return how well the reading fits: likely kinds are better, and so are readings that use every word."""
        costs = (
            _COST_OF_IGNORING_AN_OPERATOR if token.tag in _OPERATORS else _COST_OF_IGNORING for token in self.unused
        )
        return math.log(self.chance) - sum(costs) - _COST_OF_A_GUESS * len(self.reading.notes)


@dataclass(frozen=True)
class Parser:
    """Reads the questions of one asker. `now` is in the asker's zone."""

    known: KnownNames
    now: datetime
    models: Trained

    def read(self, text: str, previous: Plan | None = None) -> Reading:
        """Return what a question means. With `previous`, it may lean on the question before it."""
        if frame_paths(text):
            return Reading(Plan(operation="incident", text=text), asks=False)
        if is_pasted(text):
            return Reading(Plan(operation="search", text=text), asks=False)
        sentence = lately.as_what_changed(lately.in_one_word(" ".join(text.split())))
        in_chat = chat.split(sentence, self.known)
        sentence = in_chat.rest if in_chat else sentence
        previous = previous.questions()[-1] if previous else None
        reading = (
            self._two_questions(sentence, previous) or self._nested(sentence) or self._one_question(sentence, previous)
        )
        if "\n" in text and reading.plan.operation in (*RANKED_OPERATIONS, "unsupported"):
            return Reading(Plan(operation="search", text=text), asks=False)
        reading = counted.of_reverts(reading, sentence, lambda plain: self._one_question(plain, previous)) or reading
        reading = counted.with_unknown_noun(reading, sentence, self._marked)
        reading = counted.with_unknown_role(reading, sentence)
        reading = acts.of_one_change(reading, sentence) or reading
        reading = changed_subjects.completed(aspects.marked(reading, sentence), sentence)
        reading = aspects.of_what_was_said(reading, sentence, previous) or reading
        return in_chat.narrowed(reading) if in_chat else reading

    def _two_questions(self, text: str, previous: Plan | None) -> Reading | None:
        """Read "who fixed #1 and is it live?" as a question and its follow-up. None means that it is one question."""
        joint = _NEXT_QUESTION.search(text)
        if not joint or not re.search(r"\b(?:who|what|when|which|how|is|was|did|has)\b", text[: joint.start()], re.I):
            return None
        first = self._one_question(text[: joint.start()], previous)
        is_complete = first.plan.where or first.plan.text
        if not (first.asks and first.is_sure and is_complete) or first.ignored or first.plan.operation == "search":
            return None
        second = self._one_question(text[joint.end() :], first.plan)
        if not second.asks or second.plan.operation == "unsupported":
            return None
        looks_up_the_first = second.plan.operation == "lookup" and second.plan.where == first.plan.where
        plan = (
            first.plan
            if second.plan == first.plan or (looks_up_the_first and first.plan.order)
            else first.plan.changed(also=second.plan)
        )
        return replace(second, plan=plan, notes=list(dict.fromkeys(first.notes + second.notes)))

    def _nested(self, text: str) -> Reading | None:
        """Read "is the newest PR merged?" as a question and its follow-up. None means that it describes no item."""
        nested = nesting.split(text, self._marked(text)) if nesting.may_be_nested(text) else None
        if nested is None:
            return None
        inner = self._one_question(nested.inner, None)
        outer = self._one_question(nested.outer, inner.plan)
        if inner.ignored or outer.ignored or not nesting.is_about_the_item(outer.plan, inner.plan):
            return None
        return replace(outer, is_sure=inner.is_sure and outer.is_sure, notes=inner.notes + outer.notes)

    def _marked(self, text: str) -> list[Token]:
        return spans.mark(text, self.now, self.known, self.models.vocabulary.speller)

    def _one_question(self, text: str, previous: Plan | None) -> Reading:
        tokens = self._marked(text)
        if not any(token.is_word for token in tokens):
            return Reading(Plan(operation="search", text=text), asks=False)
        if not previous and (plan := statements.of_one_name(tokens)):
            return Reading(plan, asks=False)
        tokens = self.models.with_roles(tokens)
        candidates = list(self._candidates(text, tokens, previous))
        if not candidates:
            return Reading(statements.searched_whole(text, tokens), asks=False)
        best = max(candidates, key=lambda candidate: candidate.score)
        if not previous and statements.is_cut_up_by(best.reading.plan, text, tokens):
            return Reading(statements.searched_whole(text, tokens), asks=False)
        agreeing = sum(each.chance for each in candidates if each.reading.plan == best.reading.plan)
        is_sure = best.reading.is_sure and agreeing >= _SURE
        doubts = answers.doubts(previous, best.kind, tokens) if previous else []
        if doubts and best.kind == "unsupported":  # the record may well answer it, once it is named
            return Reading(Plan(operation="unclear"), is_sure=False, notes=doubts)
        return replace(best.reading, is_sure=is_sure and not doubts, notes=best.reading.notes + doubts)

    def _candidates(self, text: str, tokens: Sequence[Token], previous: Plan | None) -> Iterator[_Candidate]:
        """Yield a reading for each of the likeliest kinds, until no other could beat one of them."""
        chances = self.models.kinds(tokens)
        if not previous and statements.may_be_a_title(tokens, self.models.vocabulary, next(iter(chances))):
            # Titles are more varied than any wordings, so such a text has to fit another kind well.
            chances["statement"] += _ADDED_CHANCE_OF_A_TITLE + chances.pop("unsupported")
        chances = weighing.reweighed(chances, tokens, previous, self.models)
        best = -math.inf
        for kind, chance in list(chances.items())[:_KINDS_TRIED]:
            if chance < _LEAST_CHANCE or math.log(chance) < best - _WIDEST_GAP:
                return
            if candidate := self._as_kind(kind, chance, text, tokens, previous):
                best = max(best, candidate.score)
                yield candidate

    def _as_kind(
        self, kind: str, chance: float, text: str, tokens: Sequence[Token], previous: Plan | None
    ) -> _Candidate | None:
        """Return the reading of a question as one of this kind, or None if it cannot be one."""
        if kind == "statement":
            whole = statements.of_one_name(tokens) or statements.searched_whole(text, tokens)
            return _Candidate(kind, Reading(whole, asks=False), chance)
        phrases = self._phrases(kind, text, tokens, previous)
        if previous:
            plan = follow_ups.plan_after(previous, kind, phrases, self.now, self.known)
        else:
            plan = PLANNERS[kind](phrases) if kind in PLANNERS else None
        unused = _unused(phrases)
        if plan is None and kind in _KINDS_OF_FIGURES and phrases.first("share", "per", "versus", "most", "least"):
            # A search for the words of such a question would only look like an answer.
            return _Candidate(kind, Reading(Plan(operation="unclear")), chance, unused[:1])
        if plan is None:
            return None
        ignored = list(dict.fromkeys(token.text for token in unused))
        guesses = list(dict.fromkeys(phrases.guesses))
        reading = Reading(plan.tidied(), ignored, is_sure=not guesses, notes=guesses)
        is_idle = kind == "fragment" and plan == previous
        return _Candidate(kind, reading, chance * _CHANCE_OF_ASKING_AGAIN if is_idle else chance, unused)

    def _phrases(self, kind: str, text: str, tokens: Sequence[Token], previous: Plan | None) -> Phrases:
        """Return the phrases that the grammar sees, if the question is of this kind."""
        if kind == "fragment" and previous:
            is_ranked = bool(previous.text)
            is_about_an_item = bool(previous.refs)
        else:
            is_about_an_item = kind in ITEM_KINDS
            is_ranked = kind in RANKED_KINDS and not (is_about_an_item and any(each.tag == "ref" for each in tokens))
        ranked_as = kind if is_ranked else None
        phrases = condensing.condensed(text, tokens, self.known, self.models.vocabulary, ranked_as=ranked_as)
        phrases = phrases.keeping([self._if_unknown(token, kind) for token in phrases])
        if not (is_ranked or is_about_an_item):
            phrases = labels.marked(phrases, self.known)
        if not is_ranked:  # a ranking favours what is new by itself
            phrases = lately.as_a_time(phrases, kind, self.now)
        if kind in ("when", "who") and not phrases.first("ref"):
            phrases = references.with_release_as_item(phrases)
        return references.completed(phrases, bare_numbers=is_about_an_item)

    def _if_unknown(self, token: Token, kind: str) -> Token:
        """Tag a word that is no part of how this kind of question is known to be asked."""
        # Where conditions are read, a word such as "fizzled" may be one, even if a wording or two has it.
        least = 1 if kind in (*RANKED_KINDS, *ITEM_KINDS, *KINDS_WITHOUT_CONDITIONS) else _USES_OF_A_HARMLESS_WORD
        if token.tag or not token.is_word or self.models.vocabulary.is_usual(token.word, kind, least=least):
            return token
        return replace(token, tag="unknown")


def read(text: str, known: KnownNames, now: datetime, previous: Plan | None = None) -> Reading:
    """Return what a question means, by the models that come with the package."""
    return Parser(known, now, trained.load()).read(text, previous)


def is_pasted(text: str) -> bool:
    """Say whether a text is searched for as it is, and not read as a question."""
    return len(text) > _LONGEST_QUESTION or text.count("\n") >= _MOST_LINES or statements.is_a_commit_title(text)


def _unused(phrases: Phrases) -> list[Token]:
    """Return the tokens that could change the answer, and that the plan has not taken into account."""
    return [
        token
        for token in phrases.tagged(*_TELLING)
        if not phrases.is_used(token) and token.role == "request" and not _says_nothing_here(phrases, token)
    ]


def _says_nothing_here(phrases: Phrases, token: Token) -> bool:
    if token.tag == "they":  # it stands for someone who is named, or for the items
        return token.word in ("they", "their") or phrases.first("person", "who", "people") is not None
    if token.word in ("over", "under"):  # they compare only before a number
        return phrases.after(token).tag != "number"
    return token.word == "one" and phrases.after(token).tag not in ("kind", "unit")  # "which one?"
