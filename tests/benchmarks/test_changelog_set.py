"""A changelog and its git history become labelled questions."""

import pytest

from benchmarks.changelog_set import changes_by_number, commits_of, events_of, questions_of
from tests.support.terminal import Repository


@pytest.fixture
def clone(tmp_path):
    clone = Repository(tmp_path / "clone")
    clone.commit("Start")
    return clone


def labels(clone, changelog):
    """Return the titles of the relevant commits, by the text of each question."""
    commits = commits_of(clone.path, since="2020-01-01")
    events = events_of(commits, "shop", "CHANGELOG.md")
    titles = {event["id"]: event["title"] for event in events.values()}
    questions = questions_of(changelog, changes_by_number(clone.path, commits), events)
    return {question["text"]: {titles[id_] for id_ in question["relevant"]} for question in questions}


def test_an_entry_asks_for_its_squashed_commit_without_numbers_or_markup(clone):
    clone.commit("Retry on timeout (#7)")
    clone.commit("Round the totals (#8)")

    found = labels(clone, "- [BUGFIX] Slow `payments` are no longer lost. [#7](https://example.com/pull/7)")

    assert found == {"Slow payments are no longer lost": {"Retry on timeout (#7)"}}


def test_a_merge_is_relevant_with_its_branch_and_nothing_else(clone):
    clone.git("switch", "--create", "retry")
    clone.commit("Retry on timeout")
    clone.git("switch", "main")
    clone.commit("Round the totals")
    clone.git("merge", "--no-ff", "retry", "--message", "Merge pull request #7 from ada/retry")

    found = labels(clone, "* Slow payments are no longer lost #7")

    assert found == {"Slow payments are no longer lost": {"Merge pull request #7 from ada/retry", "Retry on timeout"}}


def test_an_entry_that_repeats_its_commit_is_left_out(clone):
    clone.commit("Retry slow payments on timeout (#7)")
    clone.commit("Round the totals (#8)")

    found = labels(clone, "- Retry slow payments on timeout #7\n- Invoices show whole cents #8")

    assert list(found) == ["Invoices show whole cents"]
