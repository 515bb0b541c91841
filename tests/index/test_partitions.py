"""A workspace's statements stay in its own partition of the vectors, so they cost the same among many workspaces."""

import psycopg
import pytest

from tests.support.team import event


def refresh_profiles(team):
    team.wait(minutes=10)


def forget_an_item(team):
    team.post("/v1/forget", what="item", name="a")
    team.settle()


def enrich_an_item(team):
    team.send(event("c", "Invoices show the wrong tax rate"))


@pytest.mark.parametrize("action", [refresh_profiles, forget_an_item, enrich_an_item])
def test_work_does_not_wait_for_a_lock_on_another_workspaces_vectors(team, action):
    team.neighbour().send(event("a", "Uploads stall"))
    ((theirs,),) = team.rows("select id from spaces")
    team.send(event("a", "Uploads stall", actor="Ada Example"), event("b", "Uploads stall again"))

    with psycopg.connect(team.address) as owner:
        owner.execute(f"lock table backstory.embeddings_{theirs}")
        owner.execute("set idle_in_transaction_session_timeout = '1min'")  # so that a wait ends, in a failed commit
        action(team)

    assert team.rows("select from work union all select from tasks where status <> 'done'") == []
