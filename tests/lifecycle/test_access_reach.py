"""A change to a rule works out the access of only those items that the rule can apply to."""

import pytest

from tests.support.access import reply, restrict, sees
from tests.support.team import event


@pytest.mark.parametrize(("scope", "target"), [("item", "salaries"), ("project", "payroll"), ("source", "api")])
def test_a_rule_restricts_its_items_and_their_replies_and_reads_no_other(team, scope, target):
    team.send(
        event("salaries", "Salaries", project="acme/payroll"),
        reply("answer", "salaries", project="acme/web"),
        event("other", "Uploads stall", project="acme/web"),
        settle=False,
    )
    # Working its access out again would take this mark away.
    team.rows("update observations set source = 'git', own_access = '{mark}' where source_id = 'other'")

    restrict(team, scope, target, "hr")

    member = team.member()
    assert not sees(member, "salaries")
    assert not sees(member, "answer")
    assert team.rows("select own_access from observations where source_id = 'other'") == [(["mark"],)]
