"""The entry point. It imports only the command that is run."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from backstory.cli import registry
from backstory.domain.errors import BackstoryError
from backstory.text.terminal import printable

_SUMMARY_CHARACTERS = 120


class _Commands(click.Group):
    """The commands of the registry, with help in sections and our errors as click's."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return registry.command_names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Load a command. For an unknown name load them all, so that click can suggest the nearest."""
        known = registry.command_names()
        for name in [cmd_name] if cmd_name in known else known:
            self.add_command(registry.load(name).command)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write each section of the help, with its commands in their order."""
        listed = sorted(map(registry.load, registry.command_names()), key=lambda each: each.position)
        for section in registry.HelpSection:
            commands = [each.command for each in listed if each.section is section]
            rows = [(f"{each.name:<10}", each.get_short_help_str(_SUMMARY_CHARACTERS)) for each in commands]
            with formatter.section(section.value):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and turn an error that the user can fix into a message without a traceback."""
        try:
            return super().invoke(ctx)
        except BackstoryError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            if not error.filename:
                raise
            raise click.ClickException(printable(f"{error.filename}: {error.strerror}")) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="backstory")
def main() -> None:
    """An engineering team's memory.

    Run `backstory start` in a clone, then `backstory ask "QUESTION"`.
    BACKSTORY_URL and BACKSTORY_KEY point the commands at a deployment.

    A command exits with 0 when it did all that was asked, 1 when it did not, and 2 when it was called wrongly.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Latin-1 terminal has no “ or ”
    atexit.register(gc.freeze)  # or else Python searches every loaded module for garbage on its way out
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    logging.basicConfig(format="%(message)s", stream=sys.stderr)
    logging.getLogger("backstory").setLevel(logging.INFO)
