"""Packing texts into postings and scoring them, without a database."""

import math
from collections import Counter

import pytest

from backstory.domain.sighting import Text
from backstory.index import bm25, postings
from backstory.index.stored_text import StoredText
from backstory.text.tokenize import terms


def issue(body, title="", files=()):
    return StoredText("issue", None, Text(title, body, files))


def search(question, *texts):
    """Match a question against texts, whose versions are numbered from 1."""
    packed = postings.pack(dict(enumerate(texts, 1)))
    asked = Counter(terms(question))
    lists = {term: bytes(packed.by_term.get(term, b"")) for term in asked}
    found = [
        bm25.TermPostings(term, packed.sections, packed.total_length, len(postings.unpack(each)), each)
        for term, each in lists.items()
    ]
    return bm25.score(found, asked)


# In "walrus walrus otter" and "otter", the average length is 2. So k1 * (1 - b + b * length / 2) is 1.65 and 0.75.
RARE = math.log(1 + 1.5 / 1.5)
COMMON = math.log(1 + 0.5 / 2.5)
BY_HAND = {
    "walrus": [RARE * 2 / 3.65, 0],
    "otter": [COMMON / 2.65, COMMON / 1.75],
    "walrus otter": [RARE * 2 / 3.65 + COMMON / 2.65, COMMON / 1.75],
    "walrus walrus": [1.8 * RARE * 2 / 3.65, 0],
    "heron": [0, 0],
    "": [0, 0],
}


@pytest.mark.parametrize(("question", "expected"), BY_HAND.items())
def test_scores_follow_the_formula(question, expected):
    matches = search(question, issue("walrus walrus otter"), issue("otter"))
    assert matches.scores_of([1, 2]) == pytest.approx(expected)


BETTER_AND_WORSE = {
    "a term in the title": ("walrus", issue("otter", title="walrus"), issue("walrus", title="otter")),
    "a repeated term": ("walrus", issue("walrus walrus"), issue("walrus otter")),
    "a shorter text": ("walrus", issue("walrus"), issue("walrus otter otter")),
    "a rarer term": ("walrus heron", issue("walrus"), issue("heron")),
    "two terms over one twice": ("walrus otter", issue("walrus otter"), issue("walrus walrus")),
    "a term in a path": ("walrus", issue("otter", files=("src/walrus.py",)), issue("otter")),
}


@pytest.mark.parametrize(("question", "better", "worse"), BETTER_AND_WORSE.values(), ids=BETTER_AND_WORSE)
def test_the_better_text_scores_higher(question, better, worse):
    better_score, worse_score = search(question, better, worse, issue("heron")).scores_of([1, 2])
    assert better_score > worse_score


def test_a_document_gets_the_score_of_its_best_section_and_not_their_sum():
    filler = "heron " * 300
    section = f"walrus {filler}"
    once = StoredText("document", None, Text("Guide", f"# One\n{section}\n# Two\notter {filler}"))
    twice = StoredText("document", None, Text("Guide", f"# One\n{section}\n# Two\n{section}"))
    once_score, twice_score = search("walrus", once, twice).scores_of([1, 2])
    assert once_score > 0
    assert twice_score == pytest.approx(once_score)


def test_counts_too_large_for_a_posting_are_capped():
    [posting] = postings.unpack(bytes(postings.pack({1: issue("otter " * 70_000)}).by_term["otter"]))
    assert posting["in_body"] == 255
    assert posting["length"] == 65_535


@pytest.mark.parametrize(("count", "expected"), [(1, [3]), (2, [2, 3, 4]), (9, [1, 2, 3, 4])])
def test_the_best_include_those_that_tie_with_the_last(count, expected):
    texts = [issue("walrus otter otter"), issue("walrus otter"), issue("walrus"), issue("walrus heron"), issue("otter")]
    assert search("walrus", *texts).best(count) == expected


def test_ties_are_limited():
    assert search("walrus", *[issue("walrus")] * 10).best(1) == [7, 8, 9, 10]


@pytest.mark.parametrize("place", [0, 10, 20])
def test_many_ties_never_crowd_out_a_better_match(place):
    texts = [issue("walrus")] * 20
    texts.insert(place, issue("walrus otter"))
    assert place + 1 in search("walrus otter", *texts).best(2)


def test_narrowing_keeps_the_scores_of_what_remains():
    matches = search("walrus", issue("walrus"), issue("walrus otter"))
    assert matches.among([2, 7]).scores_of([1, 2, 7]) == [0, *matches.scores_of([2]), 0]


def test_each_version_tells_which_terms_it_holds():
    matches = search("otter heron", issue("otter heron"), issue("otter"), issue("walrus"), issue("heron"))
    assert matches.terms_held([3, 1, 2]) == {1: {"otter", "heron"}, 2: {"otter"}, 3: set()}


def test_a_version_is_not_taken_for_one_whose_id_ends_in_the_same_bits():
    lookalike = 1 + 2**32
    assert search("otter", issue("otter")).terms_held([lookalike]) == {lookalike: set()}
