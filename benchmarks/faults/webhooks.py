"""Signed deliveries from concurrent senders, each sent until it is acknowledged and never after that."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx2

from backstory.db import Transaction
from benchmarks.faults.part import SECONDS_BETWEEN_TRIES, Part, Target, in_project
from benchmarks.server import deliver
from tests.support.generated import deliveries

Send = Callable[[httpx2.Client], httpx2.Response]

_SENDERS = 6


class Senders:
    """Sends deliveries, and counts the answers."""

    def __init__(self) -> None:
        self.answers: Counter[object] = Counter()
        self._count = 0

    def send_all(self, sends: Sequence[Send], *, shuffled: bool = False) -> None:
        """Return once every delivery is acknowledged."""
        self.answers = Counter()
        self._count = len(sends)
        in_order = random.Random(1).sample(sends, len(sends)) if shuffled else sends
        with httpx2.Client(timeout=30) as http, ThreadPoolExecutor(_SENDERS) as pool:
            list(pool.map(lambda send: self._insist(http, send), in_order))
        self._count = 0

    def are_under_way(self) -> bool:
        return 0 < self.answers[200] < self._count

    def _insist(self, http: httpx2.Client, send: Send) -> None:
        while True:
            try:
                status = send(http).status_code
            except httpx2.TransportError:
                status = None
            self.answers[status or "no answer"] += 1
            if status == 200:
                return
            if status not in (None, 503):
                raise SystemExit(f"A delivery was answered with {status}.")
            time.sleep(SECONDS_BETWEEN_TRIES)


class GitHubWebhooks(Part):
    """Issues that are opened, edited, commented on and closed. A fifth of the deliveries are repeats."""

    name = "GitHub webhooks"
    items = in_project("acme/api")
    stores = ("edits",)

    def __init__(self, count: int) -> None:
        self._deliveries = deliveries(count)
        self._senders = Senders()

    def run(self, target: Target) -> None:
        source = target.call("POST", "/v1/sources", {"provider": "github"})

        def signed(name: str, payload: object) -> Send:
            return lambda http: deliver(http, source, name, payload)

        self._senders.send_all([signed(*each) for each in self._deliveries], shuffled=target.is_stormy)
        print(f"  {self.name} were answered: {dict(self._senders.answers)}", flush=True)

    def is_under_way(self, tx: Transaction) -> bool:
        return self._senders.are_under_way()
