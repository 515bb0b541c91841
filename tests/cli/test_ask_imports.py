"""`backstory ask` starts quickly because it imports little. `benchmarks/ask_process.py` gives the time."""

import sys

import pytest

from tests.support.terminal import Terminal

HEAVY_IN_THE_STANDARD_LIBRARY = {"asyncio", "email", "http", "importlib.metadata", "ssl"}


@pytest.fixture(scope="module")
def imported(server):
    """The modules that a question to the running server loads, after Python itself has started."""
    printed = Terminal(server.home, PYTHONPROFILEIMPORTTIME="1").run("ask", "why do we retry?").stderr
    names = [line.rpartition("|")[2].strip() for line in printed.splitlines() if line.startswith("import time:")]
    return set(names[names.index("site") + 1 :])


def test_a_question_loads_only_two_libraries(imported):
    packages = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names

    assert packages - {"org"} == {"backstory", "click", "platformdirs"}  # Python 3.11's `copy` looks for Jython's `org`


def test_a_question_loads_nothing_heavy_of_the_standard_library(imported):
    assert imported & HEAVY_IN_THE_STANDARD_LIBRARY == set()


def test_a_question_loads_nothing_of_the_server(imported):
    packages = {name.split(".")[1] for name in imported if name.startswith("backstory.")}

    assert packages == {"cli", "domain", "local", "moved_names", "text"}
