"""Real histories, multiplied into a large one."""

import gzip
import json
import random
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path
from typing import Any

Event = dict[str, Any]


def read(paths: Sequence[Path]) -> list[Event]:
    """Read the events of JSONL files, which may be gzipped."""
    events: list[Event] = []
    for path in paths:
        with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
            events += map(json.loads, lines)
    return events


def varying(titles: Sequence[str], rng: random.Random) -> Callable[[str], str]:
    """Return a function that replaces a fifth of a text's words by words of these titles."""
    words = [word for title in titles for word in title.split()]
    return lambda text: " ".join(rng.choice(words) if rng.random() < 0.2 else word for word in text.split(" ") if word)


def multiplied(events: Sequence[Event], size: int) -> Iterator[Event]:
    """Each later round is another project in another week, with a fifth of its words replaced."""
    varied = varying([event.get("title", "") for event in events], random.Random(0))

    def copy(event: Event, round_: int) -> Event:
        """Return an event as it would be in another project, some weeks later."""

        def later(time: str) -> str:
            return (datetime.fromisoformat(time) + timedelta(weeks=round_)).isoformat()

        return event | {
            "id": f"{event['id']}~{round_}",
            "parent": event.get("parent") and f"{event['parent']}~{round_}",
            "project": f"{event.get('project')}-{round_}",
            "url": None,
            "occurred_at": later(event["occurred_at"]),
            "states": [state | {"at": later(state["at"])} for state in event.get("states", ())],
            "title": varied(event.get("title") or ""),
            "body": varied(event.get("body") or ""),
        }

    return islice((copy(event, round_) if round_ else event for round_ in count() for event in events), size)


def questions(events: Sequence[Event], number: int) -> list[str]:
    """Titles with a word left out."""
    rng = random.Random(1)
    titles = [words for event in events if len(words := event.get("title", "").split()) > 4]
    return [" ".join(rng.sample(words, len(words) - 1)) for words in rng.sample(titles, number)]
