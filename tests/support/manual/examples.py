"""Finding the examples on the manual's pages."""

import re
import shlex
from dataclasses import dataclass

import yaml
from markdown_it import MarkdownIt

from tests.support.manual.pages import DOCS

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
_HASH = re.compile(r"\b[0-9a-f]{8,40}\b")
_ENDS_OF_A_COMMAND = {"|", ";", ";;", "&&", "||", ">", "<", "<<"}


@dataclass(frozen=True)
class Block:
    """A fenced block."""

    page: str
    section: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def commands(self):
        """The shell's part of it: all of a script, what follows `$` in a session, or a workflow's `run` steps."""
        match self.language:
            case "sh":
                return self.text
            case "console":
                return "\n".join(re.findall(r"^\$ (.*)", self.text, re.MULTILINE))
            case "yaml":
                return "\n".join(step["run"] for step in yaml.safe_load(self.text) if "run" in step)
        return ""

    @property
    def output(self):
        """What a session shows as printed."""
        return re.sub(r"(?m)^\$ .*\n", "", self.text) if self.language == "console" else ""


def blocks(page):
    found = []
    section = ""
    tokens = MarkdownIt().parse(page.read_text())
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "heading_open":
            section = following.content
        elif token.type == "fence":
            found.append(Block(page.name, section, token.map[0] + 1, token.info, token.content))
    return found


def blocks_in(language):
    return [block for page in PAGES for block in blocks(page) if block.language == language]


def code_spans(page):
    """Return what stands between backticks in a page's sentences and tables."""
    tokens = MarkdownIt().enable("table").parse(page.read_text())
    return [child.content for token in tokens for child in token.children or () if child.type == "code_inline"]


def calls_of(program, script):
    """Return the arguments of each call of a program in a shell script, also within `"$(…)"`."""
    calls = []
    for line in script.replace("\\\n", " ").splitlines():
        if not re.search(rf"\b{program}\b", line):
            continue
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        lexer.commenters = ""  # it would cut acme/api#12
        arguments = None
        for word in lexer:
            if word == "#":
                break
            if word.startswith("$("):
                calls += calls_of(program, word[2:-1])
            if word in _ENDS_OF_A_COMMAND:
                arguments = None
            elif arguments is not None:
                arguments.append(word)
            elif word == program:
                calls.append(arguments := [])
    return calls


def fits(printed, shown):
    """Say whether output is as shown, but for what `…` leaves out, and for hashes, which depend on the time."""
    pieces = _HASH.sub("HASH", shown).split("…")
    return re.fullmatch(".*".join(map(re.escape, pieces)), _HASH.sub("HASH", printed), re.DOTALL)
