"""Reading "lately" and "recently" as a time, where a question has no other."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from backstory.recall.parse.periods import whole_unit
from backstory.recall.parse.phrases import Phrases
from backstory.recall.parse.windows import Window

_DAYS = 30
# With one of these the word tells an order, as in "the 5 recently merged PRs" and "least recently updated".
_OF_AN_ORDER = ("newest", "oldest", "number", "howlong")
_BEFORE_AN_ORDER = ("most", "least", "more", "less", "how")
_KINDS_IN_ORDER = ("newest", "oldest")
# Only at the end, since "the handling of late samples" names no time.
_OTHER_WORDS = re.compile(r" (?:of late|these days|in recent (?:days|weeks))(?=[?.!]*$)")
_WHAT_IS = r"what(?:['\u2019]?s| is| has)(?: been)?"
_ASKS_FOR_NEWS = re.compile(
    rf"^(?:{_WHAT_IS} (?:new|up|happening|going on)|(?:is there )?any(?:thing new| news))(?: here)?"
    r"(?=(?: (?:in|on) \S+)? (?:lately|recently)(?: (?:in|on) \S+)?[?.!]*$)"
    rf"|^{_WHAT_IS} new(?= in \S+$)",
    re.IGNORECASE,
)
_ASKS_ONLY_FOR_NEWS = re.compile(
    rf"(?:{_WHAT_IS} new|(?:is there )?any(?:thing new| news)|catch me up)(?: here)?[?.!]*", re.IGNORECASE
)


def in_one_word(question: str) -> str:
    """Return a question with "lately" in the place of a phrase that means the same."""
    return _OTHER_WORDS.sub(" lately", question)


def as_what_changed(question: str) -> str:
    """Return a request for news, such as "what's new lately", in the words "what changed lately"."""
    if _ASKS_ONLY_FOR_NEWS.fullmatch(question):
        return "what changed lately?"
    return _ASKS_FOR_NEWS.sub("what changed", question)


def as_a_time(phrases: Phrases, kind: str, now: datetime) -> Phrases:
    """Return the phrases with such a word as the last 30 days, which is owned up to as a guess."""
    word = phrases.first("recently")
    if word is None or kind in _KINDS_IN_ORDER or phrases.first("time", "release", "ref"):
        return phrases
    is_of_a_list = word.word == "recent" and kind in ("list", "activity")  # which starts with the newest anyway
    before = phrases.before(word)
    is_of_an_order = word.word != "lately" and (before.tag in _OF_AN_ORDER or before.word in _BEFORE_AN_ORDER)
    if is_of_a_list or is_of_an_order:
        return phrases
    since, _ = whole_unit("day", now - timedelta(days=_DAYS))
    time = replace(word, tag="time", value=word.text, window=Window(since=since))
    phrases.guesses.append(f"“{word.text}” was read as the last {_DAYS} days.")
    return phrases.keeping([time if token is word else token for token in phrases])
