import pytest

from tests.support.shop import ADA, BO, at, commit, deployment, sha, thread
from tests.support.team import event

TRACE = """Traceback (most recent call last):
  File "/srv/shop/basket/totals.py", line 12, in add_up
ValueError: cannot add prices in different currencies"""
REPORT = thread(1, "issue", "The basket crashes", BO, 2, body=TRACE)
EXPLAINED = "<!-- Say why -->\nFixes #1.\n\nPrices are now converted before they are added."


def fix(*states, body=EXPLAINED):
    return thread(2, "pull_request", "Convert prices", ADA, 3, *states, body=body, details={"merge_commit": sha(2)})


MERGED = [
    fix(("merged", 4, "bo")),
    commit(1, "Add the basket", ADA, at(1), "basket/totals.py"),
    commit(2, "Convert prices (#2)", ADA, at(4), "basket/totals.py", parents=[1], body="Fixes #1"),
]


def incident(project, **fields):
    fields |= {"project": project} if project else {}
    return event("OUT-7", "Orders fail", kind="incident", occurred_at="2026-03-05T10:20:00Z", **fields)


DEPLOYMENTS = [
    *MERGED,
    deployment(1, 1, at(2)),
    deployment(2, 2, at(5)),
    deployment(3, 7, "2026-03-05T10:15:00Z") | {"project": "acme/blog"},
    deployment(4, 1, at(6)),
]


def before_the_incident(team):
    return team.search("what was deployed just before OUT-7?")["answer"]


@pytest.mark.parametrize("service", ["acme/shop", "shop", "Shop service (prod)"])
def test_deployments_keep_to_the_service_and_the_time_before(team, service):
    team.send(*DEPLOYMENTS, incident(service))

    assert before_the_incident(team).splitlines() == [
        "“Orders fail” (OUT-7) began on 5 March 2026 at 10:20 [1].",
        "Production of shop got 1 new commit on 5 March 2026 at 10:00, 20 minutes before it: "
        "“Convert prices (#2)” (02ac0ffe) [2][3].",
    ]


@pytest.mark.parametrize("service", ["Payments", None])
def test_it_is_said_when_the_service_cannot_be_told(team, service):
    team.send(*DEPLOYMENTS, incident(service))
    assert "it is not known which of these deployments bear on it" in before_the_incident(team)


def test_a_service_with_a_longer_name_is_a_stated_guess(team):
    team.send(*DEPLOYMENTS, incident("Shop frontend"))

    answer = before_the_incident(team)
    assert "is taken to be shop" in answer
    assert "blog" not in answer


def test_a_commit_that_the_incident_names_tells_its_project(team):
    team.send(*DEPLOYMENTS, incident("Payments", body=f"Running {sha(2)}"))

    answer = before_the_incident(team)
    assert "Production of shop" in answer
    assert "blog" not in answer


def test_a_service_that_was_not_deployed_gets_no_others_deployments(team):
    team.send(*MERGED, DEPLOYMENTS[-2], incident("acme/shop"))
    assert "No successful deployment of shop is recorded before then." in before_the_incident(team)


def test_an_incident_in_production_is_not_blamed_on_staging(team):
    staged = deployment(5, 2, "2026-03-05T10:18:00Z", "staging")
    team.send(*DEPLOYMENTS, staged, incident("shop", details={"environment": "production"}))
    assert "Staging" not in before_the_incident(team)


def test_an_incidents_story_blames_no_other_service(team):
    team.send(*DEPLOYMENTS, incident("shop"))

    shown = {each["item"]["source_id"] for each in team.get("/v1/story?ref=OUT-7")["timeline"]}
    assert shown & {"d2", "d3"} == {"d2"}


def test_a_fix_is_named_once_with_its_words_and_where_it_is(team):
    team.send(REPORT, *MERGED, deployment(1, 2, at(5)))

    seen, fixed, *_ = team.search(TRACE)["answer"].splitlines()
    assert seen.startswith("Seen before. Bo Sample opened “The basket crashes”")
    assert fixed == (
        "Fixed by “Convert prices” (acme/shop#2) on 4 March 2026 [2]. "
        "It says: “Prices are now converted before they are added.” [2]. "
        "It is in production since 5 March 2026 [3]."
    )


