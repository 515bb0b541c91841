"""Reading the wordings, and making examples of them: slots filled, words misspelt, small talk added."""

import random
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from backstory.recall.parse.periods import Period
from backstory.recall.parse.tokens import Role
from backstory.text.tokenize import fold

FOLDER = Path(__file__).parent

_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_MARK = re.compile(r"(\{\w+\}|[\[\]<>])")
_SLOT = re.compile(r"(\{\w+\})")
_ROLES: dict[str, Role] = {"person": "person", "project": "project", "label": "label", "subject": "subject"}

# How often each thing is done to an example.
_OPENING = 0.12
_CLOSING = 0.1
_MISSPELLING = 0.1
_LOWER_CASE = 0.2
_NO_FULL_STOP = 0.25
_LONGER_SUBJECT = 0.3
_ARTICLE = 0.25
_STRANGER = 0.1  # a person or project that the workspace does not know
_NAMESAKE = 0.15  # an ordinary word that is also someone's login, or a project's name


class Wording(NamedTuple):
    """One line of a file of questions."""

    kind: str
    template: str


class Piece(NamedTuple):
    """A stretch of an example, with the role of its words."""

    text: str
    role: Role
    is_slot: bool = False


@dataclass
class ExampleNames:
    """The names that an example's workspace knows."""

    known_people: set[str] = field(default_factory=set)
    known_projects: set[str] = field(default_factory=set)
    known_labels: set[str] = field(default_factory=set)

    def people(self, first_words: Sequence[str]) -> Collection[str]:
        return [name for name in self.known_people if name.partition(" ")[0] in first_words]

    def projects(self, within: str | None = None) -> Collection[str]:
        return self.known_projects

    def is_path(self, word: str) -> bool:
        return word in _fillers()["folder"]

    def labels(self, names: Sequence[str]) -> Collection[str]:
        return self.known_labels.intersection(names)

    def folder_of_package(self, name: str) -> str | None:
        return None

    def sprint(self, back: int, now: datetime) -> Period | None:
        return None

    def release(self, tag: str) -> datetime | None:
        return None


@dataclass(frozen=True)
class Example:
    """A question, with what the models should say of it."""

    kind: str
    pieces: list[Piece]
    names: ExampleNames

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def roles(self) -> list[Role]:
        """Return the role of each character of the text."""
        return [piece.role for piece in self.pieces for _ in piece.text]


def wordings() -> list[Wording]:
    """Return every wording of every kind."""
    files = sorted((FOLDER / "questions").glob("*.txt"))
    return [Wording(path.stem, line) for path in files for line in _lines(path)]


@cache
def parts(name: str) -> list[str]:
    """Return the lines of a file in `parts`."""
    return _lines(FOLDER / "parts" / f"{name}.txt")


def unfilled(wording: Wording) -> Iterator[Piece]:
    """Yield a wording's own words, with every choice and no slot."""
    template = wording.template if wording.kind == "statement" else re.sub(r"[(|)]", " ", wording.template)
    return (piece for piece in _pieces(wording.kind, template) if not piece.is_slot)


def example(wording: Wording, chance: random.Random, *, with_noise: bool = True) -> Example:
    """Make one example of a wording."""
    template = wording.template
    if wording.kind != "statement":
        template = " ".join(_CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), template).split())
    names = ExampleNames()
    filled: dict[str, Piece] = {}
    pieces = []
    for piece in _pieces(wording.kind, template):
        if piece.is_slot and piece.text not in filled:
            filled[piece.text] = _filled(piece, chance, names, {each.text for each in filled.values()}, with_noise)
        pieces.append(filled[piece.text] if piece.is_slot else piece)
    if wording.kind == "statement":
        pieces = [piece._replace(role="subject") for piece in pieces]
    if with_noise:
        pieces = _with_noise(wording.kind, pieces, chance, names)
    return Example(wording.kind, pieces, names)


