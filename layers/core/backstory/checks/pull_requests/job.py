"""The job that checks the pull requests that wait. It runs apart from capture, so no failure here holds that up."""

import logging
import re
from datetime import timedelta
from functools import partial

from backstory.capture import pull_checks
from backstory.capture.pull_checks import JOB, Waiting
from backstory.checks.pull_requests.checking import HOSTS, check_and_write
from backstory.domain.errors import BackstoryError, Forbidden, NotFound, Unavailable, reason_for
from backstory.domain.ids import id_of_key
from backstory.services import Services
from backstory.sources.feed import Feed
from backstory.store import items
from backstory.store.selection import Selection
from backstory.text.redact import redact
from backstory.work.each_workspace import in_each_workspace
from backstory.workspaces import connections
from backstory.workspaces.connections import Source

logger = logging.getLogger(__name__)

_FIRST_WAIT = timedelta(minutes=1)
_MOST_TRIES = 10  # each wait is twice the last, which makes about eight hours in all
_TRIES_BEFORE_AN_OUTAGE_SHOWS = 3


def check_waiting(services: Services) -> None:
    """Check the pull requests that are due, in every workspace."""
    in_each_workspace(services, JOB, partial(_check_next, services), pull_checks.due_workspaces)


def _check_next(services: Services, workspace_id: int) -> bool:
    """Check the workspace's next pull request. If none is due, set the job for the next one and return False."""
    tx = services.db.statements(workspace_id)
    now = services.clock()
    due_at = pull_checks.next_due(tx)
    if due_at is None:
        return False
    if due_at > now:
        services.timers.set(JOB, due_at)
        return False
    services.timers.set(JOB, now + pull_checks.LEASE)  # in case this worker dies
    waiting = pull_checks.lease(tx, now)
    if waiting:
        _check(services, workspace_id, waiting)
    return waiting is not None


def _check(services: Services, workspace_id: int, waiting: Waiting) -> None:
    """Check a pull request as it stands now, whatever was heard of it, and note what came of that."""
    tx = services.db.statements(workspace_id)
    source = connections.get(tx, waiting.source_id)
    feed = Feed.load(services.vault, workspace_id, source.feed_id) if source.feed_id else None
    item = items.load(tx, Selection(None), [waiting.observation_id]).get(waiting.observation_id)
    if feed is None or source.check_mode == "off" or item is None or item.project is None:
        pull_checks.drop(tx, waiting)
        return
    number = re.split("[#!]", item.source_id)[-1]
    try:
        with feed.api(services.clock) as api:
            pull = HOSTS[source.provider].pull(api, item.project, number)
            # Another repository may have taken the name.
            is_wanted = pull.is_ready and id_of_key(pull.key) == item.id
            if is_wanted:
                check_and_write(services, api, feed, source, pull)
    except Exception as error:
        logger.warning("A pull request was not checked", exc_info=not isinstance(error, BackstoryError))
        _note_failure(services, workspace_id, waiting, _problem(source, item.source_id, error), error)
        return
    pull_checks.finish(tx, waiting, pull.head if is_wanted else "")


def _note_failure(services: Services, workspace_id: int, waiting: Waiting, problem: str, error: Exception) -> None:
    """Set when a failed check is tried again. An outage is shown only once it has lasted."""
    tx = services.db.statements(workspace_id)
    tries = waiting.failures + 1
    again_at = services.clock() + _FIRST_WAIT * 2**waiting.failures if tries < _MOST_TRIES else None
    if isinstance(error, Unavailable) and error.retry_after:
        again_at = services.clock() + error.retry_after
        pull_checks.put_off_source(tx, waiting.source_id, again_at)
    may_pass = isinstance(error, Unavailable) and tries < _TRIES_BEFORE_AN_OUTAGE_SHOWS
    pull_checks.fail(tx, waiting, None if may_pass else problem, again_at)


def _problem(source: Source, name: str, error: Exception) -> str:
    """Describe a failure for admins, with the fix."""
    sentences = [f"The check of {name} failed: {redact(reason_for(error))}"]
    if isinstance(error, Forbidden | NotFound):
        sentences.append(f"The token needs {HOSTS[source.provider].permission}.")
    flag = " --quote-other-projects" if source.quote_other_projects else ""
    sentences.append(f"`backstory source check {source.id} {source.check_mode}{flag}` tries again.")
    return " ".join(sentences)
