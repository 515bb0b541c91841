"""What happens to a leased batch: its steps, then `finish`; or `rescue`, if a step failed."""

import logging
from collections.abc import Callable

from backstory.db import Transaction
from backstory.domain.errors import Misconfigured, Unavailable, reason_for
from backstory.index import embed, upkeep, vectors
from backstory.jobs.registry import STEPS
from backstory.lifecycle import retention
from backstory.models.embedder import EmbedderStopped
from backstory.notes import compare
from backstory.people import profiles
from backstory.services import Services
from backstory.text.redact import redact
from backstory.topics import assign, summaries
from backstory.work import enrichment_queue
from backstory.work.enrichment_queue import Batch

logger = logging.getLogger(__name__)


def run_step(services: Services, batch: Batch, name: str) -> None:
    """Run the step of this name on the items that are still in the batch. If it raises, the caller must `rescue`."""
    ids = enrichment_queue.members(services.db.statements(batch.workspace_id), batch)
    STEPS[name](services, batch.workspace_id, ids)


def finish(services: Services, batch: Batch) -> None:
    """Queue the work that follows from an enriched batch, complete the batch, and tidy the indexes.

    The last batch of a backlog stays pending through all that, so "nothing pending" means ready and fast.
    """
    with services.db.transaction(batch.workspace_id) as tx:
        ids = enrichment_queue.members(tx, batch)
        profiles.mark_stale(tx, ids)
        assign.enqueue(tx, ids)
        compare.enqueue(tx, ids)
    profiles.schedule(services)
    with services.db.transaction(batch.workspace_id) as tx:
        more_to_come = enrichment_queue.complete(tx, batch, keep_last=True)
    upkeep.tidy(services.db, batch.workspace_id, busy=more_to_come)
    if not more_to_come:
        _after_the_backlog(services, batch.workspace_id)
        with services.db.transaction(batch.workspace_id) as tx:
            enrichment_queue.complete(tx, batch)


def _after_the_backlog(services: Services, workspace_id: int) -> None:
    """Do the work that compares items with each other, and so waits until all of them are embedded."""
    _work_off(services, workspace_id, "Topics", assign.assign_next)
    _work_off(services, workspace_id, "Comparisons", compare.next_few)
    summaries.schedule(services)
    retention.schedule(services)


def _work_off(services: Services, workspace_id: int, name: str, step: Callable[[Transaction], bool]) -> None:
    """Call `step`, in a new transaction each time, until it returns False. Only an outage is raised."""
    try:
        more = True
        while more:
            with services.db.transaction(workspace_id) as tx:
                more = step(tx)
    except Unavailable:
        raise
    except Exception:  # this work stays queued, and must not keep the batch pending
        logger.exception("%s could not be brought up to date", name)


def rescue(services: Services, batch: Batch) -> None:
    """Try each item alone, so that only the one at fault fails. An outage pauses the workspace and fails nothing."""
    try:
        _embed_what_the_quota_allows(services, batch)
    except (Unavailable, Misconfigured) as outage:
        _pause(services, batch, outage)
        return
    except Exception:  # noqa: BLE001 - it is met again below, with the item at fault
        logger.info("The batch could not be embedded as a whole.")
    with services.db.transaction(batch.workspace_id) as tx:
        ids = enrichment_queue.members(tx, batch)
    for item_id in ids:
        try:
            for step in STEPS.values():
                step(services, batch.workspace_id, [item_id])
        except (Unavailable, Misconfigured) as outage:
            _pause(services, batch, outage)
            return
        except Exception as error:  # noqa: BLE001 - listed by `backstory failures`
            reason = redact(reason_for(error))
            logger.warning("Observation %s could not be enriched: %s", item_id, reason)
            with services.db.transaction(batch.workspace_id) as tx:
                enrichment_queue.fail(tx, batch, item_id, reason)
    finish(services, batch)


def _embed_what_the_quota_allows(services: Services, batch: Batch) -> None:
    """Embed the batch, and send the items that the embedder did not reach to the back of the queue.

    Raises `EmbedderStopped` only if nothing at all was gained, which is an outage.
    """
    try:
        run_step(services, batch, "embed")
    except EmbedderStopped as stopped:
        with services.db.transaction(batch.workspace_id) as tx:
            ids = enrichment_queue.members(tx, batch)
            waiting = embed.not_embedded(tx, ids)
            has_space = vectors.serving_space(tx) is not None  # before that, only its probes were embedded
            gained = bool(stopped.paid_for) or len(waiting) < len(ids)
            if not (has_space and gained):
                raise
            enrichment_queue.send_to_back(tx, batch, waiting, services.clock())


def _pause(services: Services, batch: Batch, outage: Exception) -> None:
    logger.warning("Enrichment is paused: %s", outage)
    with services.db.transaction(batch.workspace_id) as tx:
        enrichment_queue.pause(tx, batch, str(outage), services.clock())