def test_a_fix_that_has_not_shipped_is_said_not_to_have(team):
    team.send(REPORT, *MERGED, deployment(1, 1, at(5)))
    assert "It is not in production" in team.search(TRACE)["answer"]


def test_a_fix_is_followed_to_its_release(team):
    release = event("v2.0.0", "v2.0.0", kind="release", project="acme/shop", occurred_at=at(6))
    team.send(REPORT, *MERGED, release | {"details": {"target": sha(2)}})
    assert "It was released in v2.0.0 on 6 March 2026" in team.search(TRACE)["answer"]


def test_a_reverted_fix_is_said_to_be(team):
    revert = commit(3, 'Revert "Convert prices"', BO, at(6), parents=[2], body=f"This reverts commit {sha(2)}.")
    team.send(REPORT, *MERGED, revert)
    assert "That fix was reverted by" in team.search(TRACE)["answer"]


def test_an_open_pull_request_is_only_a_proposal(team):
    team.send(REPORT, fix(), commit(2, "Convert", ADA, at(3), body="Fixes #1", parent="shop#2"))
    assert "A fix is proposed, and has not been merged: “Convert prices”" in team.search(TRACE)["answer"]


@pytest.mark.parametrize(
    "other",
    [fix(("closed", 4, "bo")), fix(("merged", 4, "bo"), body="This does not fix #1")],
    ids=["rejected", "mention"],
)
def test_neither_a_rejected_change_nor_a_mention_is_a_fix(team, other):
    team.send(REPORT, other)
    assert "No fix is recorded." in team.search(TRACE)["answer"]


def test_a_duplicate_has_the_fix_of_its_original(team):
    original = thread(1, "issue", "Totals are wrong abroad", BO, 1)
    team.send(original, *MERGED, thread(5, "issue", "The basket crashes", BO, 2, body=f"{TRACE}\n\nDuplicate of #1"))
    assert (
        "It is tracked as “Totals are wrong abroad” (acme/shop#1), which was fixed by" in team.search(TRACE)["answer"]
    )


def test_another_error_in_the_same_file_was_not_seen_before(team):
    team.send(REPORT)
    other = TRACE.replace("ValueError: cannot add prices in different currencies", "TimeoutError: no rates came back")
    assert "Seen before" not in team.search(other)["answer"]


def test_a_frames_number_is_not_an_issue(team):
    trace = "Error: basket is null\n#0 add_up () at basket/totals.c:12\n#1 main () at shop/main.c:3"
    team.send(thread(1, "issue", "Translate the footer", BO, 1), thread(7, "issue", "Crash", BO, 2, body=trace))
    assert team.search(trace)["answer"].startswith("Seen before. Bo Sample opened “Crash”")


def test_the_revert_of_one_commit_does_not_undo_the_whole_fix(team):
    parts = [commit(n, title, ADA, at(3), parent="shop#2") for n, title in ((5, "Look up rates"), (6, "Log rates"))]
    revert = commit(7, 'Revert "Log rates"', BO, at(6), body=f"This reverts commit {sha(6)}.")
    team.send(REPORT, fix(("merged", 4, "bo")) | {"details": {}}, *parts, revert)
    assert "One of its commits was reverted by" in team.search(TRACE)["answer"]


def test_the_latest_changes_are_those_that_landed_each_once(team):
    unmerged = thread(8, "pull_request", "Rewrite the basket", BO, 9)
    team.send(*MERGED, unmerged, commit(8, "Rewrite", BO, at(9), "basket/totals.py", parent="shop#8"))

    assert team.search(TRACE)["answer"].splitlines()[-1] == (
        "The latest changes to its files: “Convert prices” (acme/shop#2) on 4 March 2026 "
        "and “Add the basket” (01ac0ffe) on 1 March 2026 [1][2]."
    )


@pytest.mark.parametrize("reference", ["INC-41", "acme/ops#41"])
def test_an_incident_from_a_tracker_is_found_by_its_number(team, reference):
    team.send(event(reference, "Checkout is down", kind="incident"), event("acme/web#41", "Tidy", kind="pull_request"))

    assert team.found("tell me about incident 41") == [reference]
