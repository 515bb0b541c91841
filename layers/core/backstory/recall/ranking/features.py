"""What the judge sees of each candidate. Every feature is relative to the question, so it carries between teams."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import numpy as np

from backstory.recall.ranking.gather import Pool
from backstory.recall.ranking.hits import Hit
from backstory.store.items import Item
from backstory.text.classify import category
from backstory.text.commit_message import is_trailer, merged_title
from backstory.text.tokenize import terms

Features = dict[str, float]  # each name begins with the channel that it counts towards

# How much of the question and of each item is read.
_HEADLINE_CHARACTERS = 300
_OPENING_CHARACTERS = 400
_LINES = 4
_FILES = 10

_WITHOUT_FILES = 0.7  # stands in for the share of files that match, so that having none is no fault
_LEAST_SPAN = 0.01
_SIDE_WORK = ("docs", "test", "chore", "revert", "refactor")
_WORTH_OF_COMING_FIRST = {"feature": 1, "fix": -1}  # what adds something comes first, and what fixes it comes last
_OPPOSITE_WORK = {"feature", "fix"}
_UNKNOWN_WORK = "change"
_DAYS_TOGETHER = 20
_SHARPNESS = 8  # how much more the best matches count than the rest, as company in time
_SECONDS_A_DAY = 86400
_CAPITALS = re.compile(r"\b[A-Z]{2,4}\b")
_TEST_PATH = re.compile(r"(?<![a-z])test(?:s|ing|data)?(?![a-z])")


@dataclass(frozen=True)
class _Asked:
    """What the features need to know of the question."""

    rarity: Mapping[str, float]  # of its terms that some hit holds
    headline: Mapping[str, float]  # the same, for its first line
    initials: set[str]
    category: str  # of the change that its first line describes
    is_report: bool  # it has more lines, so the first is a title


def describe(text: str, pool: Pool, hits: Sequence[Hit], items: Mapping[UUID, Item]) -> list[Features]:
    """Return the features of each hit. The hits carry their fused scores, and all are in `items`."""
    held = pool.matches.terms_held([hit.version_in(items) for hit in hits])
    asked = _read_question(text, {term: pool.matches.rarity[term] for term in set[str]().union(*held.values())})
    best_keyword = max(hit.keyword_score for hit in hits) or 1
    floor = pool.query_vector.space.floor if pool.query_vector else 0
    span = max(max(hit.similarity or 0 for hit in hits) - floor, _LEAST_SPAN)
    company, later = _in_time(hits, items)

    def scaled(similarity: float | None, otherwise: float) -> float:
        return otherwise if similarity is None else (similarity - floor) / span

    rows = []
    for place, hit in enumerate(hits):
        item = items[hit.id]
        by_keyword = hit.keyword_score / best_keyword
        lines = _first_lines(item)
        overlaps = [_overlap(line, asked.headline) for line in lines]
        # Where a similarity is missing, the next best sign stands in.
        by_meaning = scaled(hit.similarity, by_keyword)
        by_title = scaled(hit.candidate.title_similarity if hit.candidate else None, by_meaning)
        by_content = scaled(hit.candidate.content_similarity if hit.candidate else None, by_meaning)
        rows.append(
            {
                "keyword.score": by_keyword,
                "keyword.coverage": _coverage(held[hit.version_in(items)], asked.rarity),
                "keyword.line": max(overlaps),
                "keyword.focus": 0 if asked.is_report else _share_of_title_asked(item, lines, asked.headline),
                "keyword.titles": overlaps[0] if asked.is_report else 0,
                "semantic.best": by_meaning,
                "semantic.content": by_content,
                "semantic.titles": by_title if asked.is_report else 0,
                "entity.initials": float(not asked.initials.isdisjoint(_CAPITALS.findall(item.title))),
                "entity.files": _share_of_files_named(item, asked.headline),
                "temporal.company": company[place],
                "temporal.origin": later[place] * _WORTH_OF_COMING_FIRST.get(asked.category, 0),
                "kind.side_work": float(_is_side_work(item, asked.category)),
                "kind.only_tests": float(asked.category != "test" and _changes_only_tests(item)),
                "kind.same_work": 0 if asked.is_report else _agreement_of_work(item, asked.category),
                "kind.whole": float(item.kind != "commit" or "#" in item.title),  # and not one step of a change
            }
        )
    return rows


def _read_question(text: str, rarity: Mapping[str, float]) -> _Asked:
    first_line, line_break, _ = text.partition("\n")
    return _Asked(
        rarity=rarity,
        headline={term: rarity[term] for term in terms(first_line) if term in rarity},
        initials=_initials(first_line[:_HEADLINE_CHARACTERS]),
        category=category("commit", first_line[:_HEADLINE_CHARACTERS], "", []),
        is_report=bool(line_break),
    )


def _first_lines(item: Item) -> list[set[str]]:
    """Return the terms of an item's title, and of each of its next few lines."""
    lines = [set(terms(item.title[:_OPENING_CHARACTERS]))]
    for line in item.body[:_OPENING_CHARACTERS].splitlines():
        if line.strip() and not is_trailer(line):
            lines.append(set(terms(line)))
        if len(lines) == _LINES:
            break
    return lines


