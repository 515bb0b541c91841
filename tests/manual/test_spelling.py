"""Every command, route and CDK option that a page names is one that the product takes, also where none can be run."""

import re
from uuid import uuid4

import click
import pytest

from backstory.cli.main import main
from infra.options import Options
from tests.support.manual.examples import PAGES, blocks, calls_of, code_spans

WRITTEN_FROM_THE_CODE = ("commands.md", "routes.md")
PAGES_BY_HAND = [page for page in PAGES if page.name not in WRITTEN_FROM_THE_CODE]
CHECKED_LANGUAGES = {"sh", "console", "yaml", "json", "python", "text"}  # `text` is output, or a drawing
each_page = pytest.mark.parametrize("page", PAGES_BY_HAND, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def folder_with_the_files_that_examples_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("app.pem", "EXPORT.zip", "team.jsonl.gz"):
        (tmp_path / name).touch()
    (tmp_path / "docs").mkdir()


def parse(arguments):
    """Have the command line read its arguments, and run nothing. Raises `click.UsageError` for a mistake."""
    command = main
    context = None
    arguments = [str(uuid4()) if word == "ID" else word for word in arguments]
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        context = click.Context(command, parent=context)
        _, command, arguments = command.resolve_command(context, arguments)
    if isinstance(command, click.Group) and not arguments:
        return
    values, left_over, _ = command.make_parser(context := click.Context(command, parent=context)).parse_args(arguments)
    if left_over:
        raise click.UsageError(f"Too many arguments: {left_over}")
    for parameter in command.params:  # not by `make_context`, whose callbacks would prompt and read standard input
        value = values.get(parameter.name)
        if isinstance(value, str | list | tuple) and not _is_placeholder(value):
            parameter.type_cast_value(context, value)
        elif parameter.required and not _is_placeholder(value):
            raise click.MissingParameter(param=parameter)


def _is_placeholder(value):
    return isinstance(value, str) and value.isupper()


def mistakes(script, tolerated=()):
    found = []
    for arguments in calls_of("backstory", script):
        try:
            parse(arguments)
        except tolerated:
            pass
        except click.UsageError as error:
            found.append(f"backstory {' '.join(arguments)}: {error.format_message()}")
    return found


@each_page
def test_every_block_says_what_it_is_so_that_a_test_takes_it(page):
    assert [str(block) for block in blocks(page) if block.language not in CHECKED_LANGUAGES] == []


@each_page
def test_the_commands_of_a_block_are_understood(page):
    scripts = [re.sub(r"(?m)^claude .*", "", block.commands) for block in blocks(page)]  # there it is a server's name

    assert mistakes("\n".join(scripts)) == []


@each_page
def test_the_commands_in_a_sentence_are_understood(page):
    """A sentence may leave out a command's arguments, and put what is optional in brackets."""
    spans = [re.sub(r"[][]", "", span) for span in code_spans(page) if span.startswith("backstory ")]

    assert mistakes("\n".join(spans), tolerated=(click.MissingParameter, click.BadOptionUsage)) == []


@pytest.mark.parametrize(
    "line",
    [
        "backstory forgte item x",
        "backstory key make ci",
        "backstory key create",
        "backstory key create ci --role boss",
        "backstory status now",
        "GITHUB_TOKEN=… backstory connect github acme/api#1 --ap-url x  # a comment",
        'eval "$(uv run backstory key first --stak Backstory)"',
        "git diff | backstory check - --bass main",
    ],
)
def test_a_mistake_is_found(line):
    assert len(mistakes(line)) == 1


@each_page
def test_the_options_of_a_deployment_exist(page):
    script = "\n".join([*(block.commands for block in blocks(page)), *code_spans(page)])
    for line in script.splitlines():
        options = dict(re.findall(r"-c (?!stage=|name=value)(\w+)=(\S+)", line))
        assert options.keys() <= Options.model_fields.keys()
        Options.model_validate(options)


def test_the_routes_in_a_sentence_exist(team):
    def shape(path):
        return re.sub(r"\{\w+\}|<\w+>|\b[A-Z]+\b", "*", path)

    paths = team.get("/openapi.json")["paths"]
    routes = {(method.upper(), shape(path)) for path, methods in paths.items() for method in methods}
    text = "\n".join(page.read_text() for page in PAGES_BY_HAND if page.name != "contributing.md")  # which adds one
    named = {(method, shape(path)) for method, path in re.findall(r"\b([A-Z]{3,6}) (/v1/[\w/<>{}-]+)", text)}

    assert ("POST", "/v1/search") in named
    assert named - routes == set()
