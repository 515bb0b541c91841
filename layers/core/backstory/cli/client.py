"""Calling the API: a deployment's, the local server's, or that of a server started for one command."""

import json
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

from backstory.cli import loopback
from backstory.cli.output import waiting
from backstory.domain.errors import BackstoryError, Misconfigured, Unavailable
from backstory.local.home import DEFAULT_PORT, Home

if TYPE_CHECKING:
    import httpx2

    Response = httpx2.Response | loopback.LoopbackResponse

_Response = TypeVar("_Response", bound="Response")

logger = logging.getLogger(__name__)
_THIS_MACHINE = "http://127.0.0.1:"
_TIMEOUT_SECONDS = 120
_PATIENCE_SECONDS = 90  # a database that has slept for a day takes over 30 s to wake
_USUAL_PAUSE_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 30
_WORTH_RETRYING = (429, 502, 503, 504)
_EXIT_CODE_OF_SIGNALS = 128  # as in a shell, the signal's number is added


class Refused(BackstoryError):
    """The API answered with an error."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Client:
    """Calls the API at one address with one key."""

    def __init__(self, url: str, key: str, *, temporary: bool = False) -> None:
        if not (key.isascii() and key.isprintable()):
            raise Misconfigured("BACKSTORY_KEY holds characters that no key has.")
        self.url = url
        self.temporary = temporary  # the server ends with this command
        self._authorization = {"Authorization": f"Bearer {key}"}
        self._opened = ExitStack()

    @cached_property
    def _http(self) -> "httpx2.Client":
        import httpx2

        is_local = self.url.startswith(_THIS_MACHINE)
        http = httpx2.Client(
            base_url=self.url,
            headers=self._authorization,
            timeout=_TIMEOUT_SECONDS,
            trust_env=not is_local,
            verify=not is_local,
        )
        self._opened.callback(http.close)
        return http

    def close(self) -> None:
        self._opened.close()

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Return the JSON of the reply, or raise `Refused`."""
        return content_of(self.request(method, path, body))

    def request(
        self, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None
    ) -> "httpx2.Response":
        """Return the response, whatever its status, after waiting out a sleeping database or a throttled gateway."""
        import httpx2

        content = None if body is None else encoded(body)
        try:
            return _patiently(partial(self._http.request, method, path, content=content, headers=headers))
        except httpx2.TransportError as error:
            raise self._unanswered(error) from None

    def _unanswered(self, error: Exception) -> Unavailable:
        advice = "Check BACKSTORY_URL, or start `backstory serve`."
        return Unavailable(f"Backstory does not answer at {self.url} ({error}). {advice}")


class _LoopbackClient(Client):
    """A client of a server on this machine, whose calls do not wait for httpx to be imported."""

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Return the JSON of the reply, or raise `Refused`."""
        url = f"{self.url.rstrip('/')}/{path.lstrip('/')}"
        content = b"" if body is None else encoded(body)
        try:
            response = _patiently(partial(loopback.send, method, url, content, self._authorization, _TIMEOUT_SECONDS))
        except (OSError, ValueError) as error:
            raise self._unanswered(error) from None
        return content_of(response)


def _patiently(send: Callable[[], _Response]) -> _Response:
    """Send a request until its response is not worth retrying, or time is up."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    has_told = False
    while True:
        response = send()
        if response.status_code not in _WORTH_RETRYING or time.monotonic() > deadline:
            return response
        if not has_told:
            logger.info("%s Trying again…", _detail(response))
            has_told = True
        time.sleep(_pause_seconds(response))


def _pause_seconds(response: "Response") -> int:
    asked = response.headers.get("retry-after", "")
    return min(int(asked), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else _USUAL_PAUSE_SECONDS


def encoded(body: object) -> bytes:
    """Return compact JSON in UTF-8."""
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def content_of(response: "Response") -> Any:
    """Return the JSON of a successful response, or raise `Refused`."""
    if not response.is_success:
        raise Refused(response.status_code, _detail(response))
    try:
        return response.json()
    except ValueError:
        raise Misconfigured(f"{response.url} did not answer as Backstory does. Check BACKSTORY_URL.") from None


def _detail(response: "Response") -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        return f"{response.url} answered {response.status_code} {response.reason_phrase}."


def call(method: str, path: str, body: Mapping[str, object] | None = None, **query: object) -> Any:
    """Connect, make one call, and return the JSON of its reply. Fields and parameters that are None are left out."""
    if parameters := _without_none(query):
        path = f"{path}?{urlencode(parameters, errors='replace')}"
    fields = None if body is None else _without_none(body)
    with connected() as client, waiting():
        return client.call(method, path, fields)


def _without_none(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


@contextmanager
def connected() -> Iterator[Client]:
    """Give a client of BACKSTORY_URL; or else of this machine's server, which is started for the while if need be."""
    url = os.environ.get("BACKSTORY_URL", "").strip()
    key = os.environ.get("BACKSTORY_KEY", "").strip()
    is_temporary = False
    with ExitStack() as stack:
        if url:
            _check_remote(url, key)
        else:
            home = Home.named_by_environment()
            served_at = home.served_at()
            is_temporary = not served_at
            url = served_at or stack.enter_context(_temporary_server(home))
            key = key or home.read("default.key") or ""
        kind = _LoopbackClient if url.startswith(_THIS_MACHINE) else Client
        yield stack.enter_context(closing(kind(url, key, temporary=is_temporary)))


def operator_client(home: Home, url: str) -> Client:
    """Return a client of this machine's default workspace, whatever BACKSTORY_URL and BACKSTORY_KEY say."""
    return Client(url, home.read("default.key") or "")


def _check_remote(url: str, key: str) -> None:
    if not url.startswith(("http://", "https://")):
        raise Misconfigured("BACKSTORY_URL must start with https:// or http://.")
    if not key:
        raise Misconfigured("BACKSTORY_URL is set, so BACKSTORY_KEY is needed too.")


@contextmanager
def _temporary_server(home: Home) -> Iterator[str]:
    """Run a server on a free port, and give its address."""
    from backstory.local.server import running
    from backstory.settings import load_settings

    exit_on_termination()
    settings = load_settings()
    # A webhook address made now must be the one that `serve` will answer on.
    settings = settings.model_copy(update={"public_url": settings.public_url or f"http://127.0.0.1:{DEFAULT_PORT}"})
    with ExitStack() as stack:
        with waiting("Starting the database…"):
            url = stack.enter_context(running(settings, home, port=0, load_model=False))
        yield url


def exit_on_termination() -> None:
    """Have a signal to stop raise `SystemExit`, so that whatever was started is stopped on the way out."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signals.append(signal.SIGHUP)

    def leave(number: int, _: object) -> None:
        """Exit, and ignore any further signal meanwhile."""
        for each in signals:
            signal.signal(each, signal.SIG_IGN)
        sys.exit(_EXIT_CODE_OF_SIGNALS + number)

    for each in signals:
        signal.signal(each, leave)
