"""Linear by backfill, polling and webhook: what is read, who may see it, and what is hidden."""

import random

import pytest

from tests.support.linear import (
    ADA,
    ENG,
    HR,
    SEC,
    Linear,
    comment,
    cycle,
    document,
    issue,
    project,
    seen_by,
    update,
    webhook,
)
from tests.support.loopback import serving
from tests.support.moving import exported
from tests.support.shop import at
from tests.support.webhooks import SECRET


@pytest.fixture
def linear():
    service = Linear()
    with serving(service) as service.url:
        yield service


def work_of(owner):
    """Return one item of each kind that a webhook can tie to a team, and a comment on each kind of parent."""
    key = owner["key"]
    ticket = issue(f"{key} issue", owner)
    plan = project(f"{key} project", owner)
    news = update(f"{key} update", plan)
    spec = document(f"{key} document", project=plan)
    return [
        ticket,
        plan,
        news,
        spec,
        cycle(f"{key} cycle", owner),
        comment(f"{key} on issue", issue=ticket),
        comment(f"{key} on project", project=plan),
        comment(f"{key} on update", projectUpdate=news),
        comment(f"{key} on document", documentContent={"document": spec}),
        comment(f"{key} on description", documentContent={"project": plan}),
    ]


def all_work_of(owner):
    """Return also those items that only the API can tie to a team."""
    key = owner["key"]
    ticket, plan, *others = work_of(owner)
    return [
        ticket,
        plan,
        *others,
        document(f"{key} team document", team=owner),
        document(f"{key} issue document", issue=ticket),
        document(f"{key} cycle document", cycle={"id": "c", "team": owner}),
        comment(f"{key} on post", post={"id": "p", "team": owner}),
        comment(f"{key} on issue text", documentContent={"issue": ticket}),
        comment(f"{key} on milestone", documentContent={"projectMilestone": {"project": plan}}),
    ]


def ids(items):
    return {each["id"] for each in items}


def declare(team, target, *attributes):
    team.call("PUT", "/v1/access", {"scope": "unknown-team", "target": target, "attributes": attributes})


def test_a_backfill_reads_every_page_and_waits_out_a_rate_limit(team, linear):
    linear.add(*(issue(f"i{number}", ENG) for number in range(31)))
    linear.throttles = 1
    linear.connect(team)
    team.wait(minutes=2)
    assert linear.throttles == 0
    assert team.status()["observations"] == 31


def test_a_backfill_reads_all_of_an_issues_history(team, linear):
    started = {"createdAt": at(3), "actor": ADA, "fromState": {"name": "Todo"}, "toState": {"name": "Doing"}}
    history = [{"createdAt": at(2), "toPriority": 1.0}] * 30 + [started]
    linear.add(issue("i", ENG, identifier="ENG-42", history=history))
    linear.connect(team)
    states = team.get("/v1/states?ref=ENG-42")["states"]
    assert ("doing", "Ada Example") in [(each["value"], each["by"]) for each in states]


def test_polling_finds_an_edited_comment(team, linear):
    ticket = issue("i", ENG)
    remark = comment("c", issue=ticket)
    linear.add(ticket, remark)
    linear.connect(team)
    linear.add(remark | {"body": "Blame the zeppelin", "updatedAt": at(12)})
    linear.poll(team)
    assert team.found("zeppelin", strategy="keyword") == ["i"]


@pytest.mark.parametrize("way", ["backfill", "polling"])
@pytest.mark.parametrize("visibility", ["private", "restricted"])
def test_the_api_keeps_all_of_a_private_teams_work_private(team, linear, way, visibility):
    linear.teams["SEC"]["visibility"] = visibility
    items = all_work_of(ENG) + all_work_of(SEC)
    if way == "backfill":
        linear.add(*items)
    linear.connect(team)
    if way == "polling":
        linear.add(*(each | {"updatedAt": at(12)} for each in items))
        linear.poll(team)
    assert seen_by(team) == ids(all_work_of(ENG))
    assert seen_by(team, "team:sec") == ids(items)


@pytest.mark.parametrize("seed", range(4))
def test_webhooks_and_what_is_learned_of_teams_may_come_in_any_order(team, linear, seed):
    items = work_of(ENG) + work_of(SEC)
    steps = [*items, "connect"]
    random.Random(seed).shuffle(steps)
    for step in steps:
        if step == "connect":
            linear.connect(team)
        else:
            team.deliver(webhook(step), settle=False)
            team.record()
        assert team.rows("select source_id from observations where source_id like 'SEC%' and access = '{}'") == []
    assert seen_by(team) == ids(work_of(ENG))
    assert seen_by(team, "team:sec") == ids(items)


def test_an_unknown_teams_work_is_for_admins_only(team):
    team.deliver(*map(webhook, work_of(ENG)))
    assert seen_by(team) == set()
    assert team.member().status()["observations"] == 0
    assert team.status()["observations"] == len(work_of(ENG))


def test_an_edit_by_webhook_leaves_an_unknown_team_restricted(team):
    team.deliver(webhook(issue("i", ENG)))
    team.deliver(webhook(issue("i", ENG, title="Edited", updatedAt=at(3))))
    assert seen_by(team) == set()


def test_the_step_that_a_new_source_names_opens_what_is_stored_and_what_follows(team):
    first, *later = work_of(ENG)
    team.deliver(webhook(first))
    source_id = team.hook_path("linear").rpartition("/")[2]
    sentence = team.call("PUT", f"/v1/sources/{source_id}/secret", {"secret": SECRET})["visible_to"]
    assert f"`backstory access require unknown-team {source_id}`" in sentence
    declare(team, source_id)
    team.deliver(*map(webhook, later))
    assert seen_by(team) == ids(work_of(ENG))


