"""Backfill and reconciliation: a pass over a provider's API, as a task; and the schedule that starts one.

The task's state holds its `feed`, the time `since` which it reads changes (None in a backfill), when it `began`, the
reader's `place`, a `count` of the items read, and the number of `failures` since a step last succeeded.
"""

import logging
import math
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from backstory.capture.backfill import reading
from backstory.capture.backfill.stored_items import Stored
from backstory.capture.record import record
from backstory.db import Transaction
from backstory.domain.errors import BackstoryError, Conflict, Unauthorized, Unavailable, reason_for
from backstory.domain.sighting import Sighting
from backstory.services import Services
from backstory.sources.api import is_rate_limit
from backstory.sources.feed import Feed, feed_names, reader_of
from backstory.sources.reader import Hole, Pass
from backstory.sources.slack.messages import SOURCE as SLACK
from backstory.text.phrases import counted
from backstory.work import tasks
from backstory.work.enrichment_queue import Priority
from backstory.work.tasks import Progress, Task
from backstory.workspaces import connections, coverage, holes
from backstory.workspaces.connections import Source

logger = logging.getLogger(__name__)

OVERLAP = timedelta(minutes=2)  # providers index a change a little after they date it
_FAILED_ROUNDS_BEFORE_PAUSING = 3
_FEEDS_WORTH_A_SHARE = 5
_SECONDS_A_SHARE = 480  # so that it ends before the next round, and before a function must
_SILENT_AFTER = timedelta(days=1)
_REMEDY = " If that lasts, run "


def start(services: Services, feed: Feed, since: datetime | None) -> Task:
    """Start a pass over what has changed `since`, or over the whole history if that is None."""
    state: dict[str, Any] = {
        "feed": feed.id,
        "since": since.isoformat() if since else None,
        "began": services.clock().isoformat(),
        "place": {},
    }
    kind = "reconcile" if since else "backfill"
    return tasks.start(services, feed.workspace_id, kind, feed.label, state)


def read_again(services: Services, workspace_id: int, source: Source) -> Task:
    """Read a connected source's whole history anew, with the token that is stored."""
    feed = Feed.load(services.vault, workspace_id, source.feed_id) if source.feed_id else None
    if feed is None:
        raise Conflict(
            "This source has only a webhook, which tells nothing of the past. Connect the tool to read that."
        )
    return start(services, feed, None)


def reconcile(services: Services, workspace_id: int | None = None) -> None:
    """Have one workspace's feeds polled, or else all. More than a few are cut into shares, which run side by side."""
    names = feed_names(services.vault, workspace_id)
    if len(names) <= _FEEDS_WORTH_A_SHARE:
        poll_feeds(services, names)
        return
    # In a new order each round, so that no feed always waits behind a slow one, or is always left when time runs out.
    random.shuffle(names)
    width = min(services.fan_out.width, math.ceil(len(names) / _FEEDS_WORTH_A_SHARE))
    services.fan_out.run("reconcile", [names[first::width] for first in range(width)])


def poll_feeds(services: Services, names: Sequence[str]) -> None:
    """Ask each feed's provider whether anything has changed, and start a pass if so. Only that wakes the database."""
    deadline = time.monotonic() + _SECONDS_A_SHARE
    for done, name in enumerate(names):
        if time.monotonic() > deadline:
            logger.warning(
                "Polling ran out of time, and left %s to the next round", counted(len(names) - done, "source")
            )
            return
        try:
            if feed := Feed.named(services.vault, name):
                _poll(services, feed)
        except Exception:  # one source must not keep the others from their turn
            logger.exception("A source could not be polled")


def _poll(services: Services, feed: Feed) -> None:
    """Take one round of polling. A feed is paused only when several in a row have failed."""
    since, failed_rounds = feed.polling(services.vault)
    if since is None:
        _resume_if_readable(services, feed)
        return
    try:
        _start_if_changed(services, feed, since)
    except BackstoryError as error:
        logger.warning("A source is checked again next time: %s", error)
        if is_rate_limit(error):
            return
        if failed_rounds + 1 < _FAILED_ROUNDS_BEFORE_PAUSING:
            feed.note_failed_round(services.vault)
        else:
            _pause(services, feed, error)
        return
    if failed_rounds:
        feed.set_paused(services.vault, False)


def _resume_if_readable(services: Services, feed: Feed) -> None:
    """Try a paused feed's token, and catch up if it works again."""
    with suppress(BackstoryError), feed.api(services.clock) as api:
        reader_of(feed.provider).check(api, feed.target)
        feed.set_paused(services.vault, False)
        if since := feed.cursor(services.vault):
            start(services, feed, since)


def _start_if_changed(services: Services, feed: Feed, since: datetime) -> None:
    """Start a pass if the provider has a new fingerprint, or a change since then."""
    reader = reader_of(feed.provider)
    with feed.api(services.clock) as api:
        fingerprint = reader.fingerprint(api, feed.target) if reader.fingerprint else None
        has_new_fingerprint = fingerprint and feed.differs(services.vault, fingerprint)
        if not (has_new_fingerprint or reader.has_changed(api, feed.target, since)):
            return
    asked_at = services.clock()
    task = start(services, feed, since)
    # A pass that was already running may have read past the change, so the next round looks again.
    if fingerprint and task.started_at >= asked_at:
        feed.note(services.vault, fingerprint)


