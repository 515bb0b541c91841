"""Threads that do what SQS, Step Functions and EventBridge do on AWS, by calling the same functions."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from queue import Empty

from backstory.capture.deliveries import record_delivery
from backstory.domain.errors import Unavailable
from backstory.domain.sighting import EPOCH
from backstory.jobs import enrichment, task_runner
from backstory.jobs.registry import JOBS, STEPS, run_job
from backstory.local.services import LocalServices
from backstory.models.interruption import Interrupted, interrupt_on, pause_with
from backstory.slack import requests
from backstory.work import enrichment_queue, tasks
from backstory.work.enrichment_queue import Priority

logger = logging.getLogger(__name__)

_ENRICHERS = 3  # two keep the model busy while a third waits on the database
_SLACK_ANSWERERS = 2
_SECONDS_TO_STOP = 5
_SECONDS_HISTORY_YIELDS = 10  # to requests, between two of its batches
_WAIT_AFTER_OUTAGE = timedelta(seconds=2)
_LONGER_THAN_ANY_LEASE = timedelta(days=365)

# How long a thread that has nothing to do waits before it looks again.
_SECONDS_FOR_SLACK = 0.3
_SECONDS_IDLE = 0.5
_SECONDS_WHILE_BUSY = 0.1
_SECONDS_BETWEEN_TIMERS = 1
_SECONDS_AFTER_ERROR = 1
_FEWEST_SECONDS_UNTIL_DUE = 0.01
_MOST_SECONDS_UNTIL_DUE = 1  # not long, since the holder of a lease may give it back early
_SECONDS_BETWEEN_WAKE_UPS = 0.05  # while stopping


def record_next(services: LocalServices) -> bool:
    """Record the deliveries that are next in the inbox. Returns False if none was waiting."""
    due = services.inbox.next_in_line()
    for workspace_id, delivery_id in due:
        record_delivery(services, workspace_id, delivery_id)
    return bool(due)


def enrich_next(services: LocalServices, down_to: Priority = Priority.BACKFILL) -> bool:
    """Lease a batch and take it through every step. Returns False if nothing was due."""
    batch = enrichment_queue.claim(services.db, services.clock(), down_to)
    if batch is None:
        return False
    try:
        for name in STEPS:
            enrichment.run_step(services, batch, name)
    except Exception:  # noqa: BLE001 - rescue meets it again, and finds whose fault it is
        enrichment.rescue(services, batch)
    else:
        enrichment.finish(services, batch)
    return True


def run_due_tasks(services: LocalServices) -> bool:
    """Run one step of each task that is due. Returns False if none was."""
    due = services.runner.take_due()
    for lease in due:
        try:
            wait = task_runner.run_step(services, lease)
        except Unavailable:
            wait = _WAIT_AFTER_OUTAGE
        if wait is not None:
            services.runner.start(lease, wait)
    return bool(due)


def answer_slack_request(services: LocalServices, seconds: float = 0) -> bool:
    """Answer the next request from Slack. Returns False if none came within `seconds`."""
    try:
        requests.run(services, services.slack_dispatcher.waiting.get(timeout=seconds))
    except Empty:
        return False
    return True


def run_due_jobs(services: LocalServices) -> None:
    """Run each job whose timer has come due. A job's failure is logged, and does not stop the others."""
    for name in services.timers.take_due(services.clock()):
        if name in JOBS and (every := JOBS[name].every):
            services.timers.set(name, services.clock() + every)
        try:
            run_job(services, name)
        except Unavailable as outage:
            logger.warning("The job %s was put off: %s", name, outage)
        except Exception:
            logger.exception("The job %s failed", name)


