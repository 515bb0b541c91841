"""`backstory ask`: answer a question."""

import json
import sys
from typing import Any

import click

from backstory.cli import last_question
from backstory.cli.asker import own_address
from backstory.cli.background import print_unfinished_imports
from backstory.cli.client import connected
from backstory.cli.conversation import Conversation
from backstory.cli.output import json_option
from backstory.cli.prompts import text_or_stdin
from backstory.cli.registry import HelpSection, ListedCommand

_FILTERS = ("since", "until", "as_of", "actors", "projects", "kinds", "sources")


def _parse_plan(context: click.Context, option: click.Parameter, given: str | None) -> dict[str, Any] | None:
    """Read the value of `--plan` as a JSON object. The API checks the rest."""
    if given is None:
        return None
    try:
        plan = json.loads(text_or_stdin((given,)))
    except (ValueError, RecursionError):
        plan = None
    if not (isinstance(plan, dict) and plan):
        raise click.BadParameter("it must be a JSON object, such as --show-plan prints.")
    return plan


@click.command()
@click.argument("question", nargs=-1)
@click.option("-c", "--continue", "follows_up", is_flag=True, help="Follow up the last question: “and in May?”.")
@click.option("--plan", metavar="JSON", callback=_parse_plan, help="Run a plan. With `-`, read it from standard input.")
@click.option("--show-plan", is_flag=True, help="Print the plan that ran.")
@click.option("--limit", type=int, help="How many results.  [default: 10]")
@click.option("--cursor", help="Go on from an earlier page.")
@click.option("--since", help="A date or time.")
@click.option("--until", help="A date or time, exclusive.")
@click.option("--as-of", help="See the text and state of this time.")
@click.option("--actor", "actors", multiple=True, help="An author's name, login or e-mail address.")
@click.option("--project", "projects", multiple=True, help="Search only this project, such as acme/api.")
@click.option("--kind", "kinds", multiple=True, help="commit, pull_request, issue, error…")
@click.option("--source", "sources", multiple=True, help="git, docs, note, api or a provider.")
@click.option(
    "--mode",
    type=click.Choice(["fast", "balanced", "thorough", "investigate"]),
    help="How much work goes into the ranking.  [default: the workspace's, at first balanced]",
)
@click.option("--strategy", help="auto, keyword, semantic, hybrid, temporal, emotional or fused.")
@click.option("--explain", is_flag=True, help="Show what each channel made of each result.")
@json_option
def ask(
    question: tuple[str, ...],
    follows_up: bool,
    plan: dict[str, Any] | None,
    show_plan: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Answer a question, with sources.

    With `-`, read it from standard input. With none, prompt for questions that can follow each other up.
    """
    if plan and (question or follows_up):
        raise click.UsageError("A plan is complete in itself. Give no question and no --continue with it.")
    filters = {name: flags[name] for name in _FILTERS if flags[name]}
    previous = None
    if follows_up:
        last = last_question.read()
        filters = last.filters | filters
        previous = last.plan
    if flags["cursor"] and not (question or plan):
        plan = previous
    if not (question or plan) and (flags["cursor"] or not sys.stdin.isatty()):
        raise click.UsageError("Give a question, or --plan.")

    text = text_or_stdin(question)
    with connected() as client:
        print_unfinished_imports()
        conversation = Conversation(client, _options(flags), filters, previous, as_json, show_plan)
        if plan:
            conversation.run_plan(plan)
        elif question:
            conversation.ask(text)
        else:
            conversation.prompt()


def _options(flags: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a request apart from its question and its filters."""
    fields = flags | {"asker": own_address()}
    return {name: value for name, value in fields.items() if name not in _FILTERS and value is not None}


COMMAND = ListedCommand(ask, HelpSection.ASK, position=10)
