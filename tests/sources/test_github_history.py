"""What backfill and polling store of a GitHub repository's history: diffs, parents, the default branch and tags."""

from hashlib import sha1
from itertools import pairwise
from unittest.mock import patch

import pytest

from backstory.capture.backfill import sync
from backstory.db.errors import DatabaseUnavailable
from backstory.domain.patch import FileDiff
from backstory.graph import ancestry
from backstory.sources.github.backfill.diffs import file_diff
from backstory.sources.payload import Payload
from tests.support.convergence import run_tasks_interrupted
from tests.support.github_api import connect, github_api
from tests.support.webhooks import github, sample

WRITTEN_AT = "2026-03-02T10:00:00Z"
COMMITTED_AT = "2026-03-02T11:00:00Z"
AUTHOR = {"name": "Ada Example", "email": "ada@example.com"}
PATCH = "@@ -1,2 +1,2 @@ def load():\n keep\n-tries = 1\n+tries = 3"
RELEASES = """
    select source, reference, details ->> 'commit' from observations where kind = 'release' and visible order by 1, 2
"""


@pytest.fixture
def api(team):
    with github_api(team.clock) as service:
        service.commits = [commit("second", "first"), commit("first")]
        yield service


def sha(name):
    return sha1(name.encode()).hexdigest()


def commit(name, *parents, files=None):
    """Return a commit as the API gives it. Its name is its message, and gives its hash."""
    return {
        "sha": sha(name),
        "commit": {"message": name, "author": AUTHOR | {"date": WRITTEN_AT}, "committer": {"date": COMMITTED_AT}},
        "parents": [{"sha": sha(parent)} for parent in parents],
        "files": files or [{"filename": "retry.py", "status": "modified", "changes": 2, "patch": PATCH}],
    }


def push(name, branch):
    pushed = {"id": sha(name), "message": name, "timestamp": COMMITTED_AT, "author": AUTHOR, "modified": ["retry.py"]}
    return github("push", ref=f"refs/heads/{branch}", before="0" * 40, after=sha(name), commits=[pushed])


def import_from_git(team, name, **fields):
    event = {"id": sha(name), "kind": "commit", "title": name, "occurred_at": WRITTEN_AT, "project": "acme/api"}
    team.post("/v1/imports", origin="git", events=[event | fields], fingerprints=["f"])


def backfill(team, api):
    connect(team, api)
    team.settle()
    assert {task["status"] for task in team.get("/v1/tasks")["tasks"]} == {"done"}


def poll_after_a_push(team, api):
    team.clock.advance(hours=1)
    api.repository["pushed_at"] = team.clock().isoformat()
    api.fetched.clear()
    sync.reconcile(team.services)
    team.settle()
    assert team.status()["problems"] == []


def details(team, name):
    ((found,),) = team.rows("select details from observations where source_id = %s", sha(name))
    return found


def history_of(team, name):
    return ancestry.load(team.services.db.statements(1)).ancestors([sha(name)])


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (
            {"status": "modified", "changes": 2, "patch": PATCH},
            FileDiff("f", hunks="@@ -2,1 +2,1 @@ def load():", added="tries = 3\n", removed="tries = 1\n"),
        ),
        (
            {"status": "removed", "changes": 1, "patch": "@@ -1 +0,0 @@\n--- a comment"},
            FileDiff("f", "deleted", hunks="@@ -1,1 +0,0 @@", removed="-- a comment\n"),
        ),
        ({"status": "renamed", "changes": 0, "previous_filename": "e"}, FileDiff("f", "renamed", "e")),
        ({"status": "copied", "changes": 0, "previous_filename": "e"}, FileDiff("f", "added")),
        ({"status": "modified", "changes": 90_000}, FileDiff("f", is_left_out=True)),
        ({"status": "added", "changes": 0, "sha": sha("a picture")}, FileDiff("f", "added", is_left_out=True)),
        ({"status": "added", "changes": 0, "sha": sha("blob 0\0")}, FileDiff("f", "added")),
    ],
    ids=["changed", "deleted", "renamed", "copied", "too large", "binary", "empty"],
)
def test_an_entry_of_files_is_this_diff(file, expected):
    assert file_diff(Payload(file | {"filename": "f"})) == expected


