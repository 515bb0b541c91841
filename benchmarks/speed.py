"""Speed over HTTP, in a large workspace beside a tenth of it and fifty small ones. Times are p95."""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx2

from backstory.cli.client import Client
from backstory.text.code import SYMBOL
from benchmarks import corpus
from benchmarks.corpus import Event
from benchmarks.deployment import p95_ms, seconds
from benchmarks.server import Server, deliver, serving, settle
from benchmarks.webhooks import acknowledgements_during, summary
from tests.support.generated import issue_payload

_BATCH = 250


def load(server: Server, events: Sequence[Event], size: int) -> None:
    """Fill the workspaces, and print the speed of importing."""
    for number in range(50):
        server.workspace(f"small {number}").call(
            "POST", "/v1/events", {"events": events[number * 20 : number * 20 + 20]}
        )
    small = server.workspace("small 0")
    settle(server.workspace("small 49"))
    source = small.call("POST", "/v1/sources", {"provider": "github"})
    acknowledgements = acknowledgements_during(partial(_import_both, server, events, size), source, seconds_apart=1)
    print(f"Webhook acknowledged during the imports: {summary(acknowledgements)}")
    print(f"The server's peak memory: {server.peak_megabytes()} MB", flush=True)


def _import_both(server: Server, events: Sequence[Event], size: int) -> None:
    for name, wanted in (("tenth", size // 10), ("large", size)):
        client = server.workspace(name)
        history = list(corpus.multiplied(events, wanted))
        batches = ({"events": history[start : start + _BATCH]} for start in range(0, wanted, _BATCH))
        recording = sum(seconds(partial(client.call, "POST", "/v1/events", batch)) for batch in batches)
        whole = recording + seconds(partial(settle, client, 2))
        print(
            f"Import of {wanted:,}: {wanted / recording:.0f} a second findable by keyword, "
            f"{wanted / whole:.0f} enriched",
            flush=True,
        )


def reading(server: Server, events: Sequence[Event]) -> None:
    """Print the time of each kind of question."""
    rng = random.Random(2)
    questions = corpus.questions(events, 900)
    large = server.workspace("large")
    tenth = server.workspace("tenth")

    def search(client: Client, **options: object) -> Callable[[str], object]:
        return lambda query: client.call("POST", "/v1/search", {"query": query, **options})

    def report(name: str, action: Callable[[str], object], inputs: Sequence[str]) -> None:
        for each in inputs[:20]:
            action(each)
        print(f"{name}: {p95_ms(action, inputs[20:]):.1f} ms", flush=True)

    sampled = rng.sample(events, 170)
    symbols = sorted({name for each in events for name in SYMBOL.findall(each.get("title") or "")})
    large.call("POST", "/v1/events", {"events": [_issue(each, n) for n, each in enumerate(sampled)]})
    settle(large)
    server.wait_until_idle()
    report("Search, fast", search(large, mode="fast"), questions[:220])
    report("Search, default", search(large), questions[220:440])
    report("Search, default, at a tenth of the size", search(tenth), questions[220:440])
    report(
        "Entity look-up", lambda name: large.call("GET", f"/v1/entities?name={quote(name)}"), rng.sample(symbols, 120)
    )
    report(
        "List", search(large), [f"commits by {each['actor']['name']} in {each['occurred_at'][:7]}" for each in sampled]
    )
    report("State at a time", search(large), [f"status of BENCH-{n} as of 2026-03-02" for n in range(170)])
    report("Duplicate check", lambda text: large.call("POST", "/v1/duplicates", {"text": text}), questions[440:600])


def _issue(event: Event, number: int) -> Event:
    states = [{"at": event["occurred_at"], "value": "open"}, {"at": "2026-09-01", "value": "closed"}]
    return event | {"id": f"BENCH-{number}", "kind": "issue", "url": None, "parent": None, "states": states}


def writing(server: Server, events: Sequence[Event]) -> None:
    """Print how soon a webhook is acknowledged and findable."""
    client = server.workspace("large")
    first = time.time_ns() % 10**8
    source = client.call("POST", "/v1/sources", {"provider": "github"})
    times = list[tuple[float, float, float]]()

    def wait_for(word: str, channel: str) -> None:
        request = {
            "query": word,
            "mode": "fast",
            "strategy": "keyword" if channel == "keyword" else "hybrid",
            "limit": 1,
        }
        while not any(
            channel in each["channels"] and word[:12] in each["title"]
            for each in client.call("POST", "/v1/search", request)["results"]
        ):
            time.sleep(0.01)

    with httpx2.Client() as http:
        for number, title in enumerate(corpus.questions(events, 40), first):
            began = time.perf_counter()
            marked = f"live{number:08} {title}"
            deliver(http, source, "issues", issue_payload(number, marked)).raise_for_status()
            acknowledged = time.perf_counter()
            wait_for(marked.split()[0], "keyword")
            by_keyword = time.perf_counter()
            wait_for(marked, "semantic")
            times.append((acknowledged - began, by_keyword - began, time.perf_counter() - began))
            settle(client, 0.05)
    for name, each in zip(
        ("acknowledged", "findable by keyword", "findable by meaning"), zip(*times, strict=True), strict=True
    ):
        print(f"Webhook {name}, when idle: {1000 * statistics.quantiles(each, n=20, method='inclusive')[-1]:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path, help="a file of events, as for `import jsonl`")
    parser.add_argument("--folder", type=Path, required=True, help="keeps the database and vectors between runs")
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    real = corpus.read([arguments.history])
    with serving(arguments.folder / "home", {"BENCHMARK_VECTORS": str(arguments.folder / "vectors.db")}) as running:
        if not running.workspace("large").call("GET", "/v1/status")["observations"]:
            load(running, real, arguments.size)
        reading(running, real)
        writing(running, real)
