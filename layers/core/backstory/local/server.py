"""Assembling the local deployment, and taking it down in the reverse order."""

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import psycopg
import uvicorn

from backstory.api import webhooks
from backstory.api.app import build_api
from backstory.api.resolver import Resolver
from backstory.db import Database
from backstory.db.connection import Connection
from backstory.db.errors import translated_errors
from backstory.db.migrate import migrate
from backstory.domain.errors import Misconfigured, Unavailable
from backstory.local.asgi import Gateway
from backstory.local.home import Home
from backstory.local.postgres import LocalPostgres, installed_programs
from backstory.local.services import LocalServices
from backstory.local.vault import key_in
from backstory.local.worker import Worker
from backstory.models import Embedder, embedder_for
from backstory.receive import Receiver
from backstory.settings import Settings
from backstory.sources.refusals import Refusals
from backstory.workspaces import keys

logger = logging.getLogger(__name__)


@contextmanager
def running(settings: Settings, home: Home, port: int, *, load_model: bool) -> Iterator[str]:
    """Run the database, the worker and the HTTP server, and yield the server's address.

    Unless `load_model`, the embedding model is loaded when it is first needed.
    """
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        embedder = embedder_for(settings)
        connect = _connector(settings, home, stack)
        with translated_errors(), connect() as connection:
            migrate(connection)
        db = Database(connect)
        stack.callback(db.close)
        services = LocalServices(settings, db, embedder, vault_key=key_in(home), data_folder=home.path)
        _ensure_key(services, home)
        if load_model and settings.embedder == "local":
            _load(embedder)
        worker = Worker(services)
        worker.start()
        stack.callback(worker.stop)
        stack.enter_context(serving(services, listener))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Misconfigured(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _connector(settings: Settings, home: Home, stack: ExitStack) -> Callable[[], Connection]:
    """Return a function that connects to the user's own Postgres, or else to the one in the data folder."""
    if settings.database_url:
        url = settings.database_url.get_secret_value()
        try:
            psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            raise Misconfigured("BACKSTORY_DATABASE_URL: write it like postgresql://USER:PASSWORD@HOST/NAME") from None
        return partial(psycopg.connect, url, connect_timeout=10)
    postgres = LocalPostgres(home, installed_programs(settings.cache))
    stack.callback(postgres.leave)
    return postgres.connect


def _ensure_key(services: LocalServices, home: Home) -> None:
    """See to it that the data folder holds a valid key, with which this user's commands reach this server."""
    with home.lock("key"):
        key = home.read("default.key")
        while not (key and keys.adopt_operator_key(services.db, key, services.clock())):
            key = keys.generate()
            home.write("default.key", key)


def _load(embedder: Embedder) -> None:
    try:
        embedder.embed(["hello"])
    except Unavailable as error:
        logger.warning("%s Until it can be, search is by keyword only.", error)


def _build_receiver(services: LocalServices) -> Resolver:
    """Return a resolver with the route for webhooks alone."""
    app = Resolver()
    refusals = Refusals(services.vault, services.clock)
    webhooks.register(app, Receiver(services.secrets, services.inbox, services.clock, refusals))
    return app


@contextmanager
def serving(services: LocalServices, listener: socket.socket) -> Iterator[None]:
    """Serve the API on the listening socket, from a thread, until the block ends."""
    build_receiver = partial(_build_receiver, services)
    gateway = Gateway(partial(build_api, services), services.traffic, services.public_url, build_receiver)
    config = uvicorn.Config(
        gateway,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        while thread.is_alive() and not server.started:
            time.sleep(0.005)
        yield
    finally:
        server.should_exit = True
        thread.join()
