"""`backstory start`: from a clone to a first answer, in one command."""

import os
import time
from contextlib import closing
from pathlib import Path

import click

from backstory.cli import background
from backstory.cli.asker import own_address
from backstory.cli.client import Client, operator_client
from backstory.cli.conversation import Conversation
from backstory.cli.git import Git
from backstory.cli.output import say, shell_quoted, waiting
from backstory.cli.page_link import print_page_link
from backstory.cli.prompts import text_or_stdin
from backstory.cli.registry import HelpSection, ListedCommand
from backstory.domain.errors import BackstoryError, Misconfigured, Unavailable
from backstory.local import followed
from backstory.local.followed import FollowedClone
from backstory.local.home import DEFAULT_PORT, Home

_ENOUGH_COMMITS = 500  # to answer from, while the rest is imported
_RESULTS_SHOWN = 5  # so that the link and the suggestions fit on the screen too


@click.command()
@click.argument("question", nargs=-1)
@click.option("--repo", type=click.Path(path_type=Path), default=".", help="The clone.  [default: the current one]")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="Where a new server listens."
)
def start(question: tuple[str, ...], repo: Path, port: int) -> None:
    """Serve this clone's history in the background, and answer a first question.

    QUESTION is optional. It returns once the newest commits can be searched, and suggests what to ask. The server
    imports the rest, and each new commit, until `backstory stop`.
    """
    for name in ("BACKSTORY_URL", "BACKSTORY_KEY"):
        if os.environ.get(name, "").strip():
            advice = "Unset it, or send the clone there with `backstory import git`."
            raise Misconfigured(f"{name} is set, but `start` works on this machine's default workspace. {advice}")
    git = Git(repo)
    name = git.project_name()
    text = text_or_stdin(question)
    home = Home.named_by_environment()
    with waiting("Starting. The first run fetches Postgres and a small model…"):
        url = home.served_at() or background.start_server(home, f"--port={port}", f"--repo={git.root()}")
    say(f"Backstory is serving at {url}, until `backstory stop`.", bold=True)
    print_page_link(home, url)
    say("  Add it to a coding agent:  backstory mcp --install claude|codex|cursor|vscode")
    if not git.run("rev-list", "--all", "--max-count=1").strip():
        followed.add(home, git.root(), name)
        say(f"\n{name} has no commits yet. They are imported as you make them.")
        return
    with waiting(f"Reading the newest commits of {name}, after any import that began earlier…"):
        _wait_for_newest(home, followed.add(home, git.root(), name))
    with closing(operator_client(home, url)) as client:
        if text:
            say()
            options = {"asker": own_address(), "limit": _RESULTS_SHOWN}
            Conversation(client, options, {}, previous=None, as_json=False, show_plan=False).ask(text)
        _print_suggestions(client)
    background.print_unfinished_imports()


def _wait_for_newest(home: Home, wanted: FollowedClone) -> None:
    """Wait until the server has a clone's newest commits. Raises if its import fails, or the server ends."""
    while clone := next((each for each in followed.listed(home) if each.path == wanted.path), None):
        if clone.problem:
            raise BackstoryError(clone.progress)
        if clone.is_complete or clone.done >= _ENOUGH_COMMITS:
            return
        time.sleep(background.SECONDS_BETWEEN_POLLS)
    raise Unavailable("The server has stopped, or is of an earlier release. End it, and run `backstory start` again.")


def _print_suggestions(client: Client) -> None:
    with waiting("Finding questions that this history answers…"):
        suggestions = client.call("GET", "/v1/suggestions")["suggestions"]
    say()
    say("Ask, for instance:", bold=True)
    for question in [each["question"] for each in suggestions] or ["What was the latest commit?"]:
        say(f"  backstory ask {shell_quoted(question)}")


COMMAND = ListedCommand(start, HelpSection.START, position=4)
