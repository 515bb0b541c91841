"""Marking what is recognised by its form or by the workspace's names: references, times, paths, releases and people."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime

from backstory.recall.parse import lexicon, tokens
from backstory.recall.parse.known_names import KnownNames
from backstory.recall.parse.periods import MONTH
from backstory.recall.parse.spelling import Speller
from backstory.recall.parse.tokens import PRESENT, Token
from backstory.recall.parse.windows import find_windows
from backstory.sources.citations import find_citations
from backstory.text.citations import VERSION, of_incident
from backstory.text.code import PATH, SYMBOL
from backstory.text.tokenize import fold

_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]{1,200})"|'([^']{1,200})')(?!\w)""")
_LABEL_WITH_HYPHENS = re.compile(r"\b(?:labell?ed|tagged) ([a-z]{1,40}(?:-[a-z]{1,40}){1,5})(?![\w/-])", re.IGNORECASE)
_IN_BACKTICKS = re.compile(r"`([^`\s]{1,200})`")
_ACCOUNT = re.compile(r"(?<![\w.+-])(?:[\w.+-]{1,100}@[\w-]{1,60}(?:\.[A-Za-z][\w-]{0,60}){1,5}|@[\w-]{1,60}(?![\w/]))")
_PREVIEW = r"(?:[-.]?(?:a|b|rc|alpha|beta|dev|pre|post|next|canary|preview)\.?\d{0,4})?"
_END_OF_RELEASE = r"(?![\w/-]|\.\w)"
_RELEASE = re.compile(
    rf"(?<![\w/-])(?<!\w\.)(?:v?\d{{1,4}}(?:\.\d{{1,4}})?\.x|{VERSION}{_PREVIEW}|v\d{{1,4}}){_END_OF_RELEASE}"
)
# Of a package in a monorepo: web@1.2.0, @acme/web@1.2.0, web-v1.2.0 or web/v1.2.0.
_RELEASE_OF_PACKAGE = re.compile(
    r"(?<![\w/@-])@?(?:[A-Za-z][\w-]{0,60}/){0,3}[A-Za-z][\w-]{0,60}?(?:@|[-/](?=v\d+\.\d+\.\d))"
    + f"{VERSION}{_PREVIEW}{_END_OF_RELEASE}"
)
_FLAG_OR_ROUTE = re.compile(r"(?<![\w-])--[A-Za-z][\w.-]*\w|(?<![\w./)])/[A-Za-z][\w/{}.-]*\w")
_REF_NAME = r"[@\w](?:[\w@/-]|\.(?=\w)){0,100}+"
_GIT_RANGE = re.compile(rf"(?<![\w@/.-])({_REF_NAME})\.\.(?:\.(?=v?\d+\.\d|HEAD))?({_REF_NAME})")
# A path that the pattern for prose would break up: one in backticks or quotation marks, or with a route's brackets.
_ODD_PATH = re.compile(
    r"""[`"]([^`"\n]{1,200}/[^`"/\n]{1,200}\.\w{1,9})[`"]"""
    r"""|(?<!\S)(?=\S{0,200}[\[(])((?:[\w.\[\]()$@-]{1,100}/){1,20}[\w.\[\]$-]{1,100}\.\w{1,9})\b"""
)
_PRIVATE_NAME = re.compile(r"(?<![\w/.-])_{1,2}[A-Za-z]\w{1,80}+(?<!_)(?!/)")
_AFTER_AN_ACRONYM = re.compile(
    r"(?<![\w/.-])(?:[A-Z]{2,9}[a-z]{1,30}[A-Z]|[A-Z]{3,9}[a-z]{3})\w{0,60}+(?!/)"
)  # URLParser
_DOT_FILE = re.compile(r"(?<![\w./])\.[a-z][\w.-]{2,40}\b(?!/)|\b(?:Make|Docker|Jenkins|Gem|Proc)file\b")
_BARE_TIME = re.compile(rf"(?<![\w./#@-])(?:(?:19|20)\d\d(?:-[01]\d)?|q[1-4]|{MONTH})(?![\w/]|-\d|\.\w)", re.IGNORECASE)
_DATE_WITH_DOTS = re.compile(r"\d\.\d\d?\.\d{4}")
_TODAY = re.compile(r"(?:(?:as of|as at|until|till|up to|through|for|on|during) )?(?:today(?:'s)?|this day)", re.I)
_NUMBER_ONE = re.compile(r"(?:\b(?:the|our|was|is)|'s) (#1) (?=[a-z]+(?:ers?|ors?)\b|most\b|file\b)", re.IGNORECASE)
# A decision record: "ADR 1", "decision 0001", or "0001" as the whole question.
_RECORD = re.compile(
    r"(?:(?<![\w/-])(?:adr[ _-]?#?|(?:decision record|decision|record) (?=0))|^(?=0\d+\W*$))"
    r"(?P<number>\d{1,6})(?![\w/-]|\.\w)",
    re.IGNORECASE,
)
# "Incident 41", unlike "an incident 3 days ago".
_INCIDENT = re.compile(
    r"(?<![\w/-])(?:incident|outage) (?P<typed>(?:number |no\.? )?#?(?P<number>\d{1,9}))(?![\w/-]|[.:]\w)"
    rf"(?! (?:(?:minute|hour|day|week|month|year|time)s?|{MONTH})\b)",
    re.IGNORECASE,
)
_UP_TO = re.compile(r"(\bwhat(?:\S*| was| were| is| has| have| did)\b[^.?!]{1,60}(?<!ed) )up to(?= )", re.IGNORECASE)
_ABBREVIATION = re.compile(r"[a-z]\.[a-z]|w/\w*|b/w|no\.of|tl/dr", re.IGNORECASE)
_NAME_WORD = re.compile(r"[^\s,;:=?!()\"]+")
_ENDING_OF_NAME = re.compile(r"(?:'s|'|\.)+$")
_LONGEST_NAME = 6
_USUAL_BRANCHES = ("HEAD", "main", "master", "trunk", "develop", "origin/main", "origin/master")
_JOINED_BY_SLASH = ("kind", "unit", "verb", "and", "or", "open", "people", "role", "place", "they")


