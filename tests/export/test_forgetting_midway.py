from tests.support.access import tables_holding
from tests.support.moving import exported
from tests.support.team import event


def test_forgetting_reaches_what_an_abandoned_restore_still_holds(team, new_team):
    team.send(event("secret", "zq7word", project="acme/api"))
    target = new_team()
    target.post("/v1/restore", records=[each for each in exported(team) if each["type"] != "checksum"])
    assert tables_holding(target, "zq7word") == ["restore_records"]

    target.send(event("secret", "Sent by hand"))
    target.post("/v1/forget", what="item", name="secret")

    assert tables_holding(target, "zq7word") == []
