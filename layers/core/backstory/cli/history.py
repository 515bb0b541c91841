"""Commands for the past of one thing: its story, the reasons behind code, and its states."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from backstory.cli.client import call
from backstory.cli.git import Git
from backstory.cli.output import json_option, minute, print_json, say, show, table, wrapped
from backstory.domain.errors import BackstoryError, InvalidInput
from backstory.domain.sighting import StateType


@click.command()
@click.argument("ref")
@json_option
def story(ref: str, as_json: bool) -> None:
    """Tell one thing's timeline across tools. REF is like acme/api#12, ENG-42, a hash, a tag or a link."""
    reply = call("GET", "/v1/story", ref=ref)
    if as_json:
        return print_json(reply)
    say(wrapped(reply["summary"]) + "\n", bold=True)
    told = set()
    for moment in reply["timeline"]:
        item, deed = moment["item"], moment["deed"]
        is_remark = item["kind"] in ("comment", "review")
        subject = "" if is_remark else item["label"]
        say(f"{minute(moment['at'])}  {item['source']:<7} {deed} {subject}".rstrip(), url=item["url"])
        words = moment["reason"] if item["id"] in told else item["snippet" if is_remark else "title"]
        if words and words != subject:
            say(wrapped(words, 26), dim=True)
        told.add(item["id"])
    if reply["mentions"]:
        say("\n" + wrapped(f"Also linked: {', '.join(each['label'] for each in reply['mentions'])}"))
    return None


@click.command()
@click.argument("place", metavar="PATH[:LINE]")
@click.option("--project", help="The repository, where several have this path.")
@click.option("--limit", type=int, help="How many changes.  [default: 5]")
@json_option
def why(place: str, project: str | None, limit: int | None, as_json: bool) -> None:
    """Give the pull requests, discussion and issues behind a file, folder or line."""
    reply = call("POST", "/v1/why", _located(place) | {"limit": limit} | ({"project": project} if project else {}))
    if as_json:
        return print_json(reply)
    say(wrapped(reply["summary"]), bold=True)
    for each in reply["changes"]:
        change, pull = each["change"], each["pull_request"]
        say(f"\n{change['occurred_at'][:10]}  {change['label']}  {change['title']}{_by(change)}", url=change["url"])
        if (reason := pull or change)["snippet"] != reason["title"]:
            say(wrapped(f"“{reason['snippet']}”", 12), dim=True)
        if correction := each["correction"]:
            successor = f" by {correction['by']['label']}" if correction["by"] else ""
            say(f"{'since':>10}  {correction['how']}{successor}", fg="yellow")
        for word, item in [*[("in", pull)] * bool(pull), *(("because", cause) for cause in each["causes"])]:
            say(f"{word:>10}  {item['label']}  {item['title']}", url=item["url"])
        for remark in each["discussion"]:
            say(wrapped(f"“{remark['snippet']}”{_by(remark)}", 12), dim=True)
    return None


def _by(item: dict[str, Any]) -> str:
    return f" ({item['actor']['name']})" if item["actor"] else ""


def _located(place: str) -> dict[str, Any]:
    """In a checkout, a path is taken from the repository's root, and a line is blamed."""
    lines = re.search(r":(\d{1,9})(?:-(\d{1,9}))?$", place)
    path = Path(place[: lines.start()] if lines else place)
    try:
        git = Git(path if path.is_dir() else path.parent) if path.exists() else None
    except BackstoryError:
        git = None
    if git is None:
        return {"path": path.as_posix(), "line": lines and int(lines[1])}
    name = "" if path.is_dir() else path.name
    request: dict[str, Any] = {
        "path": git.run("rev-parse", "--show-prefix").rstrip("\n") + name,
        "project": git.project_name(),
    }
    if lines:
        blame = git.run("blame", "--porcelain", "-w", "-M", f"-L{lines[1]},{lines[2] or lines[1]}", "--", name)
        commits = [
            sha for sha in dict.fromkeys(re.findall(r"^([0-9a-f]{40,64}) \d", blame, re.MULTILINE)) if sha.strip("0")
        ]
        if not commits:
            raise InvalidInput("That line is not committed yet.")
        request["commits"] = commits[:100]
    return request


@click.group()
def state() -> None:
    """Read and set status, priority, progress, health and risk."""


@state.command("show")
@click.argument("ref")
@click.option("--at", help="Only what was true at this time.")
@click.option("--known-at", help="From only what had been learned by this time.")
@json_option
def show_states(ref: str, at: str | None, known_at: str | None, as_json: bool) -> None:
    """List a thing's states, with who changed them and why."""
    _print_states(call("GET", "/v1/states", ref=ref, at=at, known_at=known_at), as_json)


@state.command("set")
@click.argument("subject")
@click.argument("value")
@click.option("--type", type=click.Choice(get_args(StateType)), default="status", show_default=True)
@click.option("--kind", help="Creates SUBJECT as a feature, service, project or sprint if it is new.")
@click.option("--at", help="When it became true.  [default: now]")
@click.option("--by")
@click.option("--reason")
@json_option
def set_state(as_json: bool, **fields: str | None) -> None:
    """Set a state."""
    _print_states(call("POST", "/v1/states", fields), as_json)


def _print_states(reply: dict[str, Any], as_json: bool) -> None:
    columns = ("type", "value", "valid_from", "valid_to", "by", "reason")
    show(reply, as_json, table(reply["states"], *columns, empty="No state is recorded."))


COMMANDS = [story, why, state]