def test_a_commit_is_stored_with_its_diff_its_parents_and_its_branch(team, api):
    backfill(team, api)
    expected = {"diff": "read", "parents": [sha("first")], "on_default_branch": "true"}
    assert details(team, "second").items() >= expected.items()
    assert team.rows("select path, added from diffs") == [("retry.py", "tries = 3\n")] * 2


def test_every_page_of_a_commits_files_is_read(team, api):
    api.commits = [commit("many", files=[{"filename": f"{number}.py", "status": "added"} for number in range(301)])]
    backfill(team, api)
    assert team.rows("select count(*) from diffs") == [(301,)]


def test_a_commit_whose_diff_is_refused_is_stored_without_one(team, api):
    api.too_large = {sha("second")}
    backfill(team, api)
    assert details(team, "second") == {"parents": [sha("first")], "on_default_branch": "true"}


def test_the_default_branchs_tip_follows_polling(team, api):
    backfill(team, api)
    api.commits.insert(0, commit("third", "second"))
    poll_after_a_push(team, api)
    assert team.rows("select name, commit, is_default from branches") == [("main", sha("third"), True)]
    assert api.fetched == [sha("third")]


def test_a_commit_that_was_pushed_to_a_branch_gains_its_diff_and_the_default_branch(team, api):
    team.deliver(push("second", "retry"))
    backfill(team, api)
    assert details(team, "second").items() >= {"diff": "read", "on_default_branch": "true"}.items()


def test_a_commit_whose_diff_git_has_read_is_marked_without_being_fetched(team, api):
    import_from_git(team, "second", patch=f"--- a/retry.py\n+++ b/retry.py\n{PATCH}", details={"branch": "retry"})
    backfill(team, api)
    assert api.fetched == [sha("first")]
    assert details(team, "second")["on_default_branch"] == "true"
    assert team.rows("select commit from branches") == [(sha("second"),)]


def test_a_shallow_clones_boundary_is_fetched_once(team, api):
    import_from_git(team, "second", details={"diff": "shallow"})
    backfill(team, api)
    assert sha("second") in api.fetched
    poll_after_a_push(team, api)
    assert api.fetched == []


def test_a_forgotten_commit_is_not_fetched_and_leaves_no_gap_in_the_history(team, api):
    team.deliver(push("second", "retry"))
    team.post("/v1/forget", what="item", name=sha("second"))
    api.commits.insert(0, commit("third", "second"))
    backfill(team, api)
    assert sha("second") not in api.fetched
    assert sha("first") in history_of(team, "third")


def test_polling_finds_a_merged_commit_that_is_dated_pages_back(team, api):
    api.commits = [commit(str(number), str(number - 1)) for number in range(90, 0, -1)] + [commit("0")]
    backfill(team, api)
    api.commits.insert(-1, commit("old work", "0"))
    api.commits.insert(0, commit("merge", "90", "old work"))
    poll_after_a_push(team, api)
    assert api.fetched == [sha("merge"), sha("old work")]


def test_connecting_again_reads_the_diffs_of_a_quiet_repository_that_has_no_tip(team, api):
    commits = api.commits
    api.commits = []
    backfill(team, api)
    import_from_git(team, "second")
    api.commits = commits
    connect(team, api)
    team.settle()
    assert details(team, "second")["diff"] == "read"


def test_a_release_is_resolved_to_its_commit_and_a_bare_tag_becomes_an_item(team, api):
    api.lists["releases"] = [sample("github/release")["release"]]
    api.tags = {"v2.1.0": sha("second"), "v2.0.0": sha("first")}
    backfill(team, api)
    assert team.rows(RELEASES) == [("git", "v2.0.0", sha("first")), ("github", "v2.1.0", sha("second"))]
    assert api.fetched == [sha("second"), sha("first")]


