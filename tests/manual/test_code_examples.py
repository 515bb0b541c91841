"""The pages' Python examples are run, and their JSON is given to what it is meant for."""

import json
import re
from contextlib import closing
from importlib import import_module
from uuid import uuid4

import pytest
from pydantic import BaseModel

from backstory.local.home import DEFAULT_PORT, Home
from backstory.operations.core import CallContext
from backstory.workspaces.keys import authenticate
from infra.options import Options
from tests.support import depot, mcp_calls
from tests.support.local_server import served_from
from tests.support.manual.examples import blocks_in
from tests.support.shop import HISTORY

# `test_guide.py` runs the whole files that the guide has its reader write.
PYTHON = [block for block in blocks_in("python") if not block.text.startswith('"""') or block.page != "contributing.md"]


class Remark(BaseModel):
    ref: str = "shop#1"
    text: str = "It happens on Mondays."


def names_from(**modules):
    """Import what a page says in words that its example uses."""
    return {
        name: getattr(import_module(f"backstory.{module.replace('__', '.')}"), name)
        for module, names in modules.items()
        for name in names.split()
    }


def run_a_remark(code, team, tmp_path):
    call = CallContext(team.services, authenticate(team.services.db, team.key))
    given = {"call": call, "request": Remark(), "uuid4": uuid4}
    given |= {
        "lookup": import_module("backstory.graph.lookup"),
        "directory": import_module("backstory.people.directory"),
    }
    given |= names_from(
        store__restatement="restated",
        domain__sighting="Sighting Text",
        capture__record="record",
        work__enrichment_queue="Priority",
    )
    exec(code, given)
    assert Remark().text in json.dumps(team.get("/v1/thread?ref=shop%231"))


def run_a_provider(code, team, tmp_path):
    given = names_from(sources__provider="Provider Backfill", sources__vercel__references="REFERENCES")
    given |= names_from(sources__vercel__webhooks="verify parse") | {"__name__": "beacon"}
    exec(code, given)
    assert given["PROVIDER"].backfill.reader == "beacon.backfill:READER"


def run_a_program(code, team, tmp_path):
    given = {"key": team.key}
    with served_from(Home.at(tmp_path), team) as url:
        exec(code.replace(f"http://127.0.0.1:{DEFAULT_PORT}", url), given)
    with closing(given["client"]):
        assert given["reply"]["results"]


@pytest.mark.parametrize("block", PYTHON, ids=str)
def test_a_python_example_runs(block, team, tmp_path):
    team.send(*HISTORY)
    run = {"contributing.md": run_a_remark, "providers.md": run_a_provider}.get(block.page, run_a_program)

    run(block.text, team, tmp_path)


def send_a_plan(example, team):
    chore = depot.thread("api#99", "pull_request", "Tidy up", depot.CY, "2025-02-01", labels=["chore"])
    team.send(*depot.HISTORY, chore, settle=False)
    scope = team.call("POST", "/v1/search", example)["scope"]
    assert (scope["plan"]["operation"], scope["exact"]) == (example["plan"]["operation"], True)


def read_the_stages(example, team):
    for options in example["context"]["stages"].values():
        assert options.keys() <= Options.model_fields.keys()
        Options.model_validate(options)


def connect_an_agent(example, team):
    server = (example.get("mcpServers") or example["servers"])["backstory"]
    headers = {name: re.sub(r"\$\{.*\}", team.key, value) for name, value in server["headers"].items()}
    reply = team.request("POST", server["url"].removeprefix("https://HOST"), mcp_calls.request("tools/list"), headers)
    assert reply.json["result"]["tools"]


USE_BY_KEY = {
    "plan": send_a_plan,
    "context": read_the_stages,
    "mcpServers": connect_an_agent,
    "servers": connect_an_agent,
}


@pytest.mark.parametrize("block", blocks_in("json"), ids=str)
def test_a_json_example_is_taken(block, team):
    example = json.loads(block.text)
    uses = [USE_BY_KEY[key] for key in example if key in USE_BY_KEY]

    assert uses, "Say in USE_BY_KEY what takes this example."
    uses[0](example, team)
