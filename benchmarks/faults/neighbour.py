"""How long another workspace waits while one is flooded."""

import time
from collections.abc import Callable
from contextlib import closing

import httpx2

from benchmarks.deployment import seconds
from benchmarks.server import Server, deliver, settle
from tests.support.generated import issue_payload


def longest_delay(server: Server, is_over: Callable[[], bool]) -> float:
    """Deliver to another workspace now and then, and return the most seconds that one took to be enriched."""
    delays: list[float] = []
    with closing(server.workspace("quiet")) as quiet, httpx2.Client(timeout=30) as http:
        source = quiet.call("POST", "/v1/sources", {"provider": "github"})
        while not (delays and is_over()):
            deliver(http, source, "issues", issue_payload(len(delays) + 1, "Quiet")).raise_for_status()
            delays.append(seconds(lambda: settle(quiet, 0.1)))
            time.sleep(2)
    return max(delays)
