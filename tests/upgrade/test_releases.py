"""What every release promised still holds."""

import base64
import json
from contextlib import closing
from datetime import datetime
from functools import partial
from urllib.parse import urlencode

import psycopg
import pytest

from backstory.cli.page_link import print_page_link
from backstory.db import Database
from backstory.db.migrate import migrate
from backstory.local import followed
from backstory.local.home import Home
from backstory.local.services import LocalServices
from backstory.local.vault import key_in
from backstory.settings import Settings
from tests.support import moving
from tests.support.local_server import run_command, served_from
from tests.support.team import Clock, Team
from tests.upgrade import release, usage
from tests.upgrade.interface import Interface

# The first release's fixture has only a database, an export's records and the interface.
since_the_second = pytest.mark.parametrize("file", release.fixtures()[1:], ids=lambda file: file.name)


@pytest.fixture(params=release.fixtures(), ids=lambda file: file.name)
def file(request):
    return request.param


@pytest.fixture
def promised(file):
    return release.read(file)


@pytest.fixture
def home(promised, tmp_path):
    """The release's data folder."""
    home = Home.at(tmp_path / "home")
    for name, text in promised.get("data_folder", {}).items():
        (home.path / name).write_text(text)
    return home


def set_clock(clock, promised):
    if "now" in promised:
        clock.now = datetime.fromisoformat(promised["now"])


@pytest.fixture
def upgraded(promised, home, new_database, embedder):
    """The release's database, migrated, with the key that its answers were given to."""
    with psycopg.connect(address := new_database()) as connection:
        release.load(connection, promised["dump"])
    with psycopg.connect(address) as connection:
        migrate(connection)
    set_clock(clock := Clock(), promised)
    with usage.slack_workspace() as slack, closing(Database(partial(psycopg.connect, address))) as db:
        services = LocalServices(Settings(slack_url=slack.url), db, embedder, clock, key_in(home))
        yield Team(services, address, promised["key"])


def assert_same_answers(team, promised, askers):
    facts = {name: value for name, value in promised.get("facts", {}).items() if name in askers}
    assert release.answers(team) == promised["answers"]
    assert release.facts(team, askers, facts) == facts


def test_a_released_database_migrates_and_gives_the_same_answers(promised, upgraded):
    assert_same_answers(upgraded, promised, release.FACTS)


def test_a_released_export_is_read(promised, team):
    set_clock(team.clock, promised)
    team.post("/v1/restore", records=promised["export"])
    team.settle()

    assert_same_answers(team, promised, release.FACTS_IN_AN_EXPORT)


def test_released_migrations_are_unchanged(promised):
    assert promised["migrations"].items() <= release.migrations().items()


def test_the_interface_only_grows(promised, team):
    today = Interface(team)
    before = set(promised["offered"])
    assert before - today.offered == set()

    def was_there(requirement):
        owner = requirement.rpartition("." if " request." in requirement else " ")[0]
        return owner in before or f"{owner}=object" in before

    assert [each for each in today.required - set(promised["required"]) if was_there(each)] == []


@since_the_second
def test_every_released_fact_is_still_asked(promised):
    assert promised["facts"].keys() <= (release.FACTS | release.FACTS_OF_CONNECTIONS).keys()


@since_the_second
def test_connections_keep_their_troubles(promised, upgraded):
    team = upgraded.with_key(promised["other_keys"]["connections"])
    facts = release.facts(team, release.FACTS_OF_CONNECTIONS, promised["facts"])
    assert facts.items() <= promised["facts"].items()


@since_the_second
def test_a_member_of_a_private_slack_channel_still_reads_it(promised, upgraded):
    member = upgraded.with_key(promised["other_keys"]["slack member"])

    assert member.found("Heron", mode="fast", strategy="keyword")


@since_the_second
def test_waiting_work_is_done(promised, upgraded):
    team = upgraded.with_key(promised["other_keys"]["waiting"])
    assert team.status()["pending"]

    team.settle()

    assert team.found("the scanner jams", strategy="semantic")[0] == "waiting"


@since_the_second
def test_a_move_that_was_broken_off_can_be_finished(promised, upgraded):
    source = upgraded.with_key(promised["other_keys"]["exporting"])
    target = upgraded.with_key(promised["other_keys"]["restoring"])
    records = promised["halfway"]["records"]
    cursor = promised["halfway"]["cursor"]
    while cursor:
        page = source.get(f"/v1/export?{urlencode({'cursor': cursor})}")
        records += page["records"]
        cursor = page["next_cursor"]

    assert moving.restore(target, records)[-1]["finished"]
    assert target.status()["observations"] == source.status()["observations"]


@since_the_second
def test_a_released_export_file_is_imported(promised, team, tmp_path):
    home = Home.at(tmp_path / "new")
    home.write("default.key", team.key)
    export = tmp_path / "export.jsonl.gz"
    export.write_bytes(base64.b64decode(promised["export_file"]))

    with served_from(home, team):
        run_command(home, "import", "workspace", export)

    assert team.status()["observations"] == promised["answers"][-2]


@since_the_second
def test_the_last_question_is_followed_up_and_the_page_is_opened(upgraded, home, capsys):
    with served_from(home, upgraded) as url:
        reply = json.loads(run_command(home, "ask", "--continue", "and in March 2026?", "--json"))
        print_page_link(home, url)
    key = capsys.readouterr().out.partition("#key=")[2].strip()

    assert (reply["scope"]["plan"]["operation"], reply["value"]) == (
        "count",
        0,
    )  # Ada's of March are not in its project
    assert upgraded.with_key(key).status()["observations"]


@since_the_second
def test_the_clones_of_a_released_server_that_still_runs_are_read(home):
    with home.lock("following"):
        (clone,) = followed.unfinished(home)
        assert followed.follower(home)

    assert "ledger: 5 of 7" in clone.progress
