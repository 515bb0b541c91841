"""`backstory remember`: store a note."""

import click

from backstory.cli.asker import own_address
from backstory.cli.client import call
from backstory.cli.output import json_option, show, wrapped
from backstory.cli.prompts import text_or_stdin
from backstory.cli.registry import HelpSection, ListedCommand

_OUTCOMES = {
    "created": "Remembered as {}.",
    "version": "That was known already, and is now a new version of {}.",
    "reference": "Remembered as {}, a reference to the same note in another project.",
}


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--title", help="The note's title.")
@click.option("--project", help="The project that it belongs to.")
@click.option("--category", help="decision, fact, how-to…  [default: fact]")
@click.option("--url", help="Where it comes from.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--verified", is_flag=True, help="Say that someone has checked it, so that it ranks higher.")
@click.option("--supersedes", metavar="REF", help="The item that this note replaces.")
@click.option("--require", "access", multiple=True, metavar="ATTRIBUTE", help="What a reader needs to see it.")
@json_option
def remember(text: tuple[str, ...], as_json: bool, **fields: object) -> None:
    """Remember a decision or a fact. With `-`, read it from standard input."""
    reply = call("POST", "/v1/notes", {"text": text_or_stdin(text), "by": own_address(), **fields})
    lines = [_OUTCOMES[reply["outcome"]].format(reply["item"]["label"])]
    for link in reply["item"]["links"]:
        if link["type"] == "conflicts":
            rival = link["item"]
            lines.append(wrapped(f"It conflicts with {rival['label']}: “{rival['snippet']}”. See `backstory review`."))
    show(reply, as_json, *lines)


COMMAND = ListedCommand(remember, HelpSection.EDIT, position=20)
