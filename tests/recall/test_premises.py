"""A reason is given only from an item that bears out the question."""

import pytest

from backstory.history.reading import premises
from backstory.recall.answer.reasons import NO_REASON, ONLY_THE_NEAREST, ONLY_THE_REMOVAL
from tests.support.repositories import Project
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


WHY_ADDED = "why did we add the --strict-totals option?"
ADDITION = commit(7, "Add strict-totals option", ADA, at(5))
SLOW = "It has to go because --strict-totals makes checkout slow."
REMOVALS = [
    commit(8, "Remove the --strict-totals option", BO, at(6), body=SLOW),
    commit(8, 'Revert "Add strict-totals option"', BO, at(6), body=SLOW),
    commit(8, "Always round sums", BO, at(6), body=f"Drop the --strict-totals option and always round.\n\n{SLOW}"),
]


@pytest.mark.parametrize("removal", REMOVALS)
def test_the_change_that_added_something_leads_and_not_its_removal(team, removal):
    team.send(*COMMITS, ADDITION, removal)

    answer = team.search(WHY_ADDED)["answer"]

    assert answer.startswith("“Add strict-totals option”")
    assert SLOW not in answer
    assert "On removing it:" in answer


@pytest.mark.parametrize("question", [WHY_ADDED, "what was the reason for introducing --strict-totals?"])
def test_a_removal_alone_is_said_to_be_one(team, question):
    team.send(*COMMITS, REMOVALS[0])

    assert team.search(question)["answer"].startswith(ONLY_THE_REMOVAL)


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("why did we add a way to delete carts?", "Let people delete carts"),
        ("why did we enable carts?", 'Revert "Disable carts"'),
        ("why did we add carts?", "Add carts and remove the cart stub"),
    ],
)
def test_a_word_for_removing_does_not_make_a_removal(team, question, title):
    team.send(*COMMITS, commit(7, title, ADA, at(5), body="We need this because customers ask for it."))

    assert team.search(question)["answer"].startswith(f"“{title}”")


@pytest.mark.parametrize(
    ("question", "correction"),
    [
        ("why did Ada drop XML exports?", "That was written by Bo Sample, not by Ada"),
        ("why were XML exports removed by Ada Example?", "That was written by Bo Sample, not by Ada Example"),
        ("why did Zebediah revert the price cache?", "by Bo Sample, not by Zebediah"),
        ("why did Ada revert the price cache?", "by Bo Sample, not by Ada"),
        ("why did Bo close #9?", "That was closed by Ada Example, not by Bo"),
        ("why did Bo drop XML exports?", None),
        ("why did Bo revert the price cache?", None),
        ("why did Ada close #9?", None),
        ("why did Ada want to drop XML exports?", None),
        ("why did Shopfront drop XML exports?", None),
    ],
)
def test_a_change_that_someone_else_made_is_said_to_be_theirs(team, question, correction):
    revert = commit(5, 'Revert "Cache prices in the browser"', BO, at(5), body=f"This reverts commit {sha(1)}.")
    team.send(*COMMITS, revert, thread(9, "pull_request", "Sell gift cards", BO, 2, ("closed", 3, "ada")))

    answer = team.search(question)["answer"]

    assert correction in answer if correction else "not by" not in answer


def merged(number, title, actor, of):
    """Return a merge that brings in one commit, worded as GitHub words it."""
    message = f"Merge pull request #{number} from acme/branch"
    merge = commit(number, message, actor, at(9), parents=(1, of), body=title)
    merge["details"]["commits"] = [sha(of)]
    return merge


def test_a_merge_of_a_removal_is_a_removal(team):
    team.send(*COMMITS, REMOVALS[1], merged(20, REMOVALS[1]["title"], ADA, of=8))

    assert team.search(WHY_ADDED)["answer"].startswith(ONLY_THE_REMOVAL)


@pytest.mark.parametrize(
    "title", ["Remove coupons and the --strict-totals option", "Add gift cards and revert the --strict-totals option"]
)
def test_a_removal_is_seen_beside_another_change(team, title):
    team.send(*COMMITS, commit(8, title, BO, at(6), body=SLOW))

    assert team.search(WHY_ADDED)["answer"].startswith(ONLY_THE_REMOVAL)


def test_an_addition_is_no_removal_for_standing_beside_a_revert(team):
    title = "Add the --strict-totals option and revert the logo"
    team.send(*COMMITS, commit(8, title, BO, at(6), body="We need it because sums were off by a cent."))

    assert team.search(WHY_ADDED)["answer"].startswith(f"“{title}”")


@pytest.mark.parametrize(("name", "is_corrected"), [("Ada", False), ("Bo", True)])
def test_a_merged_change_is_its_writers_and_not_the_mergers(team, name, is_corrected):
    team.send(*COMMITS, ADDITION, merged(20, ADDITION["title"], BO, of=7))

    answer = team.search(f"why did {name} add the strict-totals option?")["answer"]

    assert ("not by" in answer) == is_corrected


def test_a_title_is_not_quoted_as_its_own_reason(team):
    team.send(*COMMITS, ADDITION, merged(20, ADDITION["title"], BO, of=7))

    assert ": “Add strict-totals option”" not in team.search(WHY_ADDED)["answer"]


def test_the_reason_for_a_name_is_that_of_the_commit_that_added_it(team, tmp_path):
    project = Project(team, tmp_path / "shop")
    reason = "Sums were off by a cent, because each line was rounded alone."
    project.commit(f"Round once\n\n{reason}", {"sums.py": "def round_total(): ...\n"})
    project.commit("Export round_total", {"api.py": "from sums import round_total\n"})
    project.imported()

    answer = team.search("why was round_total introduced?")["answer"]

    assert answer.startswith("round_total was added by")
    assert reason in answer


def test_without_diffs_the_reason_for_a_name_is_searched_for(team):
    reason = "We need round_total because sums were off by a cent."
    team.send(*COMMITS, commit(7, "Add round_total", ADA, at(5), body=reason))

    assert team.search("why was round_total added?")["answer"].startswith("“Add round_total”")
