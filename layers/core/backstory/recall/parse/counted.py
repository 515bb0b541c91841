"""The noun that a question counts, where that is no kind of item: "how many reverts", "how many hotfixes"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from backstory.recall.parse.reading import Reading
from backstory.recall.parse.tokens import Token
from backstory.recall.plan.filters import Mentions
from backstory.recall.plan.model import Plan
from backstory.text.tokenize import STOP_WORDS

_FIGURES = ("count", "exists", "share", "count_people")
_BEFORE_THE_NOUN = (
    r"\b(?:how many|(?:number|count|share|percentage) of|count|most|fewest|any)(?: of)?(?: the| our| all)* "
)
_COUNTING = re.compile(_BEFORE_THE_NOUN, re.IGNORECASE)
_REVERTS = re.compile(
    rf"{_BEFORE_THE_NOUN}(?P<noun>reverts\b|revert (?P<kind>commits|prs|mrs|(?:pull|merge) requests)\b)", re.IGNORECASE
)
_FOR_ANY_ITEMS = ("items", "things", "records", "entries", "results", "ones", "times", "contributions", "events")
_ROLE = re.compile(r"\b(?:maintainers?|admins?|owners?|employees?)\b", re.IGNORECASE)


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
    asked = _COUNTING.search(text) if reading.plan.operation in _FIGURES else None
    if asked is None or not (reading.ignored or _counts_every_kind(reading.plan)):
        return reading
    following = (token for token in mark(text) if token.start >= asked.end())
    phrase = list(takewhile(lambda token: token.text.lower() not in STOP_WORDS, following))
    if any(token.tag in ("kind", "people") for token in phrase):  # of "draft PRs", the PRs are still counted
        return reading
    ignored = list(dict.fromkeys([*reading.ignored, *_nouns_passed_over(reading, phrase)]))
    words = " ".join(token.text for token in phrase)
    unknown = [each for each in ignored if f" {each} " in f" {words} "]
    return replace(reading, ignored=ignored, uncounted=" ".join(unknown) or None)


def _counts_every_kind(plan: Plan) -> bool:
    return plan.operation == "count" and not plan.kinds


def _nouns_passed_over(reading: Reading, phrase: Sequence[Token]) -> list[str]:
    """Return the plurals that a count of every kind of item took for harmless words, as in "how many tests"."""
    plan = reading.plan
    if not _counts_every_kind(plan):
        return []
    used = plan.model_dump_json(exclude_defaults=True).lower()  # a noun may be a label, a path or a subject
    plurals = [token for token in phrase if not token.tag and token.word.endswith("s")]
    return [token.text for token in plurals if token.word not in _FOR_ANY_ITEMS and token.word[:-1] not in used]


def with_unknown_role(reading: Reading, text: str) -> Reading:
    """Own up to counting everyone, where the question counts those with a role that no tool records."""
    role = _ROLE.search(text)
    if role is None or reading.plan.operation != "count_people" or role[0] in reading.ignored:
        return reading
    note = f"Roles are not recorded, so “{role[0]}” was read as anyone."
    return replace(reading, is_sure=False, notes=[*reading.notes, note])
