"""The Postgres server in the data folder. Any process starts it, and the last one to leave stops it.

It listens on loopback only and asks for a password that only the folder's owner can read. The superuser has none.
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo

from backstory.db.connection import Connection
from backstory.db.errors import DatabaseUnavailable
from backstory.domain.errors import Misconfigured
from backstory.local import conda
from backstory.local.home import Home

_OWNER = "backstory"
_PATIENCE_SECONDS = 120  # recovery after a crash in a large import
_MEGABYTES_OF_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    # A large workspace's vector graph must fit. Buffers that are never used take no memory.
    "shared_buffers": f"{_MEGABYTES_OF_MEMORY // 4}MB",
    "work_mem": "16MB",
    "max_wal_size": "2GB",
    "log_min_error_statement": "panic",  # statements hold users' text
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def installed_programs(cache: Path | None) -> Path:
    """Return the folder of Postgres's programs, fetching them on the first run."""
    # A data folder opens only under the major version that made it.
    return conda.installed("postgresql-18", ["postgresql 18.*", "pgvector >=0.8"], cache)


class LocalPostgres:
    def __init__(self, home: Home, programs: Path, *, durable: bool = True) -> None:
        self._settings = _SETTINGS if durable else _SETTINGS | {"fsync": "off", "shared_buffers": "128MB"}
        self._home = home
        self._programs = programs
        self._data = home.path / "postgres"
        self._child: subprocess.Popen[bytes] | None = None
        with home.lock("postgres-control"):
            self._membership = home.try_lock("postgres-users", shared=True)

    def connect(self) -> Connection:
        """Connect to the server, first starting it if it is not running or has died."""
        with suppress(psycopg.OperationalError):
            return psycopg.connect(self.conninfo())
        with self._home.lock("postgres-control"):
            if self._membership is None:
                raise DatabaseUnavailable("The database is being stopped.")
            try:
                return self._connect_once_started()
            except OSError as error:  # such as a full disk
                raise DatabaseUnavailable(f"Postgres could not be started: {error}") from error

    def conninfo(self) -> str:
        """Return the running server's connection string, or raise `OperationalError` if it is not running."""
        port = self._home.read("postgres.port")
        password = self._home.read("postgres.password")
        if not (port and self._home.is_locked("postgres")):
            raise psycopg.OperationalError("the server is not running")
        return make_conninfo(
            host="127.0.0.1",
            port=port,
            user=_OWNER,
            dbname=_OWNER,
            password=password,
            sslmode="disable",
            gssencmode="disable",
            connect_timeout=10,
        )

    def leave(self) -> None:
        """Stop using the server, and stop the server if no other process uses it."""
        with self._home.lock("postgres-control"):
            if self._membership:
                self._membership.close()
                self._membership = None
            if alone := self._home.try_lock("postgres-users"):
                with alone:
                    self._stop()

    def _connect_once_started(self) -> Connection:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        started = False
        while True:
            if not self._home.is_locked("postgres"):
                if started:
                    log = (self._home.read("postgres.log") or "").splitlines()
                    raise DatabaseUnavailable(f"Postgres did not start: {' '.join(log[-3:])}")
                started = self._start()
            try:
                return psycopg.connect(self.conninfo())
            except psycopg.OperationalError as error:
                if time.monotonic() > deadline or "password" in str(error):
                    raise
                time.sleep(0.05)

    def _start(self) -> bool:
        """Start the server. Returns False if it is running already."""
        if not self._data.exists():
            self._create()
        # Postgres inherits this lock, so it is held exactly while any of the server's processes lives.
        if (alive := self._home.try_lock("postgres")) is None:
            return False
        with alive, (self._home.path / "postgres.log").open("wb") as log:
            (self._data / "postmaster.pid").unlink(missing_ok=True)  # its number may be another program's by now
            port = _free_port()
            self._home.write("postgres.port", str(port))
            options = [f"--{name}={value}" for name, value in (self._settings | {"port": str(port)}).items()]
            self._child = subprocess.Popen(
                **self._command(self._data, "postgres", options),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[alive.fileno()],
                start_new_session=True,  # Ctrl-C is for us, and we stop it after its clients
            )
        return True

    def _stop(self) -> None:
        if self._home.is_locked("postgres"):
            with suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int((self._data / "postmaster.pid").read_text().split()[0]), signal.SIGINT)
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while self._home.is_locked("postgres") and time.monotonic() < deadline:
                time.sleep(0.02)
        if self._child:
            self._child.wait(_PATIENCE_SECONDS)

    def _create(self) -> None:
        """Create the database cluster. It is made aside and then renamed, so that a crash leaves no half-made one."""
        draft = self._home.path / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            account = _unprivileged_account()
            os.chown(draft, account.pw_uid, account.pw_gid)
        password = secrets.token_hex(24)
        self._home.write("postgres.password", password)
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        self._run(draft, "initdb", ["--username=postgres", "--auth=reject", *locale])
        (draft / "pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
        script = f"""
            create extension vector
            create role {_OWNER} login createrole createdb password '{password}'
            create database {_OWNER} owner {_OWNER}
        """
        self._run(draft, "postgres", ["--exit_on_error=on", "template1"], script.strip() + "\n", mode=["--single"])
        draft.rename(self._data)

    def _run(self, data: Path, program: str, options: list[str], script: str = "", mode: Sequence[str] = ()) -> None:
        command = self._command(data, program, options, mode)
        try:
            subprocess.run(**command, input=script, text=True, capture_output=True, check=True)
        except subprocess.CalledProcessError as error:
            raise Misconfigured(f"The database could not be created in {data}: {error.stderr.strip()}") from None
        except PermissionError as error:
            raise Misconfigured(f"{error}. Set BACKSTORY_CACHE to a folder that all users can read.") from None

    def _command(self, data: Path, program: str, options: list[str], mode: Sequence[str] = ()) -> dict[str, Any]:
        """Return the arguments for `subprocess` that run one of Postgres's programs on a data folder."""
        # The folder is named through the working directory: its real path may be too long for Postgres,
        # or lie inside root's home, which the account that Postgres runs as cannot enter.
        through_cwd = Path("/proc/self/cwd")
        arguments = [self._programs / program, *mode, "-D", through_cwd if through_cwd.exists() else data, *options]
        command: dict[str, Any] = {"args": arguments, "cwd": data, "env": {"LC_ALL": "C", "PATH": os.defpath}}
        if os.geteuid() == 0:
            owner = data.stat()
            command |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
        return command


def _unprivileged_account() -> pwd.struct_passwd:
    """Return an account for Postgres to run as, since it refuses to run as root."""
    for name in ("backstory", "postgres", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise Misconfigured("Postgres cannot run as root. Create an account for it: `useradd --system backstory`.")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
