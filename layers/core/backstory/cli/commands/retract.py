"""`backstory retract`: mark an item as wrong."""

import click

from backstory.cli.asker import own_address
from backstory.cli.client import call
from backstory.cli.output import json_option, show
from backstory.cli.registry import HelpSection, ListedCommand


@click.command()
@click.argument("ref")
@click.option("--reason", help="Why it is wrong.")
@json_option
def retract(ref: str, reason: str | None, as_json: bool) -> None:
    """Say that an item is wrong."""
    reply = call("POST", "/v1/retractions", {"ref": ref, "reason": reason, "by": own_address()})
    show(reply, as_json, "Retracted.")


COMMAND = ListedCommand(retract, HelpSection.EDIT, position=40)