def _lines(path: Path) -> list[str]:
    return [
        line for line in path.read_text(encoding="utf-8").splitlines() if line.strip() and not line.startswith("## ")
    ]


@cache
def _fillers() -> dict[str, list[str]]:
    slots = tomllib.loads((FOLDER / "parts/slots.toml").read_text(encoding="utf-8"))
    return slots | {"subject": parts("subjects"), "commit": slots["hash"] * 2 + slots["ref"]}


def _pieces(kind: str, template: str) -> Iterator[Piece]:
    """Split a wording at its marks. A statement has none but its slots, since titles are full of brackets."""
    roles: list[Role] = ["subject" if kind == "statement" else "request"]
    for part in (_SLOT if kind == "statement" else _MARK).split(template):
        if kind != "statement" and part in ("[", "<"):
            roles.append("talk" if part == "[" else "subject")
        elif kind != "statement" and part in ("]", ">") and len(roles) > 1:
            roles.pop()
        elif part:
            yield Piece(part, roles[-1], is_slot=bool(_SLOT.fullmatch(part)) and part.strip("{}2") in _fillers())


def _filled(slot: Piece, chance: random.Random, names: ExampleNames, taken: set[str], with_noise: bool) -> Piece:
    name = slot.text.strip("{}2")
    text = chance.choice([each for each in _fillers()[name] if each not in taken])
    is_known = not with_noise or chance.random() > _STRANGER
    if name == "person" and is_known:
        names.known_people.add(fold(text).removeprefix("@"))
    if name == "project" and is_known:
        names.known_projects.add(fold(text))
    if name == "subject" and chance.random() < _LONGER_SUBJECT:
        text = f"{text} {chance.choice(_fillers()['head'])}"
    if name == "subject" and not text.startswith("the ") and chance.random() < _ARTICLE:
        text = f"the {text}"
    role = _ROLES.get(name, slot.role)
    if name == "folder" and "/" not in text:
        role = "path"
    return Piece(text, "subject" if slot.role == "subject" else role, is_slot=True)


def _with_noise(kind: str, pieces: list[Piece], chance: random.Random, names: ExampleNames) -> list[Piece]:
    if chance.random() < _MISSPELLING:
        index = chance.randrange(len(pieces))
        if not pieces[index].is_slot:
            pieces[index] = pieces[index]._replace(text=_misspelt(pieces[index].text, chance))
    if chance.random() < _NO_FULL_STOP and not pieces[-1].is_slot:
        pieces[-1] = pieces[-1]._replace(text=pieces[-1].text.rstrip("?."))
    if chance.random() < _NAMESAKE:
        words = [
            word for piece in pieces if piece.role in ("request", "talk", "subject") for word in piece.text.split()
        ]
        chance.choice([names.known_people, names.known_projects]).add(fold(chance.choice(words or ["a"])))
    if kind != "statement" and chance.random() < _OPENING:
        pieces = [Piece(f"{chance.choice(parts('openings'))} ", "talk"), *pieces]
    if kind != "statement" and chance.random() < _CLOSING:
        pieces = [*pieces, Piece(f" {chance.choice(parts('closings'))}", "talk")]
    if chance.random() < _LOWER_CASE:
        keeps_case = re.compile(r"[A-Z]+-\d|[a-z][A-Z]|_")
        pieces = [
            each if each.is_slot and keeps_case.search(each.text) else each._replace(text=each.text.lower())
            for each in pieces
        ]
    return pieces


def _misspelt(text: str, chance: random.Random) -> str:
    """Drop, double or swap a letter in one of the longer words."""
    words = list(re.finditer(r"[a-z]{4,}", text))
    if not words:
        return text
    word = chance.choice(words)
    at = chance.randrange(word.start() + 1, word.end() - 1)
    slip = chance.choice([text[at + 1], text[at] * 2 + text[at + 1], text[at + 1] + text[at]])
    return text[:at] + slip + text[at + 2 :]
