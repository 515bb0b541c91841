"""What the judge sees of an item, on items made by hand."""

from types import SimpleNamespace

import pytest

from backstory.recall.ranking import features, judge
from backstory.text.tokenize import terms
from tests.recall.test_ranking_steps import by_id, hit, item, pool

MERGE = "Merge pull request #7 from ada/patch-1"


def described(question, **given):
    """Return the features of one commit, in an index where every term is as rare as any other."""
    commit = item(1, **{"kind": "commit"} | given)
    held = set(terms(question)) & set(terms(f"{commit.title} {commit.body} {' '.join(commit.files)}"))
    matches = SimpleNamespace(rarity=dict.fromkeys(terms(question), 1), terms_held=lambda *_, **__: {1: held})
    (row,) = features.describe(question, pool(matches=matches), [hit(1, similarity=0.5)], by_id(commit))
    return row


def test_every_feature_has_a_weight_and_every_weight_a_feature():
    assert described("cache").keys() == judge.learned_weights().keys()


@pytest.mark.parametrize(
    ("title", "body", "share"),
    [
        pytest.param("Cache eviction", "", 1, id="nothing else"),
        pytest.param("Cache eviction metrics page", "", 0.5, id="something more"),
        pytest.param("Cache eviction (#12)", "", 1, id="a squashed commit's number"),
        pytest.param(MERGE, "Cache eviction", 1, id="a merge, by its pull request's title"),
        pytest.param(MERGE, "", 0, id="a merge without one"),
        pytest.param("Tidy up", "Cache eviction", 0, id="only the body"),
    ],
)
def test_how_much_of_a_title_was_asked_for(title, body, share):
    assert described("slow cache eviction", title=title, body=body)["keyword.focus"] == share


@pytest.mark.parametrize(
    ("question", "given", "agreement"),
    [
        pytest.param("fix the cache", {"category": "fix"}, 1, id="the same"),
        pytest.param("fix the cache", {"category": "feature"}, -1, id="a feature for a fix"),
        pytest.param("add a cache", {"category": "fix"}, -1, id="a fix for a feature"),
        pytest.param("fix the cache", {"category": "performance"}, 0, id="another"),
        pytest.param("the cache", {"category": "change"}, 0, id="neither says"),
        pytest.param("add a cache", {"category": "chore", "title": MERGE, "body": "Support caching"}, 1, id="a merge"),
        pytest.param("fix the cache\nIt is stale.", {"category": "fix"}, 0, id="a pasted report"),
    ],
)
def test_whether_an_item_is_the_sort_of_work_that_was_asked_for(question, given, agreement):
    assert described(question, **given)["kind.same_work"] == agreement


@pytest.mark.parametrize(
    ("question", "files", "only_tests"),
    [
        ("cache", ["tests/cache.py", "store/cache_test.go"], True),
        ("cache", ["tests/cache.py", "cache.py"], False),
        ("cache", ["latest/attestation.py"], False),
        ("cache", [], False),
        ("flaky cache tests", ["tests/cache.py"], False),
    ],
)
def test_a_change_to_tests_alone_is_marked_unless_tests_were_asked_for(question, files, only_tests):
    assert described(question, files=files)["kind.only_tests"] == only_tests


def test_sign_offs_do_not_use_up_the_lines_that_are_read():
    body = "Signed-off-by: Ada <ada@example.com>\n\n" * 3 + "Cache eviction"
    assert described("cache eviction", title="Tidy up", body=body)["keyword.line"] == 1
