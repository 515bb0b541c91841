"""`backstory check`: what the history says about a change, before it is merged."""

import os
import re
import stat
import sys
from http import HTTPStatus
from pathlib import Path
from typing import Any

import click

from backstory.cli.asker import own_address
from backstory.cli.client import Refused, call
from backstory.cli.git import GitFailed
from backstory.cli.output import json_option, print_json, say, show, waiting, wrapped
from backstory.cli.pending_change import Checkout, PendingChange
from backstory.cli.registry import HelpSection, ListedCommand
from backstory.domain import limits
from backstory.domain.errors import InvalidInput, TooLarge

_KINDS = ("reverted_before", "undoes_fix", "decision", "usually_changed_with")
_EXIT_CODE_FOR_FINDINGS = 3
_INDENT = 2
_FINDING_ID = re.compile("[0-9a-f]{10}")


@click.command()
@click.argument("commits", metavar="[RANGE|-]", required=False)
@click.option("--base", metavar="REF", help="Check all that differs from where the branch left REF.")
@click.option("--project", help="The repository.  [default: the checkout's]")
@click.option(
    "--fail-on",
    type=click.Choice(["any", *_KINDS]),
    multiple=True,
    help=f"Exit with {_EXIT_CODE_FOR_FINDINGS} if there is a finding of this kind.",
)
@click.option("--dismiss", metavar="ID", help="Never show this finding again, to anyone.")
@click.option("--undismiss", metavar="ID", help="Show a dismissed finding again.")
@json_option
def check(
    commits: str | None,
    base: str | None,
    project: str | None,
    fail_on: tuple[str, ...],
    dismiss: str | None,
    undismiss: str | None,
    as_json: bool,
) -> None:
    """Check a change against the history: reverts, fixes, decisions and missing files.

    It checks a RANGE such as main..HEAD, or a patch on standard input, or else what is not committed. Where all is
    committed, it checks what the branch adds to the default branch.
    """
    if sum(map(bool, (commits, base, dismiss, undismiss))) > 1:
        raise click.UsageError("Give only one of RANGE, --base, --dismiss and --undismiss.")
    if not all(_FINDING_ID.fullmatch(id_) for id_ in (dismiss, undismiss) if id_):
        raise click.UsageError("A finding's ID is the ten characters in brackets after it.")
    if dismiss:
        reply = call("POST", "/v1/check/dismissals", {"finding": dismiss})
        show(
            reply,
            as_json,
            f"A finding with that id is not shown again. To take that back: backstory check --undismiss {dismiss}",
        )
        return
    if undismiss:
        show(call("DELETE", "/v1/check/dismissals", finding=undismiss), as_json, "It will be shown again.")
        return

    checkout = _checkout_here()
    change = _change(checkout, commits, base)
    report = _report(change, project, checkout)
    if as_json:
        print_json(report)
    else:
        _print_report(report, change)
    if any("any" in fail_on or finding["kind"] in fail_on for finding in report["findings"]):
        sys.exit(_EXIT_CODE_FOR_FINDINGS)


def _checkout_here() -> Checkout | None:
    try:
        return Checkout(Path.cwd())
    except GitFailed:
        return None


def _change(checkout: Checkout | None, commits: str | None, base: str | None) -> PendingChange:
    """Return the change that was asked for. With a range or a base, standard input is left to a hook."""
    if commits == "-" or (not commits and not base and _has_piped_input()):
        patch = _piped_patch()
        # Agents and CI give every command an empty pipe, which does not mean an empty patch.
        if patch.strip() or commits or checkout is None:
            return PendingChange("the patch", patch)
    if checkout is None:
        raise InvalidInput("This folder is in no git repository. Run it in one, or pipe a patch to it.")
    if commits:
        return checkout.of_range(commits)
    return checkout.since(base) if base else checkout.current()


def _has_piped_input() -> bool:
    return sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)


def _piped_patch() -> str:
    with waiting("Waiting for a patch on standard input…"):
        content = sys.stdin.buffer.read(limits.PATCH_CHARACTERS + 1)
    if len(content) > limits.PATCH_CHARACTERS:
        raise TooLarge(f"The patch is over {limits.PATCH_CHARACTERS:,} bytes. Check it in parts, or give a RANGE.")
    if not content.strip():
        return ""

    from backstory.inputs.decoding import decoded_lines

    return "\n".join(decoded_lines(content, "The patch"))


def _report(change: PendingChange, project: str | None, checkout: Checkout | None) -> Any:
    """Check the change. If the checkout's name is unknown, as a fork's is, the server goes by the files."""
    request: dict[str, object] = {"patch": change.patch, "commits": change.commits, "author": own_address()}
    guess = checkout.git.project_name() if checkout else None
    request["co_authors"] = checkout.authors(change.commits) if checkout else []
    try:
        return call("POST", "/v1/check", request | {"project": project or guess})
    except Refused as refusal:
        if project or not guess or refusal.status != HTTPStatus.NOT_FOUND:
            raise
    return call("POST", "/v1/check", request)


def _print_report(report: dict[str, Any], change: PendingChange) -> None:
    for finding in report["findings"]:
        _print_finding(finding)
    say(wrapped(report["summary"]), bold=True)
    if change.patch and change.what != "the patch":
        say(wrapped(f"That was {change.what}."), dim=True)
    for note in report["notes"]:
        say(wrapped(note), fg="yellow")
    if report["findings"]:
        say("To silence a finding for good: backstory check --dismiss ID", dim=True)
    if report["reviewers"]:
        say("\nCould review it:")
    for reviewer in report["reviewers"]:
        say(wrapped(f"{reviewer['name']} {reviewer['text']}.", _INDENT))


def _print_finding(finding: dict[str, Any]) -> None:
    """Print a finding under its place, written so that an editor can open it."""
    place = f"{finding['path']}:{finding['line']}" if finding["line"] else finding["path"]
    say(f"{place}  {finding['kind'].replace('_', ' ')}  [{finding['id']}]", fg="yellow", bold=True)
    say(wrapped(finding["text"], _INDENT))
    for item in finding["items"]:
        say(f"    {item['occurred_at'].partition('T')[0]}  {item['label']}  {item['title']}", url=item["url"], dim=True)
    say()


COMMAND = ListedCommand(check, HelpSection.ASK, position=35)
