"""A `Team` as this machine's running server, so that commands find it as they find `backstory serve`."""

import socket
from contextlib import contextmanager

from click.testing import CliRunner

from backstory.cli.main import main
from backstory.local.server import serving


@contextmanager
def served_from(home, team):
    """Serve the team's API, and note it in a data folder. Yields the address. No worker runs."""
    with socket.create_server(("127.0.0.1", 0)) as listener, serving(team.services, listener):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        home.write("server.url", url)
        with home.lock("serve"), home.lock("ready"):
            yield url


def run_command(home, *arguments):
    """Run a command in this process, and return what it prints."""
    environment = {"BACKSTORY_HOME": str(home.path)}
    result = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
