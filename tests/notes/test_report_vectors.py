"""Comparing reports in memory, as an import does."""

import pytest

from backstory.index import vectors
from backstory.index.candidates import QueryVector
from backstory.notes import report_vectors, similarity
from backstory.store.selection import Selection
from backstory.workspaces import keys
from tests.support.team import event

REPORTS = {
    "Uploads stall at 99%": "Large uploads hang just before they finish.",
    "Uploads stall near the end": "A large upload hangs just before it finishes.",
    "Large uploads stall": "",
    "The login page is blank in Safari": "Nothing is drawn after signing out.",
    "Blank login page on Safari": "After signing out, nothing is drawn.",
    "Invoices round tax wrongly": "Totals are a cent too high.",
    "Search ignores accents": "A search for cafe does not find the word with an accent.",
}


@pytest.fixture
def tx(team):
    issues = [event(f"i{n}", title, kind="issue", body=body) for n, (title, body) in enumerate(REPORTS.items())]
    team.send(*issues, event("c", "Uploads stall at 99%", kind="commit"))
    return team.services.db.statements(keys.authenticate(team.services.db, team.key).workspace_id)


def test_memory_and_the_database_find_the_same_duplicates(team, tx):
    space = vectors.serving_space(tx)
    queries = team.services.embedder.embed([f"{title}\n{body}" for title, body in REPORTS.items()])

    in_memory = report_vectors.load_if_cheaper(tx, space, reports=len(REPORTS), searches=len(queries)).like(queries)

    searched = [similarity.reports_like(tx, Selection(None), len(REPORTS), QueryVector(space, q)) for q in queries]
    assert max(map(len, searched)) > 1
    assert in_memory == [pytest.approx(each, abs=0.002) for each in searched]


def test_one_new_report_among_thousands_is_left_to_the_database(tx):
    assert report_vectors.load_if_cheaper(tx, vectors.serving_space(tx), reports=5000, searches=1) is None
