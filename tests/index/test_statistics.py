"""The planner's statistics, while a workspace is being filled."""

from backstory.index import upkeep
from backstory.workspaces import keys
from tests.support.team import event
from tests.support.terminal import eventually


def test_the_planner_learns_of_a_new_workspace_beside_a_larger_one(team):
    team.send(*(event(f"old{number}", "An old change") for number in range(400)), settle=False)
    team.rows("alter table observations set (autovacuum_enabled = false)")
    team.rows("analyze observations")
    newcomer = team.neighbour()
    workspace_id = keys.authenticate(team.services.db, newcomer.key).workspace_id
    newcomer.send(*(event(f"new{number}", "A new change") for number in range(200)), settle=False)

    def rows_expected():
        [(plan,)] = team.rows(f"explain (format json) select from observations where workspace_id = {workspace_id}")
        return plan[0]["Plan"]["Plan Rows"]

    def is_known_after_tidying():
        upkeep.tidy(team.services.db, workspace_id, busy=True)
        return rows_expected() >= 100

    assert rows_expected() < 10
    eventually(is_known_after_tidying)  # a table is left alone for ten seconds after it was analysed
