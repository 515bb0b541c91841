"""The pages' shell examples are run in bash against a sample team, and print what the page shows.

A new block is run without being listed. The tutorial has a test of its own, since its steps build on each other.
"""

import os
import pty
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import pytest

from backstory.local.home import Home
from tests.support.local_server import served_from
from tests.support.loopback import serving
from tests.support.manual.examples import PAGES, blocks, fits
from tests.support.manual.sample_team import SampleTeam
from tests.support.slack_workspace import SlackWorkspace
from tests.support.terminal import Terminal

# These lines need more than this machine has. `test_spelling.py` still has the command line read them.
NOT_RUN = [
    r"^(npx|aws|claude|uv tool) ",
    r"https?://",
    r"backstory aws |--stack ",
    r"backstory (connect|slack connect) ",
    r"backstory model set [a-z]",
    r"backstory reindex(?! --drop-old)",  # it takes a second embedding model
    r"^(uv run pytest|\.ci/run)",  # this suite itself
    r"check-run",  # only a GitHub App may
]
ON_OTHER_HISTORIES = ("On public histories",)  # sections whose commands are run, and print something else here
PAGES_WITH_COMMANDS = [
    page for page in PAGES if page.name != "tutorial.md" and any(block.commands for block in blocks(page))
]
_STARTS_OR_STOPS = re.compile(r"backstory (start|stop)\b")
_END_OF_INPUT = b"\x04"


def runnable(block):
    """Return a block's commands, without those that cannot be run here."""
    lines = (line.partition("  # ")[0].rstrip() for line in block.commands.replace("\\\n", " ").splitlines())
    return "\n".join(line for line in lines if not any(re.search(pattern, line) for pattern in NOT_RUN))


class Shell:
    """Runs scripts in the sample clone. What starts or stops a server gets a real one, and all else the team's."""

    def __init__(self, sample, home, own_server):
        self.sample = sample
        self.home = home
        self._own_server = own_server

    def run(self, script):
        terminal = self._own_server() if _STARTS_OR_STOPS.search(script) else Terminal(self.home.path)
        environment = terminal.environment | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "COLUMNS": "100",
            "TZ": "UTC",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_BASE_REF": "main",
        }
        command = ["bash", "-euxo", "pipefail", "-c", self.sample.filled_in(script)]
        with ExitStack() as stack:
            keyboard, stdin = (stack.enter_context(os.fdopen(end, "r+b", buffering=0)) for end in pty.openpty())
            keyboard.write(_END_OF_INPUT)  # for the prompt of `ask`
            pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen(command, cwd=self.sample.repo.path, env=environment, text=True, **pipes)
            stack.callback(process.kill)
            printed, trace = self._work_until_it_ends(process)
        assert process.returncode == 0, trace
        return printed

    def _work_until_it_ends(self, process):
        """Turn the team's worker, since some commands wait for a task."""
        for _ in range(600):
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=0.3)
            self.sample.team.settle()
        raise AssertionError("The example does not end.")


@pytest.fixture
def shell(new_team, new_database, tmp_path):
    home = Home.at(tmp_path / "home")

    @cache
    def own_server():
        terminal = Terminal(tmp_path / "own home", BACKSTORY_DATABASE_URL=new_database())
        stack.callback(terminal.run, "stop")
        return terminal

    with ExitStack() as stack:
        slack = SlackWorkspace()
        slack.url = stack.enter_context(serving(slack))
        team = new_team(slack_url=slack.url)
        home.write("default.key", team.key)
        stack.enter_context(served_from(home, team))
        yield Shell(SampleTeam(team, slack, tmp_path, stack), home, own_server)


@pytest.mark.parametrize("page", PAGES_WITH_COMMANDS, ids=lambda page: page.name)
def test_a_pages_commands_succeed_and_print_what_it_shows(page, request):
    for block in blocks(page):
        if script := runnable(block):
            printed = request.getfixturevalue("shell").run(script)
            if block.output and block.section not in ON_OTHER_HISTORIES:
                assert fits(printed, block.output), f"{block} printed:\n{printed}"


def test_an_example_that_fails_halfway_is_noticed(shell):
    with pytest.raises(AssertionError, match="no-such-item"):
        shell.run("backstory show no-such-item | cat\ntrue")


@pytest.mark.parametrize("pattern", NOT_RUN)
def test_each_exception_is_needed(pattern):
    assert any(re.search(pattern, block.commands, re.MULTILINE) for page in PAGES for block in blocks(page))
