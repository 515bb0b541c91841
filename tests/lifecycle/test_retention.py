"""Retention drops silent threads and old trash, and nothing else. The clock stands at 11 March 2026."""

import pytest

from backstory.local import worker
from tests.support.access import item, reply, restrict, sees, stored_ids, tables_holding
from tests.support.team import event
from tests.support.webhooks import linear

OLD = {"occurred_at": "2020-01-01"}
YESTERDAY = "2026-03-10T10:00:00Z"


def keep_a_month(team):
    team.call("PATCH", "/v1/workspace", {"keep_days": 30})
    team.wait(days=1)


def test_a_silent_thread_is_dropped_with_its_replies(team):
    team.send(event("old", "Old", **OLD), reply("r1", "old", **OLD), reply("orphan", "never-sent", **OLD))

    keep_a_month(team)

    assert stored_ids(team) == []


@pytest.mark.parametrize(
    "sign_of_life",
    [
        event("old", "Edited", updated_at=YESTERDAY, **OLD),
        event("old", "Edited without a date", **OLD),
        event("old", "Old", updated_at="2020-01-01", states=[{"value": "closed", "at": YESTERDAY}], **OLD),
        reply("r1", "old", body="Edited", updated_at=YESTERDAY, **OLD),
        reply("r2", "r1", occurred_at=YESTERDAY),
    ],
    ids=["edit", "undated-edit", "state", "edited-reply", "new-reply"],
)
def test_an_old_thread_that_is_alive_stays(team, sign_of_life):
    team.send(event("old", "Old", **OLD), reply("r1", "old", **OLD))
    team.send(sign_of_life)

    keep_a_month(team)

    assert {"old", "r1"} <= set(stored_ids(team))


@pytest.mark.parametrize("kind", ["decision", "note", "document"])
def test_knowledge_outlives_its_thread_with_its_own_replies(team, kind):
    kept = event("kept", "Use Postgres", kind=kind, parent="r1", **OLD)
    team.send(event("old", "Old", **OLD), reply("r1", "old", **OLD), kept, reply("r2", "kept", **OLD))

    keep_a_month(team)

    assert stored_ids(team) == ["kept", "r2"]
    assert "kept" in team.found("Postgres")


def decision_whose_thread_was_dropped(team, **thread):
    decision = event("kept", "Use Postgres", kind="decision", parent="old", **OLD)
    team.send(event("old", "Old", project="acme/api", **thread, **OLD), decision)
    keep_a_month(team)
    assert stored_ids(team) == ["kept"]
    return decision


def test_a_decision_keeps_the_restriction_and_project_of_its_dropped_thread(team):
    decision = decision_whose_thread_was_dropped(team, access=["fin"])

    team.send(decision | {"title": "Edited since"})

    assert not sees(team.member(), "kept")
    assert item(team, "kept")["project"] == "acme/api"


def test_a_later_rule_reaches_a_decision_whose_thread_was_dropped(team):
    decision_whose_thread_was_dropped(team)

    restrict(team, "project", "acme/api", "fin")

    assert not sees(team.member(), "kept")


def test_an_admin_can_open_a_decision_whose_restricted_thread_was_dropped(team):
    decision_whose_thread_was_dropped(team, access=["fin"])

    restrict(team, "item", "kept")

    assert sees(team.member(), "kept")


def test_forgetting_a_project_reaches_a_decision_whose_thread_was_dropped(team):
    decision_whose_thread_was_dropped(team)

    team.post("/v1/forget", what="project", name="acme/api")
    team.settle()

    assert stored_ids(team) == []


def test_a_late_reply_to_a_dropped_restricted_thread_is_restricted(team):
    team.send(event("old", "Old", access=["fin"], **OLD))
    keep_a_month(team)

    team.send(reply("late", "old"))

    assert not sees(team.member(), "late")
    assert sees(team, "late")


def test_a_dropped_item_is_welcome_again(team):
    team.send(event("old", "Old", access=["fin"], **OLD))
    keep_a_month(team)

    team.send(event("old", "Reopened", updated_at=YESTERDAY, **OLD), reply("late", "old"))

    assert sees(team.member(), "late")


def test_time_in_the_trash_counts_from_when_the_deletion_arrived(team):
    team.send(event("old", "Old", deleted=True, updated_at="2020-01-01", **OLD))

    keep_a_month(team)
    assert stored_ids(team) == ["old"]

    team.wait(days=38)
    assert stored_ids(team) == []


def test_the_trash_is_emptied_though_nothing_else_arrives(team):
    team.send(event("a", "Here"))
    team.wait(days=2)
    team.send(event("a", deleted=True))

    team.wait(days=38)

    assert stored_ids(team) == []


def test_names_go_with_their_last_item(team):
    team.send(event("old", "Old", project="zq7/project", actor="Zq7 Person", **OLD))

    keep_a_month(team)

    assert tables_holding(team, "zq7") == []


def test_names_stay_while_an_item_has_them(team):
    owners = {"project": "acme/api", "actor": "Ada Example"}
    team.send(event("old", "Old", **owners, **OLD), event("new", "New", **owners))

    keep_a_month(team)

    assert item(team, "new")["project"] == "acme/api"
    assert item(team, "new")["actor"]["name"] == "Ada Example"


def test_forgetting_a_workspace_erases_its_queued_deliveries(team):
    leaving = team.neighbour("leaving")
    leaving.deliver(linear(), settle=False)

    leaving.post("/v1/forget", what="workspace", name="leaving")
    while worker.run_due_tasks(team.services):
        pass

    assert team.rows("select count(*) from local_inbox") == [(0,)]


def test_a_reply_that_comes_after_its_parent_left_the_trash_is_erased_with_no_limit_on_age(team):
    team.send(event("root", "Gone", deleted=True))
    team.wait(days=400)
    team.send(event("late", kind="comment", body="A late reply", parent="root"))
    assert team.rows("select source_id from observations") == [("late",)]

    team.wait(days=1)

    assert team.rows("select source_id from observations") == []
