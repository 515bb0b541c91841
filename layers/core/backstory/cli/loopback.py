"""One HTTP request to a server on this machine.

Importing httpx takes several times as long as a search, and even `http.client` about as long, for TLS and for parsing
mail. Neither is needed here, and in HTTP/1.0 a response is simply all that comes until the connection is closed.
"""

import json
import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

_LEFT_AS_THEY_ARE = "%/?:@!$&'()*+,;="  # in a path and query, some of which is quoted already
_SUCCESSES = range(200, 300)


class LoopbackResponse(NamedTuple):
    """A response, with the names that httpx gives its parts."""

    url: str
    status_code: int
    reason_phrase: str
    headers: Mapping[str, str]  # by their names in lower case
    content: bytes

    @property
    def is_success(self) -> bool:
        return self.status_code in _SUCCESSES

    def json(self) -> Any:
        return json.loads(self.content)


def send(method: str, url: str, content: bytes, headers: Mapping[str, str], timeout: float) -> LoopbackResponse:
    """Send a request on a connection of its own.

    Raises `OSError` if no whole response comes, and `ValueError` if the port is none.
    """
    parts = urlsplit(url)
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    fields = {"Host": parts.netloc, "Content-Length": len(content), **headers}
    lines = [f"{method} {quote(target, safe=_LEFT_AS_THEY_ARE, errors='replace')} HTTP/1.0"]
    lines += [f"{name}: {value}" for name, value in fields.items()]
    with socket.socket() as connection:
        connection.settimeout(timeout)
        connection.connect((parts.hostname, parts.port or 0))
        with suppress(ConnectionError):  # a server may refuse a large body before it has read it
            connection.sendall("\r\n".join([*lines, "", ""]).encode() + content)
        return _response(url, _received(connection))


def _received(connection: socket.socket) -> bytes:
    """Return all that the server sends."""
    pieces = []
    with suppress(ConnectionResetError):  # which is how a server ends that has left a body unread
        while piece := connection.recv(1 << 16):
            pieces.append(piece)
    return b"".join(pieces)


def _response(url: str, received: bytes) -> LoopbackResponse:
    head, blank_line, content = received.partition(b"\r\n\r\n")
    status_line, *header_lines = head.decode("latin-1").split("\r\n")
    version, _, outcome = status_line.partition(" ")
    status, _, reason = outcome.partition(" ")
    if not (blank_line and version.startswith("HTTP/") and status.isdecimal()):
        raise ConnectionError("no HTTP response came")
    fields = (line.partition(":") for line in header_lines)
    headers = {name.lower(): value.strip() for name, _, value in fields}
    if len(content) < int(headers.get("content-length", 0)):
        raise ConnectionError("the response was cut short")
    return LoopbackResponse(url, int(status), reason, headers, content)
