"""What a run has stored, in a form that must not depend on order or faults."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from backstory.db import Transaction, compose
from backstory.index import keywords
from backstory.text.tokenize import terms
from benchmarks.faults.part import Part
from tests.support.memory import EMBEDDED, MEMORY

Memory = dict[str, Counter[str]]  # rows by subject. They are counted, so that one stored twice is a difference.

_TERMS_IN_A_QUERY = 50
_ROWS_SHOWN = 3
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+[+-][\d:]+")
_STATEMENTS = MEMORY | {
    "vectors": EMBEDDED,
    "diffs": "select * from diffs",
    "ancestry": "select * from ancestry",
    "branches": "select project_id, name, commit, is_default from branches",
    "handles": "select * from handles",
    "paths": "select t.observation_id, v.digest, path from touches t join versions v on v.id = version_id",
    "mentions": "select to_jsonb(m) - 'version_id' from mentions m join observations o using (version_id)",
    "import marks": "select * from import_marks",
    "counts by access": "select access, sum(items) from item_counts group by access having sum(items) <> 0",
    "holes": "select what, reason, project_id, kinds from holes",
    "feeds": "select target, complete_since, problem from feeds",
    "Slack channels": "select id, name, is_private, has_app, history from slack_channels",
    "Slack members": "select * from slack_members",
}
_HOLDINGS = """
    with own as (select * from observations o where {items})
    select
        (select count(*) from own) as items,
        (select count(*) from own where access <> array[]::text[]) as restricted,
        (select count(*) from own where kind = 'release') as releases,
        (select count(*) from own join versions v on v.observation_id = own.id and v.id <> version_id) as edits,
        (select coalesce(sum(lines_added + lines_removed), 0) from own join diffs on observation_id = id) as diff_lines,
        (select count(*) from holes join feeds f on f.id = feed_id where f.source_id in (select via from own)) as holes
"""


@dataclass(frozen=True)
class Holdings:
    """How much of each thing one part has stored."""

    items: int
    restricted: int
    releases: int
    edits: int
    diff_lines: int
    holes: int


def holdings(tx: Transaction, part: Part) -> Holdings:
    """Count what a part has stored."""
    (found,) = tx.rows(Holdings, compose(_HOLDINGS, items=part.items))
    return found


def read(tx: Transaction) -> Memory:
    """Return all that two runs must agree on. Releases and access labels are part of the observations."""
    began = tx.value("select min(started_at) from tasks")
    found = {}
    for name, statement in _STATEMENTS.items():
        rows = tx.column(compose("select each::text from ({rows}) each", rows=statement))
        found[name] = Counter(_without_times_of_reading(row, began) for row in rows)
    return found | {"keyword matches": Counter(_keyword_matches(tx))}


def differences(calm: Memory, stormy: Memory) -> Iterator[str]:
    """Describe each way in which two memories differ, with a few of the rows."""
    for name, rows in calm.items():
        if not rows:
            yield f"There are no {name} to compare."
        for run, extra in (("calm", rows - stormy[name]), ("stormy", stormy[name] - rows)):
            if extra:
                shown = "".join(f"\n    {row}" for row in sorted(extra)[:_ROWS_SHOWN])
                yield f"Only the {run} run has {extra.total():,} of the {name}, such as:{shown}"


def _without_times_of_reading(row: str, began: datetime) -> str:
    """Put a word in place of the times within the run. What a tool leaves undated is dated by when it was read."""
    marked = _TIME.sub(lambda found: "READ" if datetime.fromisoformat(found[0]) >= began else found[0], row)
    return re.sub(r"READ(\W+READ)+", "READ", marked)  # a step that is taken again sees a text once more


def _keyword_matches(tx: Transaction) -> Iterator[str]:
    """Look up every word of every text, and yield each match with its score. A lost or doubled posting changes that."""
    texts = tx.column("select concat_ws(' ', title, body, array_to_string(files, ' ')) from versions")
    words = sorted({word for text in texts for word in terms(text, indexing=True)})
    names = tx.value("select jsonb_object_agg(id, concat(observation_id, ' ', digest)) from versions")
    for start in range(0, len(words), _TERMS_IN_A_QUERY):
        matches = keywords.match(tx, words[start : start + _TERMS_IN_A_QUERY])()
        for version_id, score in zip(matches.versions, matches.scores, strict=True):
            yield f"from {words[start]!r}: {names.get(str(version_id), 'a version that is gone')} scores {score:.4f}"
