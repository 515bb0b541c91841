"""An ASGI application that stands where API Gateway does: it turns each request into the gateway's event."""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, LifoQueue
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.typing import LambdaContext

from backstory.api.problems import problem
from backstory.api.resolver import Resolver
from backstory.domain import limits
from backstory.local.traffic import Traffic

Message = MutableMapping[str, Any]
Send = Callable[[Message], Awaitable[None]]
_THREADS = 12
_MOST_BYTES_KEPT = limits.WEBHOOK_BYTES + 1  # more than any route takes
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_IMPORTS = ("/v1/events", "/v1/imports")
_WEBHOOKS = "/webhooks/"
_TUNNELLED = (_WEBHOOKS, "/slack/")  # these come under any name, and prove themselves by a signature


class _Resolvers:
    """Threads that answer requests. A resolver takes one request at a time, so each thread borrows its own."""

    def __init__(self, build: Callable[[], Resolver], name: str) -> None:
        self._build = build
        self._threads = ThreadPoolExecutor(_THREADS, name)
        self._idle: LifoQueue[Resolver] = LifoQueue()
        self._idle.put(build())

    async def answer(self, scope: Message, headers: dict[str, str], body: bytes) -> dict[str, Any]:
        """Return the reply to a request, in the gateway's form."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._resolve, scope, headers, body)

    def _resolve(self, scope: Message, headers: dict[str, str], body: bytes) -> dict[str, Any]:
        headers.setdefault("x-forwarded-proto", "http")
        event = gateway_event(scope["method"], scope["path"], scope["query_string"].decode("latin-1"), headers, body)
        try:
            resolver = self._idle.get_nowait()
        except Empty:
            resolver = self._build()
        try:
            return resolver.resolve(event, LambdaContext())
        finally:
            self._idle.put(resolver)


class Gateway:
    """Serves the API's resolver over ASGI.

    Webhooks have their own threads, so that they never queue behind slow requests. `build_receiver` makes their
    resolvers: one with that route alone is quick to make, which matters when several webhooks come at once.
    """

    def __init__(
        self,
        build: Callable[[], Resolver],
        traffic: Traffic,
        public_url: str | None = None,
        build_receiver: Callable[[], Resolver] | None = None,
    ) -> None:
        self._traffic = traffic
        public = urlsplit((public_url or "").lower())
        self._hosts = {*_LOOPBACK, _without_port(public.netloc)} - {""}
        self._public_origin = re.sub(":(80|443)$", "", f"{public.scheme}://{public.netloc}") if public_url else None
        self._api = _Resolvers(build, "request")
        self._receivers = _Resolvers(build_receiver or build, "webhook")

    async def __call__(self, scope: Message, receive: Callable[[], Awaitable[Message]], send: Send) -> None:
        body = await _read_body(receive)
        if body is None:
            return
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if refusal := self._refusal(scope["path"], headers):
            await _reply(send, {"statusCode": refusal.status_code, "headers": refusal.headers, "body": refusal.body})
        elif scope["path"].startswith(_WEBHOOKS):
            with self._traffic.webhook():
                await _reply(send, await self._receivers.answer(scope, headers, body))
        else:
            is_import = scope["path"] in _IMPORTS
            with self._traffic.import_batch() if is_import else self._traffic.request():
                reply = await self._api.answer(scope, headers, body)
            await _reply(send, reply)

    def _refusal(self, path: str, headers: dict[str, str]) -> Response[str] | None:
        """Return a 403 for a request that another web site may have caused, and otherwise None."""
        if path.startswith(_TUNNELLED):
            return None
        host = headers.get("host", "").lower()
        origin = headers.get("origin")
        if _without_port(host) not in self._hosts:  # a site can point its own name at this machine
            return problem(
                403, "This server does not answer to that host name. Use 127.0.0.1, or set BACKSTORY_PUBLIC_URL to it."
            )
        if origin is not None and origin.lower() not in (f"http://{host}", self._public_origin):
            return problem(403, "Pages of other sites may not call this server. Open its own page instead.")
        return None


async def _reply(send: Send, reply: dict[str, Any]) -> None:
    """Send a reply that is in the gateway's form."""
    content = base64.b64decode(reply["body"]) if reply.get("isBase64Encoded") else (reply["body"] or "").encode()
    headers = [(name.encode(), value.encode()) for name, value in reply["headers"].items()]
    headers.append((b"content-length", b"%d" % len(content)))
    await send({"type": "http.response.start", "status": reply["statusCode"], "headers": headers})
    await send({"type": "http.response.body", "body": content})


async def _read_body(receive: Callable[[], Awaitable[Message]]) -> bytes | None:
    """Read a request's body, or give None if the sender hung up.

    Of a huge one, enough is kept for its route to refuse it and name its own limit.
    The rest is read and dropped, or the sender would not see that refusal.
    """
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message["body"][: _MOST_BYTES_KEPT - len(body)]
        if not message.get("more_body"):
            return bytes(body)


def _without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host)


def gateway_event(method: str, path: str, query: str, headers: dict[str, str], body: bytes) -> dict[str, Any]:
    """Return the event that API Gateway makes of a request, in the HTTP API's payload format 2.0."""
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "queryStringParameters": dict(parse_qsl(query)),
        "headers": headers,
        "requestContext": {"stage": "$default", "requestId": "local", "http": {"method": method, "path": path}},
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }
