"""The tutorial's commands are run in a shell, and print what it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manual.examples import fits
from tests.support.manual.pages import DOCS
from tests.support.terminal import Terminal

# A block of commands, and the block of their output if one follows.
STEP = re.compile(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.fixture
def reader(tmp_path):
    """A terminal on the data folder that the tutorial exports, since each step gets a new shell."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    git = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_COMMITTER_DATE": "2025-03-13T12:00Z"}  # the same hashes in each run
    terminal = Terminal(tmp_path / "shop-data", PATH=path, COLUMNS="100", **git)
    yield terminal
    terminal.run("stop")


def test_the_tutorial_prints_what_it_shows(reader, tmp_path):
    steps = STEP.findall((DOCS / "tutorial.md").read_text())
    folder = tmp_path / "shop"
    folder.mkdir()

    assert any(shown for _, shown in steps)
    for commands, shown in steps:
        printed = subprocess.check_output(["bash", "-ec", commands], cwd=folder, env=reader.environment, text=True)
        assert fits(printed, shown), f"{commands}printed:\n{printed}"
        if "backstory start" in commands:
            reader.settled()  # a person takes longer to type than the embedder takes
