"""Transactions under the application's role, each confined to one workspace."""

import json
import select
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from queue import Empty, LifoQueue
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import psycopg
from pgvector.psycopg import register_vector
from psycopg import sql
from psycopg.rows import RowFactory, namedtuple_row
from psycopg.types.json import Jsonb

from backstory.db.arrays import Bigints, BigintsDumper
from backstory.db.errors import Deadlock, translated_errors
from backstory.db.rows import typed_row
from backstory.db.statements import compose

Connection = psycopg.Connection[Any]
T = TypeVar("T")
Later = Callable[[], T]  # the result of a statement that was queued inside `Transaction.together`
Statement = str | bytes | sql.Composed

SEARCH_PATH = "backstory, public, extensions"
_SECONDS_TRUSTED = 5  # for which an idle connection is taken to be alive
_RETRIES = 3
_LONGEST_ROLE_PREFIX = 50
_SESSION_SETTINGS = {
    "search_path": SEARCH_PATH,
    "timezone": "UTC",
    "client_encoding": "UTF8",
    "jit": "off",  # compiling takes longer than any of our queries
    "max_parallel_workers_per_gather": "0",  # and so does starting a worker
    "random_page_cost": "1.1",
    "work_mem": "16MB",  # as on a laptop, where the figures are measured; Postgres's own default is 4 MB
    "plan_cache_mode": "force_custom_plan",  # workspaces differ in size by orders of magnitude
    "idle_session_timeout": "2min",  # a frozen Lambda's connection would keep Aurora awake
    "idle_in_transaction_session_timeout": "2min",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "120",
}
_KEEP_PLANS = """
    select set_config('plan_cache_mode', 'force_generic_plan', true) as plans,
        set_config('enable_seqscan', 'off', true) as scans  -- a kept plan must not count on a table staying small
"""


def application_role(connection: Connection) -> str:
    """Return the name of the role that the application runs as.

    Roles are shared by a whole server, so each database has its own.
    """
    return f"{connection.info.dbname[:_LONGEST_ROLE_PREFIX]}_reader_writer"


def as_json(value: object) -> Jsonb:
    """Wrap a value as a `jsonb` parameter. With `jsonb_to_recordset`, many rows are so written in one statement."""
    return Jsonb(value, dumps=partial(json.dumps, default=str, ensure_ascii=False))


