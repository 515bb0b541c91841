"""What cannot be answered, or was not understood, is said aloud."""

import pytest

from tests.support.depot import commit, thread
from tests.support.shop import ADA
from tests.support.team import event


def test_a_word_that_was_not_used_is_named(shared_depot):
    reply = shared_depot.search("how many draft PRs are open?")

    assert reply["scope"]["ignored"] == ["draft"]
    assert not reply["scope"]["exact"]
    assert "not used: “draft”" in reply["answer"]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("what is our test coverage?", "cannot be answered from this record"),
        ("how many commits did Zebediah make?", "No one here is known as Zebediah"),
        ("how many open issues are there in acme/mars?", "acme/mars"),
        ("how many commits touched mars/rover.py?", "No change to mars/rover.py is recorded"),
        ("how many incidents were there in 2025?", "No incidents are recorded"),
        ("commits between v1.0 and v2.0", "No release here is known as v1.0"),
        ("who merged api#77?", "Nothing is known of api#77"),
        ("how many issues are labelled wontfix?", "Nothing here is labelled “wontfix”"),
        ("average number of comments per issue", "cannot be worked out"),
        ("was it reverted?", "not clear which item"),
        ("when was retry_after added?", "Diffs are not recorded"),
    ],
)
def test_what_cannot_be_answered_is_refused_aloud(shared_depot, question, reason):
    reply = shared_depot.search(question)

    assert reason in reply["answer"]
    assert (reply["value"], reply["results"], reply["scope"]["exact"]) == (None, [], False)


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("PRs with no review", "No reviews"),
        ("PRs that are not labelled", "No labels"),
        ("unassigned PRs", "No assignees"),
        ("which file changed most?", "No lists of files"),
    ],
)
def test_what_the_record_lacks_is_not_taken_for_none(team, question, missing):
    team.send(
        thread("api#1", "pull_request", "Rotate keys", ADA, "2025-01-10"), commit("c", "Start", ADA, "2025-01-01")
    )
    assert team.search(question)["answer"].startswith(f"{missing} are recorded here")


def test_a_number_that_fits_two_items_gives_both_told_apart(shared_depot):
    reply = shared_depot.search("who merged #1?")

    assert reply["value"] is None
    assert "acme/api#1, the pull request “Rotate keys”" in reply["answer"]
    assert "acme/web#1, the pull request “Dark mode”" in reply["answer"]


def test_a_count_by_a_subject_is_not_called_exact(shared_depot):
    reply = shared_depot.search("how many commits mention invoices?")

    assert reply["value"] == 1
    assert not reply["scope"]["exact"]


def test_filters_are_told_apart_from_the_question(shared_depot):
    statement = shared_depot.search("commits by Ada", filters={"actors": ["cy"]})["scope"]["statement"]

    assert "commits by Ada Example" in statement
    assert "The filters let through only what is by cy." in statement


def test_a_filter_on_an_unknown_project_is_said(shared_depot):
    assert (
        shared_depot.search("open PRs", filters={"projects": ["mars"]})["answer"] == "No project here is known as mars."
    )


def test_times_that_exclude_each_other_are_said(shared_depot):
    answer = shared_depot.search("commits in 2024", filters={"since": "2025-06-01"})["answer"]
    assert "no day in common" in answer


def test_none_before_the_record_starts_says_when_it_does(shared_depot):
    answer = shared_depot.search("how many commits in 2022?")["answer"]
    assert answer == "There are no commits in 2022.\nThe record only starts on 1 May 2024."


def test_an_answer_says_whom_it_leaves_out(shared_depot):
    answer = shared_depot.search("who made the most commits, other than Ada?")["answer"]
    assert answer.endswith("That leaves out Ada Example.")


def test_items_with_no_recorded_state_are_owned_up_to_by_questions_about_states(team):
    closed = [{"at": "2026-03-03T10:00:00Z", "value": "closed"}]
    team.send(event("a", "Slow", actor=ADA, states=closed), event("b", "Stuck"), event("c", "Lost"))
    team.send(event("d", "Secret", access=["board"]))
    reader = team.member()
    doubts = {
        "how many issues are open": "That leaves out 2 issues with no recorded state.",
        "how many issues were closed in March 2026": "That leaves out 2 issues with no recorded state.",
        "what share of issues are open": "no state is recorded for 2 issues.",
    }

    for question, doubt in doubts.items():
        reply = reader.search(question)
        assert (doubt in reply["answer"], reply["scope"]["exact"]) == (True, False), reply["answer"]
    for question in ("how many issues are there", "how many open issues by Ada"):
        assert reader.search(question)["scope"]["exact"], question


@pytest.mark.parametrize("question", ["how many reverts were there in 2025?", "number of revert commits in 2025"])
def test_reverts_are_counted_as_commits_that_mention_the_word(team, question):
    team.send(
        commit("a", "Rotate keys", ADA, "2025-01-01"),
        commit("b", 'Revert "Rotate keys"', ADA, "2025-01-02"),
        commit("c", "Reverted the logo", ADA, "2025-01-03"),
        commit("d", "Revert the font", ADA, "2024-01-02"),
    )

    reply = team.search(question)

    assert (reply["value"], reply["scope"]["exact"]) == (2, False)
    assert "mentioning “revert”" in reply["answer"].splitlines()[0]


@pytest.mark.parametrize("question", ["how many hotfixes in 2025?", "how many hotfixes were merged?"])
def test_a_count_of_an_unknown_noun_first_says_what_was_counted(shared_depot, question):
    assert shared_depot.search(question)["answer"].startswith("“hotfixes” cannot be counted. What follows is of all")


def test_a_count_of_a_known_noun_leads_with_its_figure(shared_depot):
    assert shared_depot.search("how many draft PRs are open?")["answer"].startswith("There ")


@pytest.mark.parametrize("noun", ["tests", "bugs", "fixes", "lines", "docs", "features", "customers", "branches"])
def test_a_count_of_everything_is_never_exact_for_another_noun(shared_depot, noun):
    everything = shared_depot.search("how many items are there?")
    reply = shared_depot.search(f"how many {noun} are there?")

    assert everything["scope"]["exact"]
    assert not (reply["value"] == everything["value"] and reply["scope"]["exact"])


def test_a_role_that_is_not_recorded_is_owned_up_to(shared_depot):
    reply = shared_depot.search("how many maintainers are there?")

    assert "Roles are not recorded" in reply["answer"]
    assert not reply["scope"]["exact"]
