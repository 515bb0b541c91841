"""How a laptop's server shares its threads and cores between webhooks, imports, questions and the worker."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import psycopg

from backstory.local.server import serving
from backstory.local.traffic import Traffic
from backstory.local.worker import Worker
from backstory.models.interruption import pause_with
from backstory.models.onnx_embedder import OnnxEmbedder
from backstory.work.enrichment_queue import BATCH_SIZE
from tests.support.team import event
from tests.support.terminal import eventually

_API_THREADS = 12
_WAITING = "select count(*) from pg_locks where not granted and relation = 'backstory.observations'::regclass"


@contextmanager
def working(team):
    worker = Worker(team.services)
    worker.start()
    try:
        yield
    finally:
        worker.stop()


def test_a_webhook_is_answered_while_every_thread_of_the_api_is_taken(team):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        serving(team.services, listener),
        httpx2.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60) as http,
        ThreadPoolExecutor(_API_THREADS) as askers,
        psycopg.connect(team.address) as blocker,
    ):
        blocker.execute("lock table backstory.observations")
        for number in range(_API_THREADS):
            request = {"events": [event(f"e{number}", "Held up")]}
            askers.submit(http.post, "/v1/events", json=request, headers={"authorization": f"Bearer {team.key}"})
        eventually(lambda: blocker.execute(_WAITING).fetchone()[0] == _API_THREADS)

        reply = http.post(f"/webhooks/{'0' * 32}", content=b"{}")

    assert "No source has this address" in reply.json()["detail"]


def test_history_is_enriched_while_an_import_is_still_being_recorded(team, monkeypatch):
    monkeypatch.setattr("backstory.local.worker._SECONDS_HISTORY_YIELDS", 3600)
    history = [event(f"e{number}", f"Tune cache {number}") for number in range(2 * BATCH_SIZE)]
    team.send(*history, settle=False)

    with team.services.traffic.import_batch(), working(team):
        eventually(lambda: team.status()["pending"] == 0)

    assert team.rows("select count(distinct observation_id) from embeddings") == [(len(history),)]


def test_the_worker_goes_on_though_a_webhook_is_never_acknowledged():
    traffic = Traffic()
    waiter = threading.Thread(target=traffic.give_way_to_webhooks, daemon=True)

    with traffic.webhook():
        waiter.start()
        waiter.join(30)

        assert not waiter.is_alive()


def test_the_embedder_pauses_before_each_text():
    pauses = []

    def embed():
        pause_with(lambda: pauses.append(True))
        OnnxEmbedder().embed(["one", "two", "three"])

    with ThreadPoolExecutor(1) as thread:
        thread.submit(embed).result()

    assert len(pauses) == 3