def test_a_release_that_came_by_a_webhook_is_resolved_without_a_push(team, api):
    api.tags = {"v2.1.0": sha("second")}
    backfill(team, api)
    team.clock.advance(hours=1)
    published = {"published_at": team.clock().isoformat()}
    team.deliver(github("release", release=published))
    api.lists["releases"] = [sample("github/release", release=published)["release"]]
    sync.reconcile(team.services)
    team.settle()
    assert ("github", "v2.1.0", sha("second")) in team.rows(RELEASES)


def test_polling_follows_tags_that_are_moved_deleted_and_made_again(team, api):
    api.tags = {"v1": sha("first")}
    backfill(team, api)
    for tags in ({"v1": sha("second")}, {}, {"v1": sha("first")}):
        api.tags = tags
        poll_after_a_push(team, api)
        assert team.rows(RELEASES) == [("git", name, commit) for name, commit in tags.items()]


def test_a_deleted_tag_is_hidden_after_its_repository_is_renamed(team, api):
    api.tags = {"v1": sha("first")}
    backfill(team, api)
    api.tags = {}
    api.repository["full_name"] = "acme/gateway"
    poll_after_a_push(team, api)
    assert team.rows(RELEASES) == []


def test_an_imported_tag_that_github_lacks_stays(team, api):
    import_from_git(team, "v1", id="acme/api@v1", kind="release", reference="v1", details={"commit": sha("first")})
    backfill(team, api)
    assert team.rows(RELEASES) == [("git", "v1", sha("first"))]


@pytest.fixture
def maintenance_branch(api):
    api.other_commits = [commit("fix 2", "fix 1"), commit("fix 1", "first")]
    api.tags = {"v1.0.2": sha("fix 2"), "v1.0.1": sha("fix 1")}


def test_a_maintenance_tags_commits_are_read_until_they_meet_what_is_stored(team, api, maintenance_branch):
    backfill(team, api)
    assert api.fetched == [sha(name) for name in ("second", "first", "fix 2", "fix 1")]
    assert history_of(team, "fix 2") == {sha("fix 2"), sha("fix 1"), sha("first")}
    assert "on_default_branch" not in details(team, "fix 1")


@pytest.mark.parametrize(
    ("at", "error"),
    [
        ("backstory.work.tasks.save", SystemExit),
        ("backstory.local.services.WakeUpCall.wake", DatabaseUnavailable("It is gone.")),
    ],
)
def test_a_tags_history_is_whole_though_steps_are_cut_off_once_they_have_stored_it(team, api, at, error):
    line = [*(f"fix {number}" for number in range(6, 0, -1)), "first"]
    api.other_commits = [commit(name, parent) for name, parent in pairwise(line)]
    api.tags = {"v1.0.6": sha("fix 6")}
    connect(team, api)

    with patch("backstory.capture.backfill.reading._MOST_SIGHTINGS", 2):
        run_tasks_interrupted(team, at, error)

    assert set(map(sha, line)) <= {each for (each,) in team.rows("select source_id from observations")}


def test_a_tags_history_is_read_across_a_forgotten_commit(team, api, maintenance_branch):
    team.deliver(push("fix 1", "1.x"))
    team.post("/v1/forget", what="item", name=sha("fix 1"))
    backfill(team, api)
    assert sha("fix 1") not in api.fetched
    assert sha("first") in history_of(team, "fix 2")


def test_a_place_that_the_first_release_saved_resumes_at_its_commit(team, api):
    api.tags = {"v1": sha("first")}
    connect(team, api)
    facts = {"id": "4100", "full_name": "acme/api", "pushed_at": WRITTEN_AT, "default_branch": "main"}
    within = {"queue": [sha("first")], "next": None, "facts": facts}
    ((state,),) = team.rows("select state from tasks")
    state["place"] = {"repositories": ["acme/api"], "repository": facts, "part": 3, "within": within}
    while state:
        state = sync.run_step(team.services, 1, state).state
    assert api.fetched == [sha("first")]
    assert team.rows(RELEASES) == [("git", "v1", sha("first"))]
