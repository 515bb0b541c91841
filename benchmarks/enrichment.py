"""A whole import, from the first event to the last vector, against the bare embedder on the same texts."""

import argparse
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from backstory.index.embed import views
from backstory.local.worker import Worker
from backstory.models.onnx_embedder import OnnxEmbedder
from backstory.work import enrichment_queue
from benchmarks import corpus
from benchmarks.corpus import Event
from benchmarks.deployment import deployment, record, seconds, workspace

_SECONDS_TO_START = 2  # in which a new worker runs each job once
_SECONDS_BETWEEN_LOOKS = 0.1


def _import(events: Sequence[Event], embedder: OnnxEmbedder) -> tuple[float, float]:
    """Import the events beside a server's worker, and return the seconds until all are recorded, and enriched."""
    with tempfile.TemporaryDirectory() as home, deployment(Path(home), embedder) as services:
        caller, _ = workspace(services, "benchmark")
        worker = Worker(services)
        worker.start()
        try:
            time.sleep(_SECONDS_TO_START)
            began = time.perf_counter()
            with services.traffic.import_batch():
                recording = seconds(lambda: record(services, caller, events))
            while enrichment_queue.next_in_line(services.db, services.clock()):
                time.sleep(_SECONDS_BETWEEN_LOOKS)
            return recording, time.perf_counter() - began
        finally:
            worker.stop()


def measure(history: Path, size: int | None) -> str:
    """Return a line that compares enrichment's speed with the bare embedder's."""
    events = corpus.read([history])[:size]
    embedder = OnnxEmbedder()
    embedder.embed(["warm"])
    cut = (
        views(each["kind"], each.get("title") or "", each.get("body") or "", embedder.window_bytes) for each in events
    )
    texts = [[text] for passages in cut for _, _, text in passages]
    with ThreadPoolExecutor(3) as pool:
        # Half before the import and half after it, in case the machine's speed drifts.
        bare = seconds(lambda: list(pool.map(embedder.embed, texts[::2])))
        recording, whole = _import(events, embedder)
        bare += seconds(lambda: list(pool.map(embedder.embed, texts[1::2])))
    count = len(events)
    return (
        f"{history}: {count:,} events. A second: {count / recording:.0f} findable by keyword, {count / whole:.0f} "
        f"enriched, {count / bare:.0f} through the bare embedder ({bare / whole:.0%})."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, help="files of events, as for `import jsonl`")
    parser.add_argument("--events", type=int, help="take only this many of each")
    arguments = parser.parse_args()
    for path in arguments.histories:
        print(measure(path, arguments.events), flush=True)
