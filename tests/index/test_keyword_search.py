"""Skipping the long lists of common words gives the scores, and the best matches, that reading them would."""

import random
from unittest.mock import patch

import pytest

from backstory.domain.sighting import Text
from backstory.index import blocks, keyword_search, keywords, postings
from backstory.index.stored_text import StoredText

SIZE = 3000
SHARES = {"otter": 0.9, "heron": 0.5, "badger": 0.25, "stoat": 0.02, "marten": 0.02, "vole": 0.01}
QUESTIONS = ["otter stoat marten", "heron badger vole vole", "otter heron", "otter", "otter absent", "stoat vole"]


def texts(ids):
    """Words occur by their shares, in texts of many lengths. Every hundredth is a document of many sections."""

    def words(chance):
        held = [word for word, share in SHARES.items() if chance.random() < share]
        return " ".join([*held * chance.randint(1, 3), *["filler"] * chance.randint(0, 40)])

    def text(id_):
        chance = random.Random(id_)
        if id_ % 100:
            return StoredText("issue", None, Text(words(chance) if id_ % 7 == 0 else "", words(chance)))
        sections = (f"# Part {number}\n\n{words(chance)} {'padding ' * 60}" for number in range(50))
        return StoredText("document", None, Text("Guide", "\n\n".join(sections)))

    return {id_: text(id_) for id_ in ids}


@pytest.fixture
def tx(team, monkeypatch):
    """An index whose versions came out of order, and whose latest are not yet compacted."""
    monkeypatch.setattr(keyword_search, "LONGEST_SCORED", 400)
    monkeypatch.setattr(keyword_search, "LONGEST_READ", 1500)
    ids = random.Random(0).sample(range(1, SIZE + 1), SIZE)
    with team.services.db.transaction(1) as tx:
        for batch in (ids[:1500], ids[1500:2900]):
            keywords.add(tx, texts(batch))
            keywords.compact(tx, when_above=0)
        keywords.add(tx, texts(ids[2900:]))
        yield tx


def started(tx, terms):
    return keyword_search.KeywordSearch(tx, keyword_search.shorter_lists(tx, terms)(), terms)


def both(tx, question):
    return started(tx, question.split()), keywords.match(tx, question.split())()


def test_the_ten_best_are_those_of_reading_every_list(tx):
    for question in QUESTIONS:
        skipping, reading = both(tx, question)
        best = sorted(reading.scores_of(skipping.best(10)), reverse=True)[:10]
        assert best == pytest.approx(sorted(reading.scores, reverse=True)[:10]), question


def test_any_version_gets_its_exact_score_and_terms(tx):
    for question in QUESTIONS:
        skipping, reading = both(tx, question)
        for versions in ([1, SIZE, SIZE + 1], [100, 200, 201], list(range(1, SIZE, 7))):
            assert skipping.scores_of(versions) == pytest.approx(reading.scores_of(versions))
            assert skipping.terms_held(versions) == reading.terms_held(versions)
            assert skipping.terms_held(versions, in_title=True) == reading.terms_held(versions, in_title=True)


def test_a_common_word_that_cannot_decide_is_never_read_whole(tx):
    search = started(tx, ["otter", "stoat", "marten"])
    with patch.object(keywords, "read", wraps=keywords.read) as read:
        assert len(search.best(10)) >= 10
    read.assert_not_called()


def test_only_a_little_of_a_long_list_is_fetched_for_one_version(tx):
    keywords.compact(tx, when_above=0)
    [(_, piece)] = blocks.pieces_with(tx, ["otter"], [1234])
    [whole] = keywords.read(tx, ["otter"])()
    assert len(postings.unpack(piece)) < whole.holding / 5


def test_a_removed_version_is_gone_from_sorted_blocks_and_the_rest_are_still_found(tx):
    removed = list(range(1, SIZE, 5))
    keywords.remove(tx, texts(removed))
    skipping, reading = both(tx, "otter heron")
    everything = list(range(1, SIZE + 1))
    assert set(reading.versions.tolist()).isdisjoint(removed)
    assert skipping.scores_of(everything) == pytest.approx(reading.scores_of(everything))


def test_a_term_has_not_vanished_while_a_block_that_was_left_alone_holds_it(tx):
    first_block = {id_: StoredText("issue", None, Text("", "weasel")) for id_ in range(5001, 5321)}
    second_block = {id_ + 320: text for id_, text in first_block.items()}
    keywords.add(tx, first_block | second_block)
    keywords.compact(tx, when_above=0)
    assert keywords.remove(tx, first_block) == set()
    assert keywords.remove(tx, second_block) == {"weasel"}
