"""The wheel holds the whole package, and needs nothing of the checkout."""

import json
import subprocess
import tomllib
import zipfile
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support import mcp_calls
from tests.support.sql_in_source import PACKAGE, ROOT
from tests.support.team import event
from tests.support.terminal import Terminal

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The wheel's files. Its builder is in uv's cache, since that has installed the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(["uv", "build", "--quiet", "--offline", "--wheel", "--out-dir", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "unpacked")
    return folder / "unpacked"


def files_under(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)) for path in files}


def test_every_file_of_the_package_is_in_the_wheel(unpacked):
    """The builder leaves out whatever .gitignore names."""
    assert files_under(unpacked / "backstory") == files_under(PACKAGE)


def test_the_wheel_answers_and_states_its_version(unpacked, new_database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "events.jsonl").write_text(json.dumps(event("a", "Uploads stall")))
    terminal = Terminal(tmp_path / "home", PYTHONPATH=str(unpacked), BACKSTORY_DATABASE_URL=new_database())

    def fetch(path, body=None):
        headers = {"Authorization": f"Bearer {terminal.json('key', 'first')['key']}"}
        request = Request(server.url + path, body and json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    with terminal.serving() as server:
        terminal.run("import", "jsonl", "events.jsonl")
        assert terminal.json("ask", "how many issues are there?")["value"] == 1
        assert fetch("/openapi.json")["info"]["version"] == VERSION
        greeting = fetch("/mcp", mcp_calls.request("initialize", protocolVersion="2025-06-18"))
        assert greeting["result"]["serverInfo"]["version"] == VERSION
    assert terminal.run("--version").stdout.split()[-1] == VERSION
