"""Every enrichment step, kind of task and timed job. The local worker and the CDK app are built from these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from backstory.capture import pull_checks, silent_sources
from backstory.capture.backfill import sync
from backstory.capture.enrich.assess import assess
from backstory.capture.enrich.interpret import interpret
from backstory.capture.enrich.relate import relate
from backstory.checks.pull_requests.job import check_waiting
from backstory.index.embed import embed
from backstory.jobs import periodic
from backstory.lifecycle import forget, reindex
from backstory.lifecycle.redaction import task as redaction
from backstory.services import Services
from backstory.work.tasks import Progress

Step = Callable[[Services, int, Sequence[UUID]], None]

# The steps of a batch may run in any order, in parallel, and more than once. So each is idempotent, and none counts on
# another having run: `interpret` needs each item's significance, and for that calls `assess` itself.
STEPS: dict[str, Step] = {"embed": embed, "assess": assess, "relate": relate, "interpret": interpret}


@dataclass(frozen=True)
class Job:
    """What a timer runs."""

    run: Callable[[Services], None]
    every: timedelta | None = None  # otherwise it runs only when a timer is set for it
    run_share: Callable[[Services, Sequence[str]], None] | None = None  # for a job that uses `FanOut`
    run_in_workspace: Callable[[Services, int], None] | None = None  # for a job that uses `timer_of_workspace`


# By the task's kind, the function that runs one step: it takes the saved state, and returns the next.
TASKS: dict[str, Callable[[Services, int, dict[str, Any]], Progress]] = {
    "reindex": reindex.run_step,
    "backfill": sync.run_step,
    "reconcile": sync.run_step,
    "forget": forget.run_step,
    "redact": redaction.run_step,
}

# By the name that `Timers.set` is given.
JOBS = {
    "reconcile": Job(
        sync.reconcile, every=timedelta(minutes=10), run_share=sync.poll_feeds, run_in_workspace=sync.reconcile
    ),
    "silence": Job(silent_sources.watch),
    "tasks": Job(periodic.resume_tasks),
    "retention": Job(periodic.apply_retention),
    "drain": Job(periodic.drain),
    "sweep": Job(periodic.sweep, every=timedelta(hours=1)),
    "links": Job(periodic.withdraw_stale_fixes),
    "profiles": Job(periodic.refresh_profiles),
    "summaries": Job(periodic.summarize_topics),
    "digests": Job(periodic.issue_digests),
    "interpret": Job(periodic.interpret_the_rest),
    pull_checks.JOB: Job(check_waiting),
}


def run_job(services: Services, timer: str, share: Sequence[str] | None = None) -> None:
    """Run the job that a timer names, or the part of it that is asked for: one share, or one workspace."""
    name, _, workspace_id = timer.partition(".")
    job = JOBS[name]
    if share is not None and job.run_share:
        job.run_share(services, share)
    elif workspace_id and job.run_in_workspace:
        job.run_in_workspace(services, int(workspace_id))
    else:
        job.run(services)
