"""`backstory ask`, the whole process, beside `python -c pass`.

The two are run in turn against a running server, so that a busy machine slows them alike. No question is asked twice.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from backstory.cli.git import Git
from benchmarks.deployment import seconds
from benchmarks.server import serving, settle

_WARMING_UP = 5
_MEASURED = 60
_WORDS_OF_A_QUESTION = 6
_COMMAND = str(Path(sys.executable).with_name("backstory"))


@dataclass(frozen=True)
class Run:
    """The milliseconds that a process took."""

    wall: float
    processor: float  # its own and its children's, and not the server's


def timed(command: Sequence[str], environment: Mapping[str, str]) -> Run:
    """Run a command to its end."""
    before = _processor_seconds()
    wall = seconds(lambda: subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL))
    return Run(1000 * wall, 1000 * (_processor_seconds() - before))


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def questions(clone: Path) -> list[str]:
    """Return different questions, made of the first words of the clone's subjects."""
    subjects = Git(clone).run("log", "--no-merges", "--format=%s").splitlines()
    different = dict.fromkeys(" ".join(subject.split()[:_WORDS_OF_A_QUESTION]) for subject in subjects)
    return list(different)[: _WARMING_UP + _MEASURED]


def main() -> None:
    """Print the median of each process, and their difference."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="the git repository that is imported and asked about")
    parser.add_argument("--home", type=Path, required=True, help="a data folder, which is kept for the next run")
    arguments = parser.parse_args()
    left_out = ("BACKSTORY_URL", "BACKSTORY_KEY", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    environment["BACKSTORY_HOME"] = str(arguments.home)

    bare = []
    asked = []
    with serving(arguments.home) as server:
        subprocess.run([_COMMAND, "import", "git", arguments.clone], env=environment, check=True)
        settle(server.operator)
        server.wait_until_idle()
        items = server.operator.call("GET", "/v1/status")["observations"]
        for question in questions(arguments.clone):
            bare.append(timed([sys.executable, "-c", "pass"], environment))
            asked.append(timed([_COMMAND, "ask", "--", question], environment))

    print(f"Medians of {len(asked) - _WARMING_UP}, among {items:,} items, under a load of {os.getloadavg()[0]:.1f}")
    for clock in ("wall", "processor"):
        least = statistics.median(getattr(run, clock) for run in bare[_WARMING_UP:])
        whole = statistics.median(getattr(run, clock) for run in asked[_WARMING_UP:])
        print(f"{clock}: python {least:.0f} ms, ask {whole:.0f} ms, {whole - least:.0f} ms more")


if __name__ == "__main__":
    main()
