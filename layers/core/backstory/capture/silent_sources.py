"""Noticing a source that used to send webhooks and has stopped."""

import logging
from datetime import datetime, timedelta

from backstory.db import Transaction
from backstory.ports import next_multiple
from backstory.services import Services
from backstory.sources.slack.messages import SOURCE as SLACK
from backstory.work.each_workspace import Due, in_each_workspace
from backstory.workspaces import connections, coverage

logger = logging.getLogger(__name__)

_REPORTED_FOR = timedelta(days=2)  # a source that stays silent is not reported for ever


def watch(services: Services) -> None:
    """Log a warning for each source that has lately fallen silent. Each delivery sets this job for a week later.

    A source whose API is read is watched by its reconciliation instead. A Slack app that is not read seldom sends.
    """

    def step(workspace_id: int) -> None:
        """Look at each of one workspace's sources."""
        for source in connections.listed(services.db.statements(workspace_id)):
            if source.feed_id or source.last_delivery_at is None or source.provider == SLACK:
                continue
            silent_for = services.clock() - source.last_delivery_at
            if coverage.SILENT_AFTER <= silent_for < coverage.SILENT_AFTER + _REPORTED_FOR:
                logger.warning("%s: nothing from %s for %d days", coverage.SILENCE_MARK, source.id, silent_for.days)

    in_each_workspace(services, "silence", step, lambda tx: _due_workspaces(tx, services.clock()))


def _due_workspaces(tx: Transaction, now: datetime) -> list[Due]:
    """Return, for each source that could be reported, its workspace and when to look at it.

    The later times count too, since the timer that a source's last delivery set may have been lost.
    """
    statement = "select workspace_id, received_at + %(after)s as due_at from last_webhooks(%(since)s)"
    since = now - coverage.SILENT_AFTER - _REPORTED_FOR
    return [
        each if each.due_at <= now else Due(each.workspace_id, next_multiple(each.due_at, timedelta(days=1)))
        for each in tx.rows(Due, statement, after=coverage.SILENT_AFTER, since=since)
    ]
