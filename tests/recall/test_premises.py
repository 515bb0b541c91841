"""A reason is given only from an item that bears out the question."""

import pytest

from backstory.history.reading import premises
from backstory.recall.answer.reasons import NO_REASON, ONLY_THE_NEAREST
from tests.support.shop import ADA, BO, at, commit, sha, thread

CACHING = "Prices are cached because the catalogue is slow to answer."
EXPORTS = "The old format was removed because no customer reads it."
COMMITS = [
    commit(1, "Cache prices in the browser", ADA, at(1), body=CACHING),
    commit(2, "Remove the debug banner from guest checkout", BO, at(2), body="It confused people, so it had to go."),
    commit(3, "Drop XML exports", BO, at(3), body=EXPORTS),
    commit(4, "Compress thumbnails with gzip", ADA, at(4), body="This saves bandwidth, because most are plain."),
    commit(6, "Remove coupon warnings", ADA, at(4), body="They fill the log, so nobody reads it."),
]


@pytest.mark.parametrize(
    ("question", "done"),
    [
        ("why did we revert the cache?", "reverted"),
        ("why was the price cache rolled back?", "reverted"),
        ("what was the reason for the removal of coupons", "removed or turned off"),
        ("why did we finally rename the mailer", "renamed"),
        ("why does the mailer drop attachments?", None),
        ("why didn't we revert the cache?", None),
        ("why was checkout slow after coupons were added?", None),
    ],
)
def test_a_question_may_say_that_a_change_was_made(question, done):
    act = premises.act_in(question)

    assert (act.done if act else None) == done


@pytest.mark.parametrize(
    ("question", "doubt"),
    [
        ("why did we revert the price cache?", "Nothing found says that this was reverted."),
        ("why did we remove guest checkout?", "Nothing found says that this was removed"),
        ("why did we remove coupons?", "Nothing found says that this was removed"),
        ("why did we compress thumbnails with Brotli on Android?", "No reason for just this was found."),
    ],
)
def test_a_commit_that_does_not_bear_out_the_question_is_only_the_nearest(team, question, doubt):
    team.send(*COMMITS)

    first_line = team.search(question)["answer"].splitlines()[0]

    assert first_line.startswith(doubt)
    assert first_line.endswith(ONLY_THE_NEAREST)


@pytest.mark.parametrize(
    ("question", "reason"), [("why do we cache prices?", CACHING), ("why did we get rid of XML exports?", EXPORTS)]
)
def test_a_commit_that_bears_out_the_question_is_quoted_with_no_warning(team, question, reason):
    team.send(*COMMITS)

    answer = team.search(question)["answer"]

    assert reason in answer
    assert ONLY_THE_NEAREST not in answer


def test_the_reason_for_a_change_is_not_given_for_its_revert(team):
    revert = commit(5, 'Revert "Cache prices in the browser"', BO, at(5), body=f"This reverts commit {sha(1)}.")
    team.send(*COMMITS, revert)

    answer = team.search("why did we revert the price cache?")["answer"]

    assert answer.startswith("“Revert")
    assert NO_REASON in answer
    assert CACHING not in answer


def test_an_item_that_was_never_reverted_is_not_said_to_be(team):
    team.send(thread(5, "pull_request", "Cache prices", BO, 2, ("merged", 3, "ada"), body=CACHING))

    assert team.search("why was #5 reverted?")["answer"].startswith("Nothing found says that this was reverted.")
