"""Makes a labelled set of a git clone whose changelog names its pull requests.

A question is an entry of the changelog, without its numbers. Relevant are the commits of the pull requests that it
names: a squashed commit, or a merge commit and its branch. An entry that repeats a commit's own words is left out.
"""

import argparse
import gzip
import hashlib
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from backstory.text.commit_message import pull_request_number, split_message
from backstory.text.tokenize import terms
from benchmarks.corpus import Event
from benchmarks.labelled import Question

_MOST_COMMITS = 5  # of one entry; a longer branch is mostly steps that no question could find
_MOST_REPEATED = 0.75  # of an entry's terms, by one line of a message
_WORDS = range(4, 41)
_MOST_QUESTIONS = 300
_BODY_CHARACTERS = 6000

_BULLET = re.compile(r"^[-*] +(.+(?:\n +[^-*\s].*)*)", re.MULTILINE)
# A number in Markdown, as a link in reStructuredText, as a role of Sphinx, and bare.
_NUMBER = re.compile(r"\[#?(\d+)\]\(\S+?\)|`#(\d+) <\S+>`_+|:(?:gh|issue|pr):`(\d+)`|#(\d+)")
_MARKUP = re.compile(r"^\W*\[[A-Z]+\]|:[a-z:]+:(?=`)| <[^<>\s]+>|(?<=\])\(http\S+\)|[`~]|\([ ,]*\)")
_NEWS_FILE = re.compile(r"changelog/(\d+)\.")  # as towncrier names an entry: by its issue


@dataclass(frozen=True)
class Commit:
    """A commit, with the paths that it changed."""

    hash: str
    parents: list[str]
    author: str
    authored_at: str
    title: str
    body: str
    files: list[str]


def commits_of(clone: Path, since: str) -> dict[str, Commit]:
    """Read the commits of the default branch, by hash and oldest first."""
    layout = "--format=%x00%H%x01%P%x01%an%x01%aI%x01%B%x01"
    commits = {}
    for entry in _git(clone, "log", "--reverse", "--name-only", "--no-renames", f"--since={since}", layout).split("\0"):
        if entry:
            hash_, parents, author, authored_at, message, files = entry.split("\x01")
            commits[hash_] = Commit(hash_, parents.split(), author, authored_at, *split_message(message), files.split())
    return commits


def changes_by_number(clone: Path, commits: Mapping[str, Commit]) -> dict[str, list[str]]:
    """Return the commits of each pull request, by its number and by that of any issue whose news file it added."""
    changes: dict[str, list[str]] = {}
    for commit in commits.values():
        number = pull_request_number(commit.title)
        if number is None:
            continue
        hashes = [commit.hash]
        if len(commit.parents) > 1:
            hashes += _git(clone, "rev-list", "--no-merges", "{}..{}".format(*commit.parents)).split()
        paths = [path for hash_ in hashes if hash_ in commits for path in commits[hash_].files]
        for name in (number[1:], *_NEWS_FILE.findall(" ".join(paths))):
            changes.setdefault(name, hashes)
    return changes


def events_of(commits: Mapping[str, Commit], project: str, changelog: str) -> dict[str, Event]:
    """Return an event for each commit, but for those of bots, of the changelog alone, and merges of mere branches."""
    events = {}
    for commit in commits.values():
        is_plain_merge = len(commit.parents) > 1 and pull_request_number(commit.title) is None
        if is_plain_merge or "bot" in commit.author.lower() or commit.files == [changelog]:
            continue
        events[commit.hash] = {
            "id": f"{project}@{commit.hash[:12]}",
            "kind": "commit",
            "title": commit.title,
            "body": commit.body[:_BODY_CHARACTERS],
            "occurred_at": commit.authored_at,
            "actor": {"name": commit.author},
            "project": project,
            "files": commit.files,
        }
    return events


def questions_of(changelog: str, changes: Mapping[str, Sequence[str]], events: Mapping[str, Event]) -> list[Question]:
    """Return a question for each fair entry, up to a limit. A hash of their texts chooses among them."""
    relevant: dict[str, dict[str, Event]] = defaultdict(dict)
    for text, numbers in _entries(changelog):
        relevant[text] |= {each: events[each] for n in numbers for each in changes.get(n, ()) if each in events}
    questions = [
        {"id": hashlib.sha256(text.encode()).hexdigest()[:8], "text": text, "relevant": [e["id"] for e in by.values()]}
        for text, by in relevant.items()
        if 0 < len(by) <= _MOST_COMMITS and not any(_repeats(event, text) for event in by.values())
    ]
    return sorted(questions, key=lambda question: str(question["id"]))[:_MOST_QUESTIONS]


def _entries(changelog: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the plain text of each entry, with the numbers that it names."""
    for entry in _BULLET.findall(changelog):
        words = _MARKUP.sub("", _NUMBER.sub("", " ".join(entry.split()))).strip(":,. ").split()
        if len(words) in _WORDS:
            yield " ".join(words), ["".join(groups) for groups in _NUMBER.findall(entry)]


def _repeats(event: Event, text: str) -> bool:
    asked = set(terms(text))
    lines = [event["title"], *event["body"].splitlines()]
    return any(len(asked.intersection(terms(line))) >= _MOST_REPEATED * len(asked) for line in lines)


def _git(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *arguments], text=True, errors="replace")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("changelog", help="its path in the repository")
    parser.add_argument("folder", type=Path, help="to write the set into; its name is the project's")
    parser.add_argument("--since", default="2019-01-01")
    arguments = parser.parse_args()

    history = commits_of(arguments.clone, arguments.since)
    corpus = events_of(history, arguments.folder.name, arguments.changelog)
    entries = _git(arguments.clone, "show", f"HEAD:{arguments.changelog}")
    asked = questions_of(entries, changes_by_number(arguments.clone, history), corpus)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with gzip.open(arguments.folder / "corpus.jsonl.gz", "wt") as file:
        file.writelines(json.dumps(event) + "\n" for event in corpus.values())
    (arguments.folder / "queries.jsonl").write_text("".join(json.dumps(question) + "\n" for question in asked))
    print(f"{len(corpus)} commits and {len(asked)} questions")