def run_step(services: Services, workspace_id: int, state: dict[str, Any]) -> Progress:
    """Read on for a few seconds, record what was read, and return where the task stands."""
    feed = Feed.load(services.vault, workspace_id, state["feed"])
    if feed is None:
        return Progress("Its source was removed.")
    tx = services.db.statements(workspace_id)
    now = services.clock()
    since = datetime.fromisoformat(state["since"]) if state["since"] else None
    with feed.api(services.clock) as api:
        pass_ = Pass(api, feed.target, since, now, Stored(tx, now, services))
        read = reading.read_on(reader_of(feed.provider), pass_, state["place"], state.get("failures", 0))
    step = read.step
    count = state.get("count", 0) + len({sighting.id for sighting in step.sightings})
    next_state = state | {"place": step.place, "count": count, "failures": read.failures}

    def note_progress(writing: Transaction) -> None:
        """Commit the holes and the place with the items. A reader passes over what is stored, so it cannot go back."""
        holes.note(writing, feed.id, step.holes, now)
        if step.place is not None:
            tasks.advance(writing, state, next_state)

    not_stored = _record(services, feed, step.sightings, Priority.LIVE if since else Priority.BACKFILL, note_progress)
    holes.note(tx, feed.id, [*step.holes, *not_stored], now)  # also if there were no items, or they had to be halved

    if step.place is None:
        _finish(services, feed, datetime.fromisoformat(state["began"]), since, count)
        return Progress(f"Read {count:,} items.{_mention_of_holes(services, feed)}")
    if since is None and step.reached:
        coverage.read_back_to(tx, feed.id, step.reached)
    how_far = f", back to {step.reached:%Y-%m-%d}" if step.reached else ""
    words = f"Read {count:,} items{how_far}."
    if read.error is None:
        return Progress(words, next_state)
    if not isinstance(read.error, Unavailable) and read.failures >= reading.TRIES:
        raise BackstoryError(_pause(services, feed, read.error))
    asked_to_wait = read.error.retry_after if isinstance(read.error, Unavailable) else None
    return Progress(f"{words} Waiting: {read.error}", next_state, asked_to_wait or tasks.back_off(read.failures - 1))


def _record(
    services: Services,
    feed: Feed,
    sightings: Sequence[Sighting],
    priority: Priority,
    also: Callable[[Transaction], None] = lambda tx: None,
) -> list[Hole]:
    """Record sightings, and return a hole for each that cannot be stored. Halving the batch finds those.

    `also` runs in the same transaction, if one takes them all.
    """
    if not sightings:
        return []
    try:
        with_source = [replace(sighting, via=feed.source_id) for sighting in sightings]
        record(services, feed.workspace_id, with_source, services.clock(), priority=priority, also=also)
    except Unavailable:
        raise
    except Exception as error:  # noqa: BLE001 - `status` shows it
        first, half = sightings[0], len(sightings) // 2
        if half == 0:
            return [Hole(first.source_id, f"It could not be stored: {reason_for(error)}", first.project, (first.kind,))]
        return _record(services, feed, sightings[:half], priority) + _record(services, feed, sightings[half:], priority)
    return []


def _mention_of_holes(services: Services, feed: Feed) -> str:
    found = holes.of_source(services.db.statements(feed.workspace_id), feed.source_id)
    return f" {counted(len(found), 'part')} could not be read: see `backstory status`." if found else ""


def _finish(services: Services, feed: Feed, began: datetime, since: datetime | None, count: int) -> None:
    """Note that a pass has ended. After a reconciliation, move the cursor on and look for what else is amiss."""
    tx = services.db.statements(feed.workspace_id)
    coverage.note_sync(tx, feed.id, began)
    if since is None:
        coverage.read_back_to(tx, feed.id, None)
        holes.drop_not_met_since(tx, feed.id, began)
        return
    feed.advance(services.vault, max(since, began - OVERLAP))
    tasks.drop_finished(tx, "reconcile")
    source = connections.get(tx, feed.source_id)
    if source.complete_since is not None:
        _resume_backfill(services, feed)
    last_heard = source.last_delivery_at
    has_changes = count and feed.provider != SLACK  # which is read again whether it has changed or not
    if has_changes and last_heard and last_heard < since - _SILENT_AFTER:
        logger.warning(
            "%s: %s has changes, but has sent no webhook since %s", coverage.SILENCE_MARK, feed.source_id, last_heard
        )


def _resume_backfill(services: Services, feed: Feed) -> None:
    """Go on with a backfill from where it failed. If one is running, this starts nothing."""
    state = tasks.state_of_failed(services.db.statements(feed.workspace_id), "backfill", feed.label)
    if state and state["feed"] == feed.id:
        tasks.start(services, feed.workspace_id, "backfill", feed.label, state | {"failures": 0})
    else:
        start(services, feed, None)


def _pause(services: Services, feed: Feed, error: BackstoryError) -> str:
    """Pause a feed that cannot be read, and return the problem as it is shown to admins.

    While it is paused only its token is tried, which does not wake the database.
    """
    with_token = " with a new token" if isinstance(error, Unauthorized) else ""
    problem = f"{feed.label}: {error}{_REMEDY}`{feed.command}`{with_token}."
    coverage.note_sync(services.db.statements(feed.workspace_id), feed.id, None, problem)
    feed.set_paused(services.vault, True)
    logger.warning("%s: %s cannot be read", coverage.SILENCE_MARK, feed.source_id)
    return problem


def cause_of(feed: Feed, problem: str) -> str:
    """Return a paused feed's problem without its label and the command that mends it."""
    return problem.removeprefix(f"{feed.label}: ").partition(_REMEDY)[0]