class Worker:
    """The background threads of a local server."""

    def __init__(self, services: LocalServices) -> None:
        self._services = services
        self._stopping = threading.Event()
        self._leases_lost = True  # by the process before this one, if it was killed
        self._history_yields_until = 0.0
        loop_bodies: list[Callable[[], object]] = [
            self._record,
            self._keep_time,
            self._run_tasks,
            self._enrich_live_first,
        ]
        for _ in range(_ENRICHERS - 1):
            loop_bodies.append(self._enrich_when_quiet)
        for _ in range(_SLACK_ANSWERERS):
            loop_bodies.append(partial(answer_slack_request, services, _SECONDS_FOR_SLACK))
        self._threads = [threading.Thread(target=self._repeat, args=[body], daemon=True) for body in loop_bodies]

    def start(self) -> None:
        """Take over what an earlier process left unfinished, set every job to run once, and start the threads."""
        self._take_back_leases()
        for due in tasks.due_workspaces(self._services.db.statements(None)):
            tasks.take_over(self._services, due.workspace_id, self._services.clock() + _LONGER_THAN_ANY_LEASE)
        for name in JOBS:
            self._services.timers.set(name, EPOCH)
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Stop the threads. Embedding ends after the text in hand, and its batch is done again at the next start."""
        self._stopping.set()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in self._threads:
            while thread.is_alive() and time.monotonic() < deadline:
                self._services.inbox.arrived.set()
                self._services.pipeline.wake()
                self._services.runner.started.set()
                thread.join(_SECONDS_BETWEEN_WAKE_UPS)

    def _repeat(self, body: Callable[[], object]) -> None:
        """Call `body` again and again until the worker stops, whatever it raises."""
        interrupt_on(self._stopping)
        pause_with(self._services.traffic.give_way_to_webhooks)
        while not self._stopping.is_set():
            try:
                body()
            except Interrupted:
                return
            except Exception as error:
                if not self._stopping.is_set():
                    logger.warning("The worker will try again: %s", error, exc_info=not isinstance(error, Unavailable))
                self._leases_lost = True
                self._stopping.wait(_SECONDS_AFTER_ERROR)

    def _record(self) -> None:
        """Record some deliveries, or wait for one to arrive."""
        arrived = self._services.inbox.arrived
        arrived.clear()
        if not record_next(self._services):
            arrived.wait()
            self._services.traffic.give_way_to_webhooks()  # the one that woke this thread is not yet acknowledged

    def _enrich(self) -> None:
        """Enrich one batch, or wait until one may be due."""
        services = self._services
        self._take_back_leases()
        services.pipeline.called.clear()
        if not enrich_next(services):
            services.pipeline.called.wait(self._seconds_until_due())

    def _seconds_until_due(self) -> float | None:
        """Return how long to wait for the next batch, or None to wait until the pipeline is woken."""
        now = self._services.clock()
        upcoming = enrichment_queue.next_in_line(self._services.db, now)
        if upcoming is None:
            return None
        seconds = (upcoming.ready_at - now).total_seconds()
        return min(max(seconds, _FEWEST_SECONDS_UNTIL_DUE), _MOST_SECONDS_UNTIL_DUE)

    def _enrich_live_first(self) -> None:
        """Enrich one batch. While requests are being answered, history gets one only now and then.

        An import does not hold it up, since recording leaves a core free.
        """
        services = self._services
        if services.traffic.is_answering and time.monotonic() < self._history_yields_until:
            services.pipeline.called.clear()
            if not enrich_next(services, Priority.LIVE):
                services.pipeline.called.wait(_SECONDS_WHILE_BUSY)
        else:
            self._enrich()
            self._history_yields_until = time.monotonic() + _SECONDS_HISTORY_YIELDS

    def _enrich_when_quiet(self) -> None:
        """Enrich one batch, unless requests are being served."""
        if self._services.traffic.is_busy:
            self._stopping.wait(_SECONDS_WHILE_BUSY)
        else:
            self._enrich()

    def _run_tasks(self) -> None:
        """Run a step of the tasks that are due, or wait for one to start."""
        self._services.runner.started.clear()
        if not run_due_tasks(self._services):
            self._services.runner.started.wait(_SECONDS_IDLE)

    def _keep_time(self) -> None:
        """Wait a moment, and run the jobs that have come due."""
        if not self._stopping.wait(_SECONDS_BETWEEN_TIMERS):
            run_due_jobs(self._services)

    def _take_back_leases(self) -> None:
        """Make leased items due again if their holder may have died, sooner than the leases would expire.

        At worst a batch is done twice, which changes nothing.
        """
        if not self._leases_lost:
            return
        self._leases_lost = False
        for workspace_id in enrichment_queue.busy_workspaces(self._services.db):
            with self._services.db.transaction(workspace_id) as tx:
                enrichment_queue.revive(tx, self._services.clock(), failed=False)
