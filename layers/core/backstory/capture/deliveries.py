"""Turning a kept webhook delivery into items, and noting what became of it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from backstory.capture.record import record
from backstory.capture.slack import events as slack_events
from backstory.commits import cut_pushes
from backstory.domain.delivery import Delivery
from backstory.domain.errors import Unavailable, reason_for
from backstory.domain.sighting import Sighting
from backstory.ports import next_multiple, timer_of_workspace
from backstory.services import Services
from backstory.sources import PROVIDERS
from backstory.sources.provider import Ignored, Unwanted
from backstory.sources.slack.messages import SOURCE as SLACK
from backstory.text.redact import redact
from backstory.work.enrichment_queue import Priority
from backstory.workspaces import delivery_log
from backstory.workspaces.coverage import SILENT_AFTER

logger = logging.getLogger(__name__)


def record_delivery(services: Services, workspace_id: int, delivery_id: UUID) -> None:
    """Record the items of a queued delivery, and settle it. Raises only for an outage, and it then stays queued."""
    delivery = services.inbox.get(workspace_id, delivery_id)
    if delivery is None:
        return
    services.timers.set("silence", next_multiple(services.clock() + SILENT_AFTER, timedelta(days=1)))
    holds_forgotten = _record_or_note_why_not(services, _as_first_received(services, delivery))
    if holds_forgotten:
        services.inbox.erase(workspace_id, delivery_id)
    else:
        services.inbox.settle(workspace_id, delivery_id)


def _as_first_received(services: Services, delivery: Delivery) -> Delivery:
    """Return the delivery with its first time of receipt. Undated changes take that, so a redelivery must keep it."""
    with services.db.transaction(delivery.workspace_id) as tx:
        first_time = delivery_log.first_received_at(tx, delivery.id)
    return replace(delivery, received_at=first_time or delivery.received_at)


def _record_or_note_why_not(services: Services, delivery: Delivery) -> bool:
    """Give the delivery an outcome, and return whether it holds something forgotten or unwanted."""
    outcome: delivery_log.Outcome
    is_unwanted = False
    try:
        return _parse_and_record(services, delivery)
    except Unavailable:
        raise
    except Ignored as ignored:
        is_unwanted = isinstance(ignored, Unwanted)
        outcome = "ignored"
        reason = redact(str(ignored))
    except Exception as error:  # noqa: BLE001 - it is kept, and can be retried once the cause is fixed
        outcome = "failed"
        reason = redact(reason_for(error))
        logger.warning("Delivery %s from %s failed: %s", delivery.id, delivery.provider, reason)
    with services.db.transaction(delivery.workspace_id) as tx:
        delivery_log.note(tx, delivery, outcome, reason=reason)
    return is_unwanted


def _parse_and_record(services: Services, delivery: Delivery) -> bool:
    """Store the delivery's items together with its outcome, and return whether it holds something forgotten."""
    if delivery.provider == SLACK:  # its events name people and channels only by id, which takes more than parsing
        parsed = slack_events.take(services, delivery)
    else:
        parsed = PROVIDERS[delivery.provider].parse(delivery)
    sightings = [replace(sighting, via=delivery.source_id) for sighting in parsed]
    cut_short = cut_pushes.marked(sightings)
    if cut_short or _commit_changes_a_document(sightings):
        # A push carries no files, and a long one not all its commits.
        timer = timer_of_workspace("reconcile", delivery.workspace_id)
        services.timers.set(timer, services.clock() + timedelta(seconds=1))
    if cut_short:
        with services.db.transaction(delivery.workspace_id) as tx:
            cut_pushes.note(tx, cut_short)
    item_ids = [sighting.id for sighting in sightings]
    return record(
        services,
        delivery.workspace_id,
        sightings,
        delivery.received_at,
        priority=Priority.LIVE,
        also=lambda tx: delivery_log.note(tx, delivery, "stored", item_ids),
    )


def _commit_changes_a_document(sightings: Sequence[Sighting]) -> bool:
    commits = [sighting for sighting in sightings if sighting.kind == "commit"]
    return any(path.lower().endswith(".md") for commit in commits for path in commit.text.files)
