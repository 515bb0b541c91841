"""Names, files and lines, from the diffs of real git."""

import pytest

from tests.support.access import restrict
from tests.support.shop import ADA, at, commit

BO = "Bo Sample <bo@example.com>"
CY = "Cy Trial <cy@example.com>"
KEYS = "".join(f"def helper_{n}():\n    return {n}\n\n\n" for n in range(10))
ROTATE = 'def rotate_keys(ring):\n    if not ring:\n        raise ValueError(f"the key ring {ring} has no keys left")\n'
TRACE = """Traceback (most recent call last):
  File "/srv/app/src/auth/keys.py", line 43, in rotate_keys
ValueError: the key ring main has no keys left"""


@pytest.fixture
def moved(project):
    """A file that is created, grows, is moved, and is then only tidied."""
    project.created = project.commit("Add the key helpers", {"keys.py": KEYS, "tests/keys.py": "pass\n"}, by=BO)
    project.shaped = project.commit("Rotate keys", {"keys.py": KEYS + ROTATE, "ring.py": "1\n"})
    project.guarded = project.commit(
        "Say when done", {"keys.py": KEYS + ROTATE + "    return True\n", "ring.py": "2\n"}, by=CY
    )
    (project.path / "src/auth").mkdir(parents=True)
    project.git("mv", "keys.py", "src/auth/keys.py")
    project.move = project.commit("Move to src")
    project.lint = project.commit("Fix lint", {"src/auth/keys.py": "# keys\n" + KEYS + ROTATE + "    return True\n"})
    project.imported()
    return project


def roles(reply):
    return [(change["role"], change["change"]["source_id"]) for change in reply["changes"]]


def test_a_file_was_created_under_its_first_name(moved):
    reply = moved.team.search("who created src/auth/keys.py?")

    assert (reply["value"], reply["results"][0]["source_id"]) == ("Bo Sample", moved.created)
    assert reply["scope"]["exact"]


@pytest.mark.parametrize("question", ["who renamed src/auth/keys.py?", "when was src/auth/keys.py moved?"])
def test_a_rename_is_found_by_the_new_path(moved, question):
    reply = moved.team.search(question)

    assert "It was moved from keys.py by" in reply["answer"]
    assert reply["results"][0]["source_id"] == moved.move


def test_a_files_commits_are_those_that_git_follows(moved):
    followed = moved.git("log", "--follow", "--format=%H", "--", "src/auth/keys.py").split()
    assert moved.team.found("commits to src/auth/keys.py") == followed


def test_a_folder_has_the_past_of_the_files_that_moved_into_it(moved):
    assert moved.team.search("how many commits touched src/auth/?")["value"] == 5


def test_who_knows_a_file_counts_work_under_its_former_name(moved):
    people = moved.team.search("who knows src/auth/keys.py?")["people"]
    assert "Cy Trial" in [person["name"] for person in people]


def test_another_file_that_takes_a_former_name_is_not_followed(moved):
    newcomer = moved.commit("Add a shim", {"keys.py": "import os\n"})
    assert newcomer not in moved.imported().found("commits to src/auth/keys.py")


def test_a_bare_name_that_fits_two_files_is_asked_back(moved):
    answer = moved.team.search("who created keys.py?")["answer"]
    assert answer.startswith("keys.py fits 2 files: src/auth/keys.py and tests/keys.py.")


def test_why_leads_with_the_origin_and_what_shaped_a_file(moved):
    reply = moved.team.post("/v1/why", path="src/auth/keys.py", limit=3)

    assert roles(reply) == [("origin", moved.created), ("shaped", moved.shaped), ("latest", moved.lint)]
    assert reply["former_paths"] == ["keys.py"]


def test_why_can_give_the_newest_changes(moved):
    reply = moved.team.post("/v1/why", path="src/auth/keys.py", limit=2, order="newest")
    assert roles(reply) == [(None, moved.lint), (None, moved.move)]


@pytest.mark.parametrize("path", ["/home/ada/shop/src/auth/keys.py", "C:\\shop\\src\\auth\\keys.py", "auth/keys.py"])
def test_why_takes_an_absolute_path_or_the_end_of_one(moved, path):
    assert roles(moved.team.post("/v1/why", path=path))[0] == ("origin", moved.created)


