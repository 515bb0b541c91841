"""`backstory revise`: correct an item's text."""

import click

from backstory.cli.asker import own_address
from backstory.cli.client import call
from backstory.cli.output import json_option, show
from backstory.cli.prompts import text_or_stdin
from backstory.cli.registry import HelpSection, ListedCommand


@click.command()
@click.argument("ref")
@click.argument("text", nargs=-1, required=True)
@click.option("--title", help="A new title.")
@json_option
def revise(ref: str, text: tuple[str, ...], title: str | None, as_json: bool) -> None:
    """Correct an item's text. The old wording stays readable, and leads to the new."""
    item = call("POST", "/v1/revisions", {"ref": ref, "text": text_or_stdin(text), "title": title, "by": own_address()})
    show(item, as_json, f"{item['label']} now has {len(item['versions'])} versions.")


COMMAND = ListedCommand(revise, HelpSection.EDIT, position=30)
