"""Calling a server on this machine without an HTTP library."""

import socket
import threading

import pytest

from backstory.cli.client import Refused, call
from backstory.domain.errors import Unavailable
from tests.support.loopback import serving


@pytest.fixture
def point_at(monkeypatch):
    monkeypatch.setenv("BACKSTORY_KEY", "a-key")
    return lambda url: monkeypatch.setenv("BACKSTORY_URL", url)


def test_a_request_arrives_whole_under_the_path_of_the_address(point_at):
    def echo(request):
        return 200, [request.path, request.query, request.headers["authorization"], request.json]

    with serving(echo) as url:
        point_at(f"{url}/stage/")
        reply = call("POST", "/v1/é b\r\n", {"text": "ü" * 100_000}, ref="api#1&2")

    assert reply == ["/stage/v1/%C3%A9%20b", {"ref": "api#1&2"}, "Bearer a-key", {"text": "ü" * 100_000}]


def test_a_busy_server_is_asked_again(point_at):
    replies = iter([(503, {"detail": "Waking."}, {"Retry-After": "0"}), (200, "awake")])

    with serving(lambda _: next(replies)) as url:
        point_at(url)
        assert call("GET", "/v1/status") == "awake"


def test_a_refusal_that_comes_before_the_body_is_read_is_heard(terminal, monkeypatch):
    for name in ("BACKSTORY_URL", "BACKSTORY_KEY"):
        monkeypatch.setenv(name, terminal.environment[name])

    with pytest.raises(Refused) as refusal:
        call("POST", "/v1/search", {"query": "x" * 40_000_000})
    assert refusal.value.status == 413


@pytest.mark.parametrize("sent", [b"", b"SSH-2.0\r\n\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n12"])
def test_what_is_no_whole_response_counts_as_no_answer(point_at, sent):
    def answer(listener):
        with listener.accept()[0] as connection:
            connection.recv(1000)
            connection.sendall(sent)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, args=[listener], daemon=True).start()
        point_at(f"http://127.0.0.1:{listener.getsockname()[1]}")
        with pytest.raises(Unavailable, match="does not answer"):
            call("GET", "/v1/status")
