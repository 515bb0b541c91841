"""Running the shares of a timed job side by side, each in a thread."""

import threading
from collections.abc import Sequence

from backstory.jobs.registry import run_job
from backstory.services import Services


class ThreadFanOut:
    """The `FanOut` on a laptop. It waits for the shares, so two rounds of a job never overlap."""

    width = 8

    def __init__(self, services: Services) -> None:
        self._services = services

    def run(self, job: str, shares: Sequence[Sequence[str]]) -> None:
        """Run each share in a daemon thread, which unlike a pool's cannot keep the server from stopping."""
        threads = [threading.Thread(target=run_job, args=[self._services, job, share], daemon=True) for share in shares]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