def test_a_declaration_for_one_source_comes_before_the_one_for_all(team):
    team.deliver(webhook(issue("i", SEC)))
    declare(team, team.hook_path("linear").rpartition("/")[2], "team:sec")
    declare(team, "linear")
    assert seen_by(team) == set()
    assert seen_by(team, "team:sec") == {"i"}


def test_a_declaration_for_no_linear_source_is_refused(team):
    reply = team.request("PUT", "/v1/access", {"scope": "unknown-team", "target": "ENG", "attributes": []})
    assert reply.status == 422
    assert "the id of a Linear source" in reply.text


def test_a_later_webhook_changes_nothing_that_the_api_said_of_a_team(team, linear):
    items = all_work_of(ENG) + all_work_of(SEC)
    linear.add(*items)
    linear.connect(team)
    declare(team, "linear")
    team.deliver(*(webhook(each | {"updatedAt": at(12)}) for each in items))
    assert seen_by(team) == ids(all_work_of(ENG))


@pytest.mark.parametrize("still_listed", [True, False])
def test_a_team_that_turns_private_is_restricted(team, linear, still_listed):
    linear.add(*all_work_of(ENG))
    linear.connect(team)
    linear.poll(team)
    linear.teams["ENG"]["visibility"] = "private"
    if not still_listed:
        del linear.teams["ENG"]
    linear.poll(team)
    assert seen_by(team) == set()
    assert seen_by(team, "team:eng") == ids(all_work_of(ENG))


def test_a_team_that_turns_private_during_a_pass_is_restricted_by_the_next(team, linear):
    linear.add(*(issue(f"i{number}", ENG) for number in range(26)))
    linear.connect(team)
    linear.add(*(each | {"updatedAt": "2026-03-11T12:01:00Z"} for each in list(linear.things.values())))
    linear.throttles = 1
    linear.poll(team)  # it has read the teams, and waits
    linear.teams["ENG"]["visibility"] = "private"
    linear.poll(team)
    team.wait(minutes=1)
    linear.poll(team)
    assert seen_by(team) == set()


def test_a_team_that_turns_public_opens(team, linear):
    linear.add(*all_work_of(SEC))
    linear.connect(team)
    linear.poll(team)
    linear.teams["SEC"]["visibility"] = "public"
    linear.poll(team)
    assert seen_by(team) == ids(all_work_of(SEC))


def test_a_shared_project_needs_one_public_team_or_every_private_one(team, linear):
    linear.teams["HR"] = HR | {"visibility": "private"}
    linear.add(project("mixed", SEC, ENG), project("private", SEC, HR))
    linear.connect(team)
    assert seen_by(team) == {"mixed"}
    assert seen_by(team, "team:sec") == {"mixed"}
    assert seen_by(team, "team:sec", "team:hr") == {"mixed", "private"}


@pytest.mark.parametrize(("old", "new", "is_open"), [(ENG, SEC, False), (SEC, ENG, True)])
def test_comments_and_documents_follow_their_issue_or_project_to_another_team(team, linear, old, new, is_open):
    items = [each for each in work_of(old) if each["__typename"] != "Cycle"]
    ticket, plan, *_ = items
    linear.add(*items)
    linear.connect(team)
    team.deliver(
        webhook(ticket | {"team": new, "updatedAt": at(12)}), webhook(plan | {"teams": [new], "updatedAt": at(12)})
    )
    assert seen_by(team) == (ids(items) if is_open else set())


def test_what_has_no_team_is_restricted(team, linear):
    linear.add(document("d", initiative={"id": "goal"}), comment("c", initiative={"id": "goal"}))
    linear.connect(team)
    assert seen_by(team) == set()
    assert seen_by(team, "team:unknown") == {"d", "c"}


def test_an_item_rule_opens_an_issue_and_its_comments(team):
    ticket = issue("i", SEC, identifier="SEC-1")
    team.deliver(webhook(ticket), webhook(comment("c", issue=ticket)))
    team.call("PUT", "/v1/access", {"scope": "item", "target": "SEC-1", "attributes": []})
    assert seen_by(team) == {"SEC-1", "c"}


def test_what_was_learned_of_teams_survives_an_export(team, linear):
    linear.add(*all_work_of(ENG), *all_work_of(SEC))
    linear.connect(team)
    declare(team, "linear")
    copy = team.neighbour()
    copy.post("/v1/restore", records=exported(team))
    assert seen_by(copy) == ids(all_work_of(ENG))


@pytest.mark.parametrize(
    ("fields", "stays"),
    [({"archivedAt": at(5)}, True), ({"archivedAt": at(5), "trashed": True}, False), ({}, False)],
    ids=["archived", "trashed", "deleted"],
)
def test_a_removal_hides_an_issue_unless_it_is_only_archived(team, fields, stays):
    team.deliver(webhook(issue("i", ENG), "create"), webhook(issue("i", ENG, **fields), "remove", at(5)))
    assert team.status()["observations"] == int(stays)


def test_polling_hides_a_trashed_issue_and_keeps_an_archived_one(team, linear):
    linear.add(issue("trashed", ENG), issue("archived", ENG))
    linear.connect(team)
    linear.add(issue("trashed", ENG, archivedAt=at(12), trashed=True), issue("archived", ENG, archivedAt=at(12)))
    linear.poll(team)
    assert seen_by(team) == {"archived"}


def test_polling_hides_an_issue_that_was_trashed_again_after_it_was_restored(team, linear):
    linear.connect(team)
    team.deliver(webhook(issue("i", ENG), "update", at(5), updatedFrom={"trashed": True}))
    linear.add(issue("i", ENG, archivedAt=at(12), trashed=True))
    linear.poll(team)
    assert team.status()["observations"] == 0
