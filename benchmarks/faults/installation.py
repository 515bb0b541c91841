"""A server and its Postgres in a data folder, either of which can be killed."""

import os
import signal
import socket
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

import psycopg

from backstory.db import Database, Transaction
from backstory.local.home import Home
from backstory.local.postgres import LocalPostgres, installed_programs
from benchmarks.server import start

_WORKSPACE = 1


class Installation:
    def __init__(self, home: Path, environment: Mapping[str, str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self._home = home
        self._environment = environment
        self._log = home.with_suffix(".log").open("w")
        self.server = start(home, self._port, environment, self._log)
        self.key = (home / "default.key").read_text().strip()
        self._postgres = LocalPostgres(Home.at(home), installed_programs(None))
        # `LocalPostgres.connect` would start a dead Postgres again, which is the server's job.
        self._db = Database(lambda: psycopg.connect(self._postgres.conninfo()))

    def reading(self) -> AbstractContextManager[Transaction]:
        """Begin a transaction that sees one moment of the workspace. It raises `Unavailable` while Postgres is dead."""
        return self._db.transaction(_WORKSPACE, snapshot=True)

    def kill_and_restart_server(self) -> None:
        """Kill the server, and with it the worker, and start another at the same address."""
        self.server.process.kill()
        self.server.process.wait()
        self.server = start(self._home, self._port, self._environment, self._log)

    def kill_postgres(self) -> None:
        """End Postgres with no checkpoint, so that it must recover."""
        os.kill(int((self._home / "postgres/postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        time.sleep(0.5)  # until its connections are gone too, so that the same death is not counted again

    def close(self) -> None:
        self.server.process.terminate()
        self.server.process.wait()
        self._db.close()
        self._postgres.leave()
        self._log.close()
