"""How the account's Lambda concurrency is shared, so that background work leaves room for webhooks and questions."""

from dataclasses import dataclass

from backstory.aws.pipeline_loop import BATCHES_PER_ROUND
from backstory.jobs.registry import STEPS
from infra.options import Options

_EXECUTIONS = 2  # the rows of the table `drain_slots`
_TASKS = 10


@dataclass(frozen=True)
class Concurrency:
    """What may run at once. A reservation is both a function's guarantee and its cap."""

    reserved: dict[str, int]
    recorders: int
    batches: int
    parallel_steps: bool
    pollers: int = 2  # few, since a poll reads Parameter Store up to three times, and that allows 40 reads a second

    @classmethod
    def of(cls, options: Options) -> "Concurrency":
        """Choose the shares for a deployment."""
        if not options.api_concurrency:
            # An account that cannot reserve may have only ten in all, so capture is narrowed to four of them.
            return cls(reserved={}, recorders=2, batches=1, parallel_steps=False)
        # `receive` has no cap. It draws on the 100 that Lambda keeps unreserved, which a backfill cannot reach.
        reserved = {
            "api": options.api_concurrency,
            "enrich": _EXECUTIONS * BATCHES_PER_ROUND * len(STEPS),
            "lease": _EXECUTIONS * BATCHES_PER_ROUND,
            "task": _TASKS,
        }
        if options.api_concurrency > 1:
            reserved["slack"] = options.api_concurrency // 2
        return cls(reserved=reserved, recorders=4, batches=BATCHES_PER_ROUND, parallel_steps=True, pollers=4)
