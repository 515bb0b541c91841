"""The jobs that timers set: each does what has come due, in the workspaces where something has."""

import logging
from datetime import timedelta
from functools import cache, partial
from uuid import UUID

from backstory.assistant import assistant_for
from backstory.capture.enrich import interpret
from backstory.db import Transaction
from backstory.domain.errors import Forbidden, InvalidInput, Misconfigured, NotFound, Unavailable
from backstory.graph import stale_fixes
from backstory.lifecycle import retention
from backstory.people import profiles
from backstory.services import Services
from backstory.slack.requests import post_digest
from backstory.topics import assign, schedules, summaries
from backstory.work import enrichment_queue, pending, tasks
from backstory.work.each_workspace import Due, in_each_workspace
from backstory.work.enrichment_queue import DRAIN_DELAY
from backstory.work.pending import WorkKind
from backstory.workspaces import directory

logger = logging.getLogger(__name__)

_POST_AGAIN_AFTER = timedelta(minutes=15)  # unless Slack names a wait


def drain(services: Services) -> None:
    """Wake the pipeline if items are due, in case a call of `Pipeline.wake` was lost.

    The job sets itself again for as long as any item is pending.
    """
    now = services.clock()
    try:
        upcoming = enrichment_queue.next_in_line(services.db, now)
    except Unavailable:
        services.timers.set("drain", now + DRAIN_DELAY)
        raise
    if upcoming is None:
        return
    services.timers.set("drain", max(upcoming.ready_at, now + DRAIN_DELAY))
    if upcoming.ready_at <= now:
        services.pipeline.wake()


def sweep(services: Services) -> None:
    """Queue again the deliveries that have waited too long, and drop those that are past their retention."""
    services.inbox.sweep()


def withdraw_stale_fixes(services: Services) -> None:
    """Read again the claims of a fix that an upgrade has queued."""

    def step(workspace_id: int) -> bool:
        with services.db.transaction(workspace_id) as tx:
            return stale_fixes.withdraw_next(tx)

    in_each_workspace(services, "links", step, partial(pending.workspaces_with, kind=WorkKind.FIX_LINKS))


def refresh_profiles(services: Services) -> None:
    """Refresh the profiles that are marked as stale."""

    def step(workspace_id: int) -> bool:
        with services.db.transaction(workspace_id) as tx:
            return profiles.refresh_next(tx, services.clock())

    in_each_workspace(services, "profiles", step, partial(pending.workspaces_with, kind=WorkKind.PROFILE))


def summarize_topics(services: Services) -> None:
    """Write the summaries of the topics that have changed, once what no longer belongs in them is out."""
    assistant_of = cache(partial(assistant_for, services))
    reviewed: set[int] = set()

    def find_due(tx: Transaction) -> list[Due]:
        return pending.workspaces_with(tx, WorkKind.TOPIC) + summaries.due_workspaces(tx)

    def step(workspace_id: int) -> bool:
        """Review some of the workspace's waiting threads, or once none is left, write one summary."""
        if workspace_id not in reviewed:
            with services.db.transaction(workspace_id) as tx:
                if assign.review_next(tx):
                    return True
            reviewed.add(workspace_id)
        return summaries.summarize_next(services, workspace_id, assistant_of(workspace_id))

    in_each_workspace(services, "summaries", step, find_due)


def issue_digests(services: Services) -> None:
    """Post the scheduled digests that are due."""
    put_off: set[UUID] = set()
    in_each_workspace(services, "digests", partial(_issue_next_digest, services, put_off), schedules.due_workspaces)


def _issue_next_digest(services: Services, put_off: set[UUID], workspace_id: int) -> bool:
    """Issue the workspace's soonest digest. If that is not due, set the job for it and return False.

    One that cannot be posted now stays due, and joins `put_off` so that it holds up no other.
    """
    tx = services.db.statements(workspace_id)
    now = services.clock()
    soonest = next((each for each in schedules.listed(tx) if each.id not in put_off), None)
    if soonest is None:
        return False
    if soonest.next_at > now:
        services.timers.set("digests", soonest.next_at)
        return False
    zone = directory.timezone(tx)
    if soonest.channel:
        day = soonest.next_at.astimezone(zone).date()
        try:
            post_digest(services, workspace_id, soonest.channel, soonest.edition(day))
        except Unavailable as error:
            logger.warning("A digest for %s is put off: %s", soonest.channel, error)
            services.timers.set("digests", now + (error.retry_after or _POST_AGAIN_AFTER))
            put_off.add(soonest.id)
            return True
        except (InvalidInput, NotFound, Forbidden, Misconfigured) as error:  # trying again would not help
            logger.warning("A digest was not posted to %s: %s", soonest.channel, error)
    schedules.advance(tx, soonest, soonest.after(now, zone))
    return True


def interpret_the_rest(services: Services) -> None:
    """Have the chat model read the items that the pipeline left pending."""

    def step(workspace_id: int) -> bool:
        """Read a few items, and say whether more can be read now."""
        assistant = assistant_for(services, workspace_id)
        if assistant is None:
            return False
        if interpret.interpret_next(services, workspace_id, assistant):
            return True
        interpret.schedule_the_rest(services, workspace_id, assistant)
        return False

    in_each_workspace(services, "interpret", step, partial(pending.workspaces_with, kind=WorkKind.INTERPRETATION))


def resume_tasks(services: Services) -> None:
    """Restart the tasks whose lease has expired."""

    def step(workspace_id: int) -> None:
        tasks.take_over(services, workspace_id, services.clock())

    in_each_workspace(services, "tasks", step, tasks.due_workspaces)


def apply_retention(services: Services) -> None:
    """Drop what each workspace's retention no longer keeps."""
    find_due = partial(retention.due_workspaces, now=services.clock())
    in_each_workspace(services, "retention", partial(retention.apply, services), find_due)