class Transaction:
    """Runs statements in one workspace. They take named parameters, and `%(workspace)s` is always given."""

    def __init__(self, connection: Connection, workspace_id: int) -> None:
        self._connection = connection
        self.workspace_id = workspace_id
        # What is costly to read. A transaction has its own, since what it sees may never be committed.
        self.cache: dict[str, Any] = {}

    def run(self, statement: Statement, **parameters: object) -> int:
        """Run a statement, and return how many rows it changed."""
        return self._execute(statement, parameters).rowcount

    def rows(self, row_type: type[T], statement: Statement, /, **parameters: object) -> list[T]:
        """Return the rows as `row_type`: a dataclass, named tuple or model whose fields are the columns' names."""
        return self.rows_later(row_type, statement, **parameters)()

    def row(self, row_type: type[T], statement: Statement, /, **parameters: object) -> T | None:
        """Return the first row as `row_type`, or None if there is none."""
        return next(iter(self.rows(row_type, statement, **parameters)), None)

    def rows_later(self, row_type: type[T], statement: Statement, /, **parameters: object) -> Later[list[T]]:
        """Queue a statement inside `together`. The function returned gives its rows once that block has ended."""
        return self._execute(statement, parameters, typed_row(row_type)).fetchall

    def all(self, statement: Statement, **parameters: object) -> list[Any]:
        """Return rows of no particular type. New code uses `rows`."""
        return self._execute(statement, parameters).fetchall()

    def one(self, statement: Statement, **parameters: object) -> Any:
        """Return the first row, of no particular type, or None. New code uses `row`."""
        return self._execute(statement, parameters).fetchone()

    def column(self, statement: Statement, **parameters: object) -> list[Any]:
        """Return the first column of every row."""
        return [row[0] for row in self._execute(statement, parameters).fetchall()]

    def value(self, statement: Statement, **parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        row = self._execute(statement, parameters).fetchone()
        return row[0] if row else None

    def later(self, statement: Statement, **parameters: object) -> Later[list[Any]]:
        """Queue a statement as `rows_later` does, with rows of no particular type. New code uses `rows_later`."""
        return self._execute(statement, parameters).fetchall

    def together(self, *, probing: bool = False) -> AbstractContextManager[object]:
        """Send all the statements of a block in one round trip.

        `probing` says that they only look ids up. That costs less than planning it, so their plans may be kept.
        """
        return self._connection.pipeline()

    def keep_plans(self) -> None:
        """Say, inside `together`, that the rest of the block is `probing`. A transaction plans each anew regardless."""

    def _execute(
        self, statement: Statement, parameters: dict[str, object], row_factory: RowFactory[Any] = namedtuple_row
    ) -> psycopg.Cursor[Any]:
        # The driver would send a tuple as a record.
        arrays = {name: list(value) for name, value in parameters.items() if isinstance(value, tuple)}
        cursor = self._connection.cursor(row_factory=row_factory)
        return cursor.execute(statement, {"workspace": self.workspace_id} | parameters | arrays, binary=True)


class _Statements(Transaction):
    """Holds a connection only while a statement runs."""

    def __init__(
        self, borrow: Callable[[], AbstractContextManager[Connection]], workspace_id: int, cache: dict[str, Any]
    ) -> None:
        self._borrow = borrow
        self.cache = cache
        self._in_pipeline = False
        self._keeps_plans = False
        self.workspace_id = workspace_id

    @contextmanager
    def together(self, *, probing: bool = False) -> Iterator[object]:
        """Hold one connection for the block, and send its statements in one round trip."""
        with self._borrow() as self._connection, self._connection.pipeline():
            self._in_pipeline = True
            try:
                if probing:
                    self.keep_plans()
                yield None
            finally:
                self._in_pipeline = False
                self._keeps_plans = False

    def keep_plans(self) -> None:
        """Have Postgres keep the plans of the block's further statements."""
        if not self._keeps_plans:
            self._connection.execute(_KEEP_PLANS)
            self._keeps_plans = True

    def _execute(
        self, statement: Statement, parameters: dict[str, object], row_factory: RowFactory[Any] = namedtuple_row
    ) -> psycopg.Cursor[Any]:
        if self._in_pipeline:
            return super()._execute(statement, parameters, row_factory)
        with self._borrow() as self._connection:
            return super()._execute(statement, parameters, row_factory)


class Database:
    """Reuses connections, one for each concurrent transaction: so one in a Lambda function.

    psycopg's own pool is not used because it keeps connections alive from background threads,
    and an idle deployment must let them go.
    """

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        # By workspace, why its latest search was not logged. In memory, as the database has just refused a write.
        self.search_log_failures: dict[int, str] = {}
        self._cache: dict[str, Any] = {}  # shared by all statements, of every workspace
        self._idle: LifoQueue[Connection] = LifoQueue()
        self._workspace_of: WeakKeyDictionary[Connection, int] = WeakKeyDictionary()
        self._last_used: WeakKeyDictionary[Connection, float] = WeakKeyDictionary()

    @contextmanager
    def transaction(self, workspace_id: int = 0, *, snapshot: bool = False) -> Iterator[Transaction]:
        """Run a block in a transaction, which commits unless the block raises.

        With no workspace, row-level security hides every tenant's rows. A `snapshot` reads one moment's data.
        """
        begin = compose(
            "begin {mode}; set local backstory.workspace = {workspace}",
            mode="isolation level repeatable read read only" if snapshot else "",
            workspace=str(int(workspace_id)),  # two statements sent as one can take no parameters
        )
        with self._connection(lambda connection: connection.execute(begin, prepare=False)) as connection:
            try:
                yield Transaction(connection, workspace_id)
                connection.commit()
            except BaseException:
                with suppress(psycopg.Error):
                    connection.rollback()
                raise

    def retrying(self, workspace_id: int, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a transaction, and again if that loses a deadlock. Return what it returns."""
        for _ in range(_RETRIES):
            with suppress(Deadlock), self.transaction(workspace_id) as tx:
                return work(tx)
        with self.transaction(workspace_id) as tx:
            return work(tx)

    def statements(self, workspace_id: int | None) -> Transaction:
        """Return a `Transaction` whose statements each stand alone, which saves beginning and committing.

        Pass None only to call a function that decides the workspace itself.
        """

        def enter(connection: Connection) -> None:
            """Set the connection's workspace, unless it has it. That is also the test of a doubtful connection."""
            current = self._workspace_of.get(connection, 0)
            wanted = current if workspace_id is None else workspace_id
            if wanted != current or not self._seems_alive(connection):
                connection.execute("select set_config('backstory.workspace', %s, false)", [str(wanted)])
                self._workspace_of[connection] = wanted

        return _Statements(partial(self._connection, enter), workspace_id or 0, self._cache)

    def close(self) -> None:
        """Close the idle connections. The next statement opens a new one."""
        while connection := self._take_idle():
            connection.close()

    @contextmanager
    def _connection(self, enter: Callable[[Connection], object]) -> Iterator[Connection]:
        """Lend a connection that `enter` has prepared, and keep it for reuse afterwards."""
        with translated_errors():
            connection = self._entered(enter)
            try:
                yield connection
            finally:
                if not connection.closed:
                    self._last_used[connection] = time.monotonic()
                    self._idle.put(connection)

    def _entered(self, enter: Callable[[Connection], object]) -> Connection:
        """Return an idle connection on which `enter` succeeds, or else a new one."""
        while connection := self._take_idle():
            try:
                enter(connection)
            except psycopg.Error:  # it timed out, or the server restarted
                connection.close()
            else:
                return connection
        connection = self._open()
        enter(connection)
        return connection

    def _seems_alive(self, connection: Connection) -> bool:
        """Guess, without a round trip, whether a connection still works.

        A server that hangs up says so, unasked; but a frozen Lambda may have missed that.
        """
        incoming = select.poll()
        incoming.register(connection.fileno(), select.POLLIN)
        idle_seconds = time.monotonic() - self._last_used.get(connection, 0)
        return idle_seconds < _SECONDS_TRUSTED and not incoming.poll(0)

    def _take_idle(self) -> Connection | None:
        try:
            return self._idle.get_nowait()
        except Empty:
            return None

    def _open(self) -> Connection:
        """Connect, and take on the application's role and settings."""
        connection = self._connect()
        connection.autocommit = True
        settings = _SESSION_SETTINGS | {"role": application_role(connection)}
        connection.execute("select set_config(key, value, false) from jsonb_each_text(%s)", [Jsonb(settings)])
        register_vector(connection)
        connection.adapters.register_dumper(Bigints, BigintsDumper)
        connection.row_factory = namedtuple_row
        return connection