def mark(text: str, now: datetime, known: KnownNames, speller: Speller) -> list[Token]:
    """Split a question into tokens, and tag those whose form or whose entry in the lexicon says what they are."""
    text = tokens.plain_quotes(text)
    people = [name.removesuffix("[bot]") for name in known.people(possible_names(text))]
    first_names = {name.partition(" ")[0].rstrip(".") for name in people}
    projects = known.projects(within=text)

    spans: list[Token] = []
    for span in _spans(text, now, known, people, projects):
        if all(span.end <= other.start or other.end <= span.start for other in spans):
            spans.append(span)
    found: list[Token] = []
    position = 0
    for span in [*sorted(spans, key=lambda span: span.start), Token("", len(text), "")]:
        for word in tokens.split(text, position, span.start):
            found += _as_words(word, first_names, projects, speller)
        found.append(span)
        position = span.end
    return lexicon.tagged(text, found[:-1])


def possible_names(text: str) -> list[str]:
    """Return the words of a question as they are looked up among people's names."""
    found = _NAME_WORD.findall(tokens.plain_quotes(text))
    return sorted({_folded(word).removeprefix("@").removeprefix("non-") for word in found} - {""})


def _spans(
    text: str, now: datetime, known: KnownNames, people: Collection[str], projects: Collection[str]
) -> Iterator[Token]:
    """Yield every span that the text may hold. Where two overlap, the earlier one is kept."""
    for match in _NUMBER_ONE.finditer(text):
        yield Token(match[1], match.start(1), "top")
    yield from _ends_of_ranges(text)
    for match in _ODD_PATH.finditer(text):
        yield _span("path", match[0], match.start(), match[1] or match[2])
    for match in _RELEASE_OF_PACKAGE.finditer(text):
        yield _span("release", match[0], match.start())
    yield from _numbered_apart(text)
    for citation in find_citations(text):
        if not (citation.text.isalpha() and citation.text.endswith("ed")):  # "defaced" could be a hash, and is a word
            cited = citation.text.rstrip(".,;:!?")
            yield _span("ref", cited, citation.start, re.sub(r"^(?:pr|mr|issue|bug|gh)#", "#", cited, flags=re.I))
    for match in _ACCOUNT.finditer(text):
        yield _span("account", match[0], match.start())
    for match in _LABEL_WITH_HYPHENS.finditer(text):
        yield _span("quoted", match[1], match.start(1))
    yield from _full_names(text, people, projects)
    yield from _times(text, now, known)
    yield from _code(text, {*people, *projects})
    for match in _QUOTED.finditer(text):
        yield _span("quoted", match[0], match.start(), match[1] or match[2])
    yield from _bare_times(text, now, known, people)


def _numbered_apart(text: str) -> Iterator[Token]:
    """Yield the references to decision records and incidents, whose numbers are not those of issues."""
    for match in _RECORD.finditer(text):
        yield _span("ref", match[0].strip(), match.start(), f"ADR-{match['number']}")
    for match in _INCIDENT.finditer(text):
        yield _span("ref", match["typed"], match.start("typed"), of_incident(match["number"]).handle.upper())


def _ends_of_ranges(text: str) -> Iterator[Token]:
    """Yield the two ends of "v2.1..main" or "main..feature". "2023..2024" is a time."""
    for match in _GIT_RANGE.finditer(text):
        if any(_RELEASE.search(end) or end in _USUAL_BRANCHES for end in match.groups()):
            yield from (_span("release", match[number], match.start(number)) for number in (1, 2))


