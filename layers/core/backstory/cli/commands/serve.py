"""`backstory serve`: run everything on this machine."""

import gc
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import click

from backstory.cli.client import connected, exit_on_termination
from backstory.cli.following import following_clones
from backstory.cli.importers.git import GitHistory, send_repository
from backstory.cli.output import say
from backstory.cli.page_link import print_page_link
from backstory.cli.registry import HelpSection, ListedCommand
from backstory.local import followed
from backstory.local.home import DEFAULT_PORT, Home

_THREAD_SWITCH_SECONDS = 0.00025  # a short request takes the interpreter from a long one many times


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="The port to listen on; 0 takes a free one.",
)
@click.option("--repo", "repos", multiple=True, type=click.Path(path_type=Path), help="A clone to import and follow.")
def serve(port: int, repos: tuple[Path, ...]) -> None:
    """Run the database, the API and the worker on this machine."""
    histories = [GitHistory(path) for path in repos]
    home = Home.named_by_environment()
    while True:  # another `serve` may be starting or stopping just now
        if url := home.served_at():
            _use_running_server(home, url, histories)
            return
        if lock := home.try_lock("serve"):
            with lock, suppress(SystemExit):
                _run_server(home, port, histories)
            return


def _use_running_server(home: Home, url: str, histories: list[GitHistory]) -> None:
    say(f"Backstory is already serving {home.path} at {url}")
    print_page_link(home, url)
    with connected() as client:
        for history in histories:
            say(send_repository(client, history).summary)
            if client.url == url and not os.environ.get("BACKSTORY_KEY"):  # only there does the server import
                followed.add(home, history.clone.git.root(), history.name)


def _run_server(home: Home, port: int, histories: list[GitHistory]) -> None:
    """Serve until a signal comes, and meanwhile keep the repositories imported."""
    from backstory.local.server import running
    from backstory.settings import load_settings

    exit_on_termination()
    with running(load_settings(), home, port, load_model=True) as url, followed.begin(home):
        gc.freeze()  # or each full collection walks every imported module, in the middle of some request
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        home.write("server.url", url)
        for history in histories:
            followed.add(home, history.clone.git.root(), history.name)
        with home.lock("ready"):
            say(f"Backstory is serving at {url}", bold=True)
            print_page_link(home, url)
            say('  Ask, in another terminal:  backstory ask "why did we …?"')
            say(f"  The key for the API is in  {home.path / 'default.key'}")
            with following_clones(home, url):
                threading.Event().wait()


COMMAND = ListedCommand(serve, HelpSection.START, position=10)
