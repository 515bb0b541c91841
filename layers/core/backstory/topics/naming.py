"""Naming a topic by the phrases that its titles share, and that the rest of the workspace does not."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from backstory.text.phrases import capitalised
from backstory.text.snippet import shortened
from backstory.text.tokenize import STOP_WORDS, terms

_LONGEST_PHRASE = 4  # words
_MOST_KEYWORDS = 8
_WORDS_REMEMBERED = 10_000
_WEIGHT_OF_FURTHER_WORDS = 0.6  # beside a phrase's rarest; at 1, a long title that recurs would outweigh the subject
_PHRASES_IN_A_LABEL = 3
_SHARE_TO_STAND_ALONE = 0.5  # of the titles, for a phrase of several words
_SHARE_TO_BE_ADDED = 0.15
_SHARE_TO_COMPLETE = 0.4  # of the titles that hold a phrase
_FEWEST_FOR_ONE_WORD = 3  # titles; that two share a word says less than either does
_SHORTEST_ROOT = 4  # characters
_IDEAL_TITLE_LENGTH = 45
_LONGEST_LABEL = 80
_PULL_REQUEST_NUMBER = re.compile(r" ?\(#\d+\)$")
# Words that titles use whatever they are about.
_ROUTINE_WORDS = """
    add adds added adding fix fixes fixed fixing use uses used using make makes remove removes removed removing update
    updates updated updating improve allow avoid enable move change changes implement introduce drop don't doesn't not
    no new more some all only after before instead refactor merge pull request revert bump show up out
    chore feat feature bugfix bug enhancement wip rfc draft nit nits minor small cleanup clean support handle handling
    ensure prevent replace rename simplify correct set get take run keep also via per without during between over under
    missing unused unnecessary better possible issue issues now just other same due one two first
    replaced renamed moved changed improved extract check
