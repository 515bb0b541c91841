"""`backstory serve` in a process of its own, for benchmarks that go over HTTP."""

import hmac
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO
from unittest.mock import patch

import httpx2

from backstory.cli.client import Client
from backstory.cli.main import main


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    url: str
    operator: Client

    def workspace(self, name: str) -> Client:
        return Client(self.url, self.operator.call("POST", "/v1/workspaces", {"name": name})["key"])

    def wait_until_idle(self) -> None:
        """An import is followed by jobs, such as the first summary of every topic."""

        def ticks() -> int:
            return sum(map(int, Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]))

        before = -100
        while (now := ticks()) - before > 15:
            before = now
            time.sleep(3)

    def peak_megabytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) // 1024


def start(home: Path, port: int = 0, environment: Mapping[str, str] | None = None, log: TextIO | None = None) -> Server:
    """Start `backstory serve` in a process of its own, and wait until it answers. Its warnings go to `log`."""
    command = [sys.executable, "-m", "benchmarks.server", "serve", "--port", str(port)]
    variables = os.environ | {"BACKSTORY_HOME": str(home), **(environment or {})}
    process = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=log, text=True)
    if not (found := process.stdout and re.search(r"http://\S+", process.stdout.readline())):
        raise SystemExit("The server did not start.")
    return Server(process, found[0], Client(found[0], (home / "default.key").read_text().strip()))


@contextmanager
def serving(home: Path, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run a server until the block ends."""
    server = start(home, 0, environment)
    try:
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


def deliver(http: httpx2.Client, source: Mapping[str, str], name: str, payload: Any) -> httpx2.Response:
    """Send a signed GitHub webhook."""
    body = json.dumps(payload).encode()
    signature = "sha256=" + hmac.digest(source["secret"].encode(), body, "sha256").hex()
    return http.post(
        source["webhook_url"], content=body, headers={"X-GitHub-Event": name, "X-Hub-Signature-256": signature}
    )


def settle(client: Client, pause: float = 0.5) -> None:
    while client.call("GET", "/v1/status")["pending"]:
        time.sleep(pause)


if __name__ == "__main__":
    if cache := os.environ.get("BENCHMARK_VECTORS"):
        from benchmarks.cached_embedder import CachedEmbedder

        patch("backstory.local.server.embedder_for", lambda _: CachedEmbedder(Path(str(cache)))).start()
    main()