def test_why_says_when_a_bare_name_fits_several_files(moved):
    assert "keys.py fits 2 files" in moved.team.post("/v1/why", path="keys.py")["summary"]


@pytest.mark.parametrize("place", ["rotate_keys", "rotate_keys()", "src/auth/keys.py:rotate_keys"])
def test_why_takes_a_functions_name(moved, place):
    assert roles(moved.team.post("/v1/why", path=place)) == [("origin", moved.shaped), ("latest", moved.guarded)]


@pytest.mark.parametrize("line", [1, 2, 41, 42, 44, 45])
def test_a_line_is_blamed_as_git_blames_it_without_a_checkout(moved, line):
    blamed = moved.git("blame", "-l", "--root", f"-L{line},{line}", "src/auth/keys.py").split()[0]
    assert roles(moved.team.post("/v1/why", path=f"src/auth/keys.py:{line}")) == [(None, blamed)]


def test_a_line_that_a_merge_brought_is_blamed_on_the_merged_commit(project):
    project.commit("Start", {"app.py": "".join(f"{n}\n" for n in range(20))})
    project.git("switch", "--create", "side")
    wrote = project.commit("Add at the end", {"app.py": "".join(f"{n}\n" for n in range(21))})
    project.git("switch", "main")
    project.commit("Drop the first", {"app.py": "".join(f"{n}\n" for n in range(1, 20))})
    project.git("merge", "--no-edit", "side")

    assert roles(project.imported().post("/v1/why", path="app.py:20")) == [(None, wrote)]


def test_a_line_past_the_end_is_refused(moved):
    reply = moved.team.request("POST", "/v1/why", {"path": "src/auth/keys.py:999"})
    assert "has no such line" in reply.json["detail"]


def test_what_changes_with_a_file_is_counted_through_its_renames(moved):
    reply = moved.team.search("what usually changes with src/auth/keys.py?")
    assert reply["groups"] == [{"key": "ring.py", "value": 2}]


def test_a_trace_leads_to_the_commits_of_its_message_and_its_function(project):
    project.commit("Start", {"src/auth/keys.py": KEYS})
    project.commit("Rotate", {"src/auth/keys.py": KEYS + ROTATE})
    project.commit("Say when done", {"src/auth/keys.py": KEYS + ROTATE + "    return True\n"})
    project.commit("Add a heading", {"src/auth/keys.py": "# keys\n" + KEYS + ROTATE + "    return True\n"})

    answer = project.imported().search(TRACE)["answer"]

    assert "In its functions: “Say when done”" in answer
    assert "Its message came into the code when Ada Example committed “Rotate”" in answer


@pytest.fixture
def names(project):
    project.commit("Start", {"a.py": "max_pool_size_hint = 1\n"})
    project.added = project.commit("Limit it", {"a.py": "max_pool_size = 8\n"}, by=BO)
    project.commit("Use it", {"b.py": "print(max_pool_size)\n"})
    project.commit("Stop printing", {"b.py": "\n"})
    project.removed = project.commit("Simplify", {"a.py": "\n", "CHANGES.md": "Removed max_pool_size.\n"}, by=CY)
    project.commit("Keep a limit", {"c.py": "kept_limit = 1\n"})
    project.imported()
    return project


def test_a_name_was_added_by_the_first_commit_that_has_it_as_a_whole_word(names):
    reply = names.team.search("when was max_pool_size added?")

    assert (reply["results"][0]["source_id"], reply["scope"]["exact"]) == (names.added, True)
    assert reply["answer"].startswith("max_pool_size was added by Bo Sample")


def test_a_name_was_removed_with_its_last_use_in_code(names):
    reply = names.team.search("who removed max_pool_size?")
    assert (reply["results"][0]["source_id"], reply["scope"]["exact"]) == (names.removed, True)


def test_a_name_that_is_still_there_is_not_said_to_be_removed(names):
    first, second = names.team.search("who removed kept_limit?")["answer"].splitlines()

    assert first == "kept_limit seems to be still in the code, in 1 place."
    assert second.startswith("It was added by Ada Example")