"""
_EMPTY_WORDS = STOP_WORDS | set(_ROUTINE_WORDS.split())
_WORD = re.compile(r"\w[\w+']*(?:[.-]\w+)*")
_NUMBER_OR_VERSION = re.compile(r"(?:v|rc\.?)?\d+(?:[.-]\w+)*", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*")
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|^[A-Z]{2,4}$")  # iOS, OAuth and PDF, but not SHOUTING
_ORDINARY_START = re.compile(
    r"(?=[a-z]*[aeiouy])(?:[a-z]{3,}$|[a-z]+ )"
)  # not iOS, an abbreviation or a name in the code
_JOINTS = (" ", "/")  # between the words of one phrase

Phrase = tuple[str, ...]  # its terms
Spellings = Counter[str]  # how many titles spell a phrase each way


def shared_phrases(titles: Sequence[str]) -> dict[Phrase, Spellings]:
    """Return the phrases that stand in at least two different titles, each with its spellings."""
    if len(titles) < 2:
        return {}
    spellings: dict[Phrase, Spellings] = defaultdict(Counter)
    for title in _distinct(titles):
        for phrase, spelling in dict(_phrases(title)).items():
            spellings[phrase][spelling] += 1
    return {phrase: each for phrase, each in spellings.items() if each.total() > 1}


def best_phrases(phrases: Mapping[Phrase, Spellings], frequency: Mapping[str, float]) -> list[str]:
    """Return the phrases that best tell a topic apart, with no term twice, each in its usual spelling.

    `frequency` is the share of the workspace's texts that hold each term.
    """

    def worth(phrase: Phrase) -> float:
        rarities = [-math.log(min(frequency[term], 0.9) + 0.002) for term in phrase]  # finite, and above 0
        rarest = max(rarities)
        return (phrases[phrase].total() - 1) * (rarest + _WEIGHT_OF_FURTHER_WORDS * (sum(rarities) - rarest))

    chosen: list[str] = []
    used_terms: set[str] = set()
    for phrase in sorted(phrases, key=lambda phrase: (-worth(phrase), phrase)):
        if len(chosen) < _MOST_KEYWORDS and used_terms.isdisjoint(phrase):
            whole = _completed(phrase, phrases)
            if used_terms.isdisjoint(whole):  # or it is only the "reset" of "password reset"
                chosen.append(_best_spelling(phrases[whole]))
                used_terms.update(whole)
    return chosen


def _completed(phrase: Phrase, phrases: Mapping[Phrase, Spellings]) -> Phrase:
    """Return the longer phrase in which this one usually stands, or else itself."""
    least = _SHARE_TO_COMPLETE * phrases[phrase].total()
    longer = [each for each in phrases if phrase in (each[1:], each[:-1]) and phrases[each].total() >= least]
    return max(longer, key=lambda each: (phrases[each].total(), each), default=phrase)


def _best_spelling(spellings: Spellings) -> str:
    """Prefer "OAuth" to "oauth", which prefixes write, and "login" to the "Login" that starts a title."""
    usual, _ = spellings.most_common(1)[0]
    alike = [each for each in spellings if each.lower() == usual.lower()]
    with_inner_capitals = [each for each in alike if _INNER_CAPITAL.search(each) and " " not in each]
    if with_inner_capitals:
        return max(with_inner_capitals, key=spellings.__getitem__)
    return usual.lower() if usual.lower() in alike else usual


def label_from(phrases: Sequence[str], titles: Sequence[str]) -> str | None:
    """Name a topic by its best phrase, and up to two more, as in "Invoices: tax rate, PDF".

    A title stands in only where the titles share too little. None if there are no titles.
    """
    titles = _distinct(titles)
    if not titles:
        return None
    is_one_plain_word = len(phrases) == 1 and bool(_PLAIN_WORD.fullmatch(phrases[0]))
    if not phrases or (is_one_plain_word and len(titles) < _FEWEST_FOR_ONE_WORD):
        return shortened(min(titles, key=lambda title: abs(len(title) - _IDEAL_TITLE_LENGTH)), _LONGEST_LABEL)

    subject = shortened(phrases[0], _LONGEST_LABEL)
    if _ORDINARY_START.match(subject):
        subject = capitalised(subject)
    label = subject
    for phrase in _further_phrases(phrases, titles):
        longer = f"{label}: {phrase}" if label == subject else f"{label}, {phrase}"
        if len(longer) <= _LONGEST_LABEL:
            label = longer
    return label


def _further_phrases(phrases: Sequence[str], titles: Sequence[str]) -> list[str]:
    """Return the phrases that enough titles share to narrow the first one down, unless that is a name by itself."""
    held = [{phrase for phrase, _ in _phrases(title)} for title in titles]

    def share(spelling: str) -> float:
        phrase = tuple(_term_of(word) for word in _WORD.findall(spelling))
        return sum(phrase in each for each in held) / len(held)

    leading, *others = phrases
    if " " in leading and share(leading) >= _SHARE_TO_STAND_ALONE:
        return []
    least = min(_SHARE_TO_BE_ADDED, share(leading) / 2)
    named = [leading]
    for phrase in others:
        if share(phrase) >= least and not any(_overlap(phrase, each) for each in named):
            named.append(phrase)
    return named[1:_PHRASES_IN_A_LABEL]


def _overlap(one: str, other: str) -> bool:
    """Say whether one phrase only lengthens the other, as "linter" does "lint"."""
    shorter, longer = sorted((one.lower().strip("_*"), other.lower().strip("_*")), key=len)
    return len(shorter) >= _SHORTEST_ROOT and longer.startswith(shorter)


def _distinct(titles: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(_PULL_REQUEST_NUMBER.sub("", title) for title in titles))


def _phrases(title: str) -> Iterator[tuple[Phrase, str]]:
    """Yield each short run of telling words in a title, with its spelling. Punctuation or an empty word ends a run."""
    words = list(_WORD.finditer(title))
    word_terms = [_term_of(word[0]) for word in words]
    for start, first in enumerate(words):
        run: list[str] = []
        for place in range(start, min(start + _LONGEST_PHRASE, len(words))):
            term = word_terms[place]
            if term is None or (run and title[words[place - 1].end() : words[place].start()] not in _JOINTS):
                break
            run.append(term)
            yield tuple(run), title[first.start() : words[place].end()]
        yield from _families(first[0])


def _families(name: str) -> Iterator[tuple[Phrase, str]]:
    """Yield the families of a name in the code: `cart_tax_round` is one of `cart_tax_*`."""
    parts = name.strip("_").split("_")
    for length in range(2, min(len(parts), _LONGEST_PHRASE)):
        prefix = "_".join(parts[:length])
        if term := _term_of(prefix):
            yield (term,), f"{prefix}_*"


@lru_cache(maxsize=_WORDS_REMEMBERED)
def _term_of(word: str) -> str | None:
    if word.lower() in _EMPTY_WORDS or _NUMBER_OR_VERSION.fullmatch(word) or (len(word) == 1 and word.isascii()):
        return None
    return next(iter(terms(word)), None)
