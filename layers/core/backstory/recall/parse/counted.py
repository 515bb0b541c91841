"""The noun that a question counts, where that is no kind of item: "how many reverts", "how many hotfixes"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from backstory.recall.parse.reading import Reading
from backstory.recall.parse.tokens import Token
from backstory.recall.plan.filters import Mentions
from backstory.text.tokenize import STOP_WORDS

_FIGURES = ("count", "exists", "share", "count_people")
_BEFORE_THE_NOUN = (
    r"\b(?:how many|(?:number|count|share|percentage) of|count|most|fewest|any)(?: of)?(?: the| our| all)* "
)
_COUNTING = re.compile(_BEFORE_THE_NOUN, re.IGNORECASE)
_REVERTS = re.compile(
    rf"{_BEFORE_THE_NOUN}(?P<noun>reverts\b|revert (?P<kind>commits|prs|mrs|(?:pull|merge) requests)\b)", re.IGNORECASE
)


def of_reverts(reading: Reading, text: str, read: Callable[[str], Reading]) -> Reading | None:
    """Read a count of reverts as one of the commits that mention the word, and say so. Any other gives None."""
    asked = _REVERTS.search(text)
    if asked is None or not reading.ignored or reading.plan.also:
        return None
    kind = asked["kind"] or "commits"
    plain = read(text[: asked.start("noun")] + kind + text[asked.end("noun") :])
    if plain.plan.operation not in _FIGURES:
        return None
    note = f"“{asked['noun']}” was read as {kind} that mention “revert”, so some may only speak of one."
    plan = plain.plan.narrowed(Mentions(mentions="revert"))
    return replace(plain, plan=plan, is_sure=False, notes=[*plain.notes, note])


def with_unknown_noun(reading: Reading, text: str, mark: Callable[[str], Sequence[Token]]) -> Reading:
    """Return the reading with the words for what is counted, if they were not understood."""
    if not reading.ignored or reading.plan.operation not in _FIGURES:
        return reading
    asked = _COUNTING.search(text)
    if asked is None:
        return reading
    following = (token for token in mark(text) if token.start >= asked.end())
    phrase = list(takewhile(lambda token: token.text.lower() not in STOP_WORDS, following))
    if any(token.tag in ("kind", "people") for token in phrase):  # of "draft PRs", the PRs are still counted
        return reading
    words = " ".join(token.text for token in phrase)
    unknown = [each for each in reading.ignored if f" {each} " in f" {words} "]
    return replace(reading, uncounted=" ".join(unknown) or None)