def _span(tag: str, text: str, start: int, value: str | None = None) -> Token:
    return Token(text, start, f"<{tag}>", tag, value or text)


def _times(text: str, now: datetime, known: KnownNames) -> Iterator[Token]:
    """Yield the times. "Since v2.1" is left for the grammar, which reads it as a range of releases."""
    # In "what was Ada up to last week", the words do not bound the time.
    for window in find_windows(_UP_TO.sub(r"\1up-to", text), now, known):
        typed = text[window.start : window.end].removesuffix(".")
        if _RELEASE.search(typed) and not _DATE_WITH_DOTS.search(typed):
            continue
        value = PRESENT if _TODAY.fullmatch(typed) else None
        yield replace(_span("time", typed, window.start, value), window=window)


def _full_names(text: str, people: Collection[str], projects: Collection[str]) -> Iterator[Token]:
    """Yield each name of a person or a project that the splitting into words would break up, the longest first."""
    names = {name.rstrip(".") for name in people}
    words = list(_NAME_WORD.finditer(text))
    for index, first in enumerate(words):
        for last in reversed(words[index : index + _LONGEST_NAME]):
            typed = _ENDING_OF_NAME.sub("", text[first.start() : last.end()])
            folded = fold(typed)
            if (folded in names or folded in projects) and re.search(r"[ ./']", typed):
                yield Token(
                    typed, first.start(), "<name>", may_be_person=folded in names, may_be_project=folded in projects
                )


def _code(text: str, names: Collection[str]) -> Iterator[Token]:
    """Yield the releases, the paths and the names from code."""
    for match in _RELEASE.finditer(text):
        yield _span("release", match[0], match.start())
    for match in _FLAG_OR_ROUTE.finditer(text):
        if match[0].removeprefix("--").replace("-", " ").split()[0] not in lexicon.entries() or "." in match[0]:
            yield _span("symbol", match[0], match.start())
    # A path may follow a key, as in path:src/, which the pattern for prose does not allow.
    for match in (*PATH.finditer(text.replace(":", " ")), *_DOT_FILE.finditer(text)):
        path = match[0].rstrip(".")
        line = re.compile(r":\d+").match(text, match.start() + len(path))
        if fold(path) not in names and not _ABBREVIATION.fullmatch(path) and not _is_two_words(path):
            yield _span("path", path + (line[0] if line else ""), match.start(), path)
    for match in _IN_BACKTICKS.finditer(text):
        yield _span("symbol", match[0], match.start(), match[1].removesuffix("()"))
    for match in (*SYMBOL.finditer(text), *_AFTER_AN_ACRONYM.finditer(text), *_PRIVATE_NAME.finditer(text)):
        is_plain_name = fold(match[0]) in names or match[0].lower() in lexicon.entries()
        if not is_plain_name:
            yield _span("symbol", match[0], match.start())


def _is_two_words(path: str) -> bool:
    """Tell "PRs/month" and "and/or" from a path."""
    meanings = [lexicon.entries().get(part.lower()) for part in path.split("/")]
    return len(meanings) > 1 and all(meaning and meaning.tag in _JOINED_BY_SLASH for meaning in meanings)


def _bare_times(text: str, now: datetime, known: KnownNames, people: Collection[str]) -> Iterator[Token]:
    """Yield the years and months that have no preposition."""
    for match in _BARE_TIME.finditer(text):
        typed = match[0].removesuffix(".")
        is_a_name = any(name.partition(" ")[0] == typed.lower() for name in people)
        is_a_verb = typed.lower() in ("may", "mar") and re.match(r" [a-z]| I\b", text[match.start() + len(typed) :])
        if is_a_name or (is_a_verb and (typed.islower() or not match.start())):
            continue
        for window in find_windows(f"in {typed}", now, known):
            yield replace(_span("time", typed, match.start()), window=window)


def _as_words(word: Token, first_names: Collection[str], projects: Collection[str], speller: Speller) -> list[Token]:
    """Mark a word that is a known name. Split any other at its hyphens, and mend its spelling."""
    folded = fold(word.text)
    if word.is_word and (folded in first_names or folded in projects):
        return [replace(word, may_be_person=folded in first_names, may_be_project=folded in projects)]
    if word.tag or "-" not in word.text:
        mended = word.word if word.tag else speller.mended(word.word)
        return [word if mended == word.word else replace(word, word=mended)]
    found = []
    for match in re.finditer(r"[^-]+", word.text):
        part = tokens.word_at(match[0], word.start + match.start())
        # "Non-Ada" names her, but "mark-up" does not name Mark.
        found += _as_words(part, first_names if match.start() else (), (), speller)
    return found


def _folded(word: str) -> str:
    return fold(_ENDING_OF_NAME.sub("", word.lstrip("'`-")))