def _coverage(held: set[str], rarity: Mapping[str, float]) -> float:
    return sum(rarity[term] for term in held) / (sum(rarity.values()) or 1)


def _overlap(line: set[str], asked: Mapping[str, float]) -> float:
    """Return how nearly a line says what is asked and nothing else, from 0 to 1."""
    shared = line.intersection(asked)
    if not shared:
        return 0
    share_of_question = sum(asked[term] for term in shared) / sum(asked.values())
    return math.sqrt(share_of_question * len(shared) / len(line))


def _share_of_title_asked(item: Item, lines: Sequence[set[str]], asked: Mapping[str, float]) -> float:
    """Return the share of a title's terms that the question holds. It is low if the item is about something more."""
    title = lines[1] if len(lines) > 1 and _merged_title(item) else lines[0]
    words = [term for term in title if not term.isdigit()]  # a pull request's number says nothing
    return len(asked.keys() & words) / (len(words) or 1)


def _merged_title(item: Item) -> str | None:
    return merged_title(item.title, item.body[:_OPENING_CHARACTERS]) if item.kind == "commit" else None


def _share_of_files_named(item: Item, asked: Mapping[str, float]) -> float:
    """Return the share of an item's file paths that hold a term of the question."""
    paths = item.files[:_FILES]
    if not paths:
        return _WITHOUT_FILES
    named = [path for path in paths if not asked.keys().isdisjoint(_terms_of_path(path))]
    return len(named) / len(paths)


@lru_cache(maxsize=10_000)  # the same few files are changed again and again
def _terms_of_path(path: str) -> tuple[str, ...]:
    return tuple(terms(path))


def _changes_only_tests(item: Item) -> bool:
    return bool(item.files) and all(map(_TEST_PATH.search, item.files))


def _agreement_of_work(item: Item, category_asked: str) -> float:
    """Return 1 for the sort of work that was asked for, -1 for a fix in place of a feature or the reverse, or 0."""
    if category_asked == _UNKNOWN_WORK:
        return 0
    title = _merged_title(item)  # a merge's stored category is that of the words "Merge pull request"
    done = category("commit", title, "", []) if title else item.category
    if done == category_asked:
        return 1
    return -1 if {done, category_asked} == _OPPOSITE_WORK else 0


def _is_side_work(item: Item, category_asked: str) -> bool:
    """Say whether a change only documents, tests or tidies, when that is not what was asked for."""
    return item.kind in ("commit", "pull_request") and item.category in _SIDE_WORK and item.category != category_asked


def _initials(text: str) -> set[str]:
    """Return what a text's phrases may be shortened to: "out of order" to OOO, and "WriteAheadLog" to WAL."""
    words = re.findall(r"[A-Za-z]+", text)
    initials = set()
    for size in (3, 4):
        for start in range(len(words) - size + 1):
            initials.add("".join(word[0] for word in words[start : start + size]).upper())
    for word in words:
        if len(re.findall("[A-Z][a-z]", word)) > 1:
            initials.add("".join(filter(str.isupper, word)))
    return initials


def _in_time(hits: Sequence[Hit], items: Mapping[UUID, Item]) -> tuple[list[float], list[float]]:
    """Return, for each hit, how much of the other good matches is near it in time, and how much came after it."""
    days = np.array([items[hit.id].occurred_at.timestamp() / _SECONDS_A_DAY for hit in hits])
    scores = np.array([hit.score for hit in hits])
    share = np.exp(_SHARPNESS * (scores - scores.max()))
    share /= share.sum()
    gaps = days[None, :] - days[:, None]
    near = np.exp(-abs(gaps) / _DAYS_TOGETHER) @ share - share
    after = (gaps > 0) @ share
    return near.tolist(), after.tolist()
