"""`backstory import git` of a generated repository, run again whenever it is interrupted."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from backstory.db import Transaction
from benchmarks.faults.part import Part, Target, in_project

_NAME = "depot"
_MOST_TRIES = 30
_FILES = 20
_ROUNDS_BETWEEN_TAGS = 10
_FIRST_SECOND = 1_700_000_000


class GitImport(Part):
    """Commits with diffs, merges, renames, tags and branches."""

    name = "git import"
    items = in_project(_NAME)
    stores = ("diff_lines", "releases")

    def __init__(self, folder: Path, commits: int) -> None:
        self._path = folder / _NAME
        self._commits = commits
        self._is_running = False
        script = "".join(_history(commits // 3))
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", self._path], check=True)
        subprocess.run(["git", "fast-import", "--quiet"], cwd=self._path, input=script, text=True, check=True)

    def run(self, target: Target) -> None:
        command = [sys.executable, "-m", "backstory", "import", "git", str(self._path)]
        variables = os.environ | {"BACKSTORY_URL": target.url, "BACKSTORY_KEY": target.key}
        for tries in range(1, _MOST_TRIES + 1):
            target.call("GET", "/v1/status")  # waits until the server is back
            self._is_running = True
            ended = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
            self._is_running = False
            if ended.returncode == 0:
                print(f"  The {self.name} ended at try {tries}: {ended.stdout.strip()}", flush=True)
                return
            if "does not answer" not in ended.stderr:
                raise SystemExit(f"The import failed, and not for want of a server: {ended.stderr}")
        raise SystemExit(f"The import was interrupted {_MOST_TRIES} times.")

    def is_under_way(self, tx: Transaction) -> bool:
        return self._is_running and 0 < tx.value("select count(*) from import_marks") < self._commits


def _history(rounds: int) -> Iterator[str]:
    """Yield a script for `git fast-import`. In a round, a branch and the main line each gain a commit, and merge."""
    yield _commit(1, "main", "Start the depot", [], _file("notes/0.txt", "Pallets are counted nightly.\n"))
    for number in range(1, rounds + 1):
        base, on_branch, on_main, merge = range(3 * number - 2, 3 * number + 2)
        change = _file(f"depot/rack_{number % _FILES}.py", f"SHELVES = 4\nPALLETS = {number}\n")
        rename = f"R notes/{number - 1}.txt notes/{number}.txt\n"
        yield _commit(on_branch, "racks", f"Fit {number} pallets in a rack", [base], change)
        yield _commit(on_main, "main", f"Renumber the notes, for acme/api#{number}", [base], rename)
        yield _commit(merge, "main", f"Merge branch 'racks-{number}'", [on_main, on_branch], change)
        if number % _ROUNDS_BETWEEN_TAGS == 0:
            yield f"tag v3.{number}.0\nfrom :{merge}\ntagger {_signature(merge)}\n{_data(f'Racks hold {number}.')}"
            yield f"reset refs/heads/release-3.{number}\nfrom :{merge}\n"
    last = 3 * rounds + 1
    yield _commit(last + 1, "sketch", "Sketch a second depot", [last], _file("depot/second.py", "RACKS = 2\n"))


def _commit(mark: int, branch: str, message: str, parents: list[int], changes: str) -> str:
    lineage = "".join(f"{word} :{parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False))
    return f"commit refs/heads/{branch}\nmark :{mark}\ncommitter {_signature(mark)}\n{_data(message)}{lineage}{changes}"


def _signature(mark: int) -> str:
    return f"Dev {mark % 5} <dev{mark % 5}@example.com> {_FIRST_SECOND + 3600 * mark} +0000"


def _file(path: str, text: str) -> str:
    return f"M 100644 inline {path}\n{_data(text)}"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
