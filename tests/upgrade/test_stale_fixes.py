"""Fixes that the first release read into a mere mention are withdrawn."""

from backstory.db.migrate import migrate
from backstory.jobs.registry import JOBS
from tests.support.shop import ADA, BO, thread

AS_THE_FIRST_RELEASE_READ = "update links set type = 'fixes' where handle = '#1'"
QUEUE = """
    insert into pending_work (workspace_id, kind, subject)
    select distinct workspace_id, 'fix_links', source_id from links
"""


def test_the_upgrade_queues_each_item_that_claims_a_fix(released):
    claiming = released.execute("select distinct source_id from links where type like 'fix%' and handle is not null")
    expected = set(claiming.fetchall())

    migrate(released)

    assert expected
    assert set(released.execute("select subject from pending_work where kind = 'fix_links'").fetchall()) == expected


def test_a_false_fix_becomes_a_mention_and_a_true_one_stays(team):
    change = thread(3, "pull_request", "Pad totals", BO, 3, ("merged", 4, "ada"), body="Fixes #2. Does not fix #1.")
    team.send(thread(1, "issue", "Slow checkout", ADA, 1), thread(2, "issue", "Ragged totals", ADA, 1), change)
    team.rows(AS_THE_FIRST_RELEASE_READ)
    team.rows(QUEUE)

    JOBS["links"].run(team.services)

    assert team.rows("select handle, type from links order by handle") == [("#1", "references"), ("#2", "fixes")]
    assert team.rows("select from pending_work where kind = 'fix_links'") == []