def test_a_restricted_diff_tells_nothing(names):
    restrict(names.team, "item", names.added, "security")
    reply = names.team.member().search("when was max_pool_size added?")

    assert names.added not in [result["source_id"] for result in reply["results"]]
    assert "Bo Sample" not in reply["answer"]


def test_another_workspaces_diffs_are_not_searched(names):
    neighbour = names.team.neighbour()
    neighbour.send(commit(1, "Start", ADA, at(1), patch="--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+other\n"))

    assert neighbour.search("when was max_pool_size added?")["answer"].startswith("No recorded change")


def test_commits_without_diffs_are_owned_up_to(names):
    names.team.send(commit(1, "From before", ADA, at(1)))
    reply = names.team.search("when was max_pool_size added?")

    assert "Diffs are not recorded for 1 of 7 commits. Run `backstory import git` again" in reply["answer"]
    assert not reply["scope"]["exact"]


def test_a_file_that_a_branch_edits_after_its_move_is_not_taken_for_present(project):
    project.commit("Start", {"shop/app.py": KEYS})
    project.git("branch", "side")
    (project.path / "src").mkdir()
    project.git("mv", "shop", "src/shop")
    project.commit("Move to src")
    project.git("switch", "side")
    project.commit("Go on", {"shop/app.py": KEYS + ROTATE})
    project.git("switch", "main")
    project.git("merge", "--no-edit", "side")

    assert "created src/shop/app.py, as shop/app.py" in project.imported().search("who created app.py?")["answer"]


def test_why_leaves_out_another_file_that_had_the_path(moved):
    newcomer = moved.commit("Add a shim", {"keys.py": "import os\n"})
    assert roles(moved.imported().post("/v1/why", path="./keys.py")) == [("origin", newcomer)]


def test_a_mere_move_has_not_shaped_a_file(moved):
    assert ("shaped", moved.move) not in roles(moved.team.post("/v1/why", path="src/auth/keys.py"))


def test_a_line_is_followed_into_a_branch_that_alone_changed_the_file(project):
    project.commit("Start", {"app.py": "one\n"})
    project.git("switch", "--create", "side")
    wrote = project.commit("Add two", {"app.py": "one\ntwo\n"})
    project.commit("Add three", {"app.py": "one\ntwo\nthree\n"})
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--no-edit", "side")

    assert roles(project.imported().post("/v1/why", path="app.py:2")) == [(None, wrote)]


def test_who_deleted_a_file_is_found(project):
    project.commit("Start", {"web/[id]/page.tsx": "one\n"})
    project.git("rm", "--quiet", "-r", "web")
    project.commit("Drop the page", by=CY)

    assert project.imported().search("who deleted web/[id]/page.tsx?")["value"] == "Cy Trial"


def test_a_name_leaves_with_a_file_whose_deletion_is_too_large_to_keep(project):
    half = "".join(f"filler_{n} = {n}\n" for n in range(4000))
    project.commit("Start", {"big.py": "old_limit = 1\n" + half})
    project.commit("Grow", {"big.py": "old_limit = 1\n" + half + half.replace("filler", "padding")})
    project.git("rm", "--quiet", "big.py")
    deletion = project.commit("Drop it")

    assert project.imported().found("who removed old_limit?")[0] == deletion


def test_a_file_with_a_folders_name_is_not_in_that_folder(project):
    inside = project.commit("Write", {"docs/index.md": "one\n"})
    project.commit("Package", {"debian/docs": "index.md\n"})

    assert project.imported().found("commits in docs/") == [inside]


def test_the_value_of_a_move_is_what_the_question_asks_for(project):
    project.commit("Take payments", {"pay.py": KEYS})
    project.git("mv", "pay.py", "billing.py")
    project.commit("Rename", by=BO)
    team = project.imported()
    values = {
        "which file was pay.py moved to?": "billing.py",
        "what was pay.py renamed to": "billing.py",
        "what was billing.py renamed from": "pay.py",
        "when was pay.py renamed": None,
        "who deleted pay.py?": "Bo Sample",
    }
    assert {question: team.search(question)["value"] for question in values} == values
