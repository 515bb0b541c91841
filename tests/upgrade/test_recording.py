"""Recording what a release promises: a database, its answers, its exports and data folder, and its interface.

To add a release's fixture: `RECORD_RELEASE=1.2.3 uv run pytest -n0 tests/upgrade/test_recording.py`.
Without that variable the recording is thrown away, so that a table that it leaves empty is noticed before a release.
"""

import base64
import gzip
import json
import os
import re
import subprocess
from contextlib import closing
from functools import partial

import psycopg

from backstory.db import Database
from backstory.db.migrate import migrate
from backstory.local.home import Home
from backstory.local.postgres import installed_programs
from backstory.local.services import LocalServices
from backstory.local.vault import key_in
from backstory.settings import Settings
from tests.support import moving
from tests.support.team import Clock, Team
from tests.upgrade import release, usage
from tests.upgrade.interface import Interface

LEFT_EMPTY = {}  # by table, why no use of the product can leave a row in it


def empty_tables(dump):
    """Name the tables of a dump that have no row. A partition counts as its table."""
    tables = set(re.findall(r"^CREATE (?:UNLOGGED )?TABLE backstory\.(\w+)", dump, re.MULTILINE))
    partitions = set(re.findall(r"ATTACH PARTITION backstory\.(\w+) FOR", dump))
    return tables - partitions - set(re.findall(r"^INSERT INTO backstory\.(\w+)", dump, re.MULTILINE))


def dump_of(team):
    options = ["--no-owner", "--inserts", "--load-via-partition-root", "--schema=backstory"]
    dump = subprocess.check_output([installed_programs(None) / "pg_dump", *options, team.address], text=True)
    role = f"{team.rows('select current_database()')[0][0]}_reader_writer"
    return re.sub(r"(?m)^\\(un)?restrict .*\n", "", dump).replace(role, "APPLICATION_ROLE")  # those lines are psql's


def recorded(operator, slack, home, folder):
    """Use the product, and return the fixture."""
    team = operator.neighbour("shop")
    home.write("default.key", team.key)
    others = {name: operator.neighbour(name) for name in ("waiting", "exporting", "restoring")}
    others["connections"] = operator  # only an operator may connect to the stand-ins, which are on loopback
    usage.use_a_chat_model(operator)
    usage.connect_tools(operator)
    others["slack member"] = team.with_key(usage.keep_a_history(team, slack, folder))
    halfway = usage.move_halfway(others["exporting"], others["restoring"])
    usage.use_the_command_line(team, home, folder / "export.jsonl.gz")
    usage.leave_work_waiting(others["waiting"])
    interface = Interface(team)
    return {
        "key": team.key,
        "other_keys": {name: other.key for name, other in others.items()},
        "now": team.clock().isoformat(),
        "answers": release.answers(team),
        "facts": release.facts(team, release.FACTS, release.FACTS)
        | release.facts(operator, release.FACTS_OF_CONNECTIONS, release.FACTS_OF_CONNECTIONS),
        "migrations": release.migrations(),
        "offered": sorted(interface.offered),
        "required": sorted(interface.required),
        "export": moving.exported(team),
        "export_file": base64.b64encode((folder / "export.jsonl.gz").read_bytes()).decode(),
        "halfway": halfway,
        "data_folder": {file.name: file.read_text() for file in sorted(home.path.iterdir())},
        "dump": dump_of(team),
    }


def test_a_recording_has_rows_in_every_table(new_database, embedder, tmp_path):
    with psycopg.connect(address := new_database()) as connection:
        migrate(connection)
    home = Home.at(tmp_path / "home")
    with usage.slack_workspace() as slack, closing(Database(partial(psycopg.connect, address))) as db:
        services = LocalServices(Settings(slack_url=slack.url), db, embedder, Clock(), key_in(home))
        fixture = recorded(Team.first_of(services, address), slack, home, tmp_path)

    assert empty_tables(fixture["dump"]) == LEFT_EMPTY.keys(), "Fill a new table in usage.py, or say why not."
    assert [name for name, value in fixture["facts"].items() if not value] == [], "An empty fact would prove nothing."
    if version := os.environ.get("RECORD_RELEASE"):
        with (release.FOLDER / f"{version}.json.gz").open("xb") as file:
            file.write(gzip.compress(json.dumps(fixture).encode(), mtime=0))


def test_the_newest_fixture_leaves_no_other_table_empty():
    assert empty_tables(release.read(release.fixtures()[-1])["dump"]) <= LEFT_EMPTY.keys()
