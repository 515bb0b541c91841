"""The resolver for routes that need a key: it authenticates before Powertools validates."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from http import HTTPStatus
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from aws_lambda_powertools.shared.types import AnyCallableT
from aws_lambda_powertools.utilities.typing import LambdaContext

from backstory.api.problems import problem
from backstory.api.resolver import HttpRequest, Resolver
from backstory.domain import limits
from backstory.domain.caller import Caller, Role
from backstory.domain.errors import InvalidInput, TooLarge
from backstory.inputs.fields import describe
from backstory.operations.core import CallContext
from backstory.operations.core.fields import MOST_PROBLEMS_TOLD
from backstory.services import Services
from backstory.workspaces import keys
from backstory.workspaces.key_check import KeyCheck

_SEARCH = "POST /v1/search"
_MOST_HOLDERS_KEPT = 1000


class KeyedResolver(Resolver):
    """Asks for a key on every route under `/v1/`, and on `POST /mcp`."""

    def __init__(self, services: Services) -> None:
        super().__init__(enable_validation=True)
        self.services = services
        self._keyed_routes: list[str] = []
        self._last_holders: dict[bytes, Caller] = {}  # by their keys' hashes
        self._key_check: KeyCheck | None = None  # of the current request, if its caller is presumed
        self.exception_handler(RequestValidationError)(_invalid_request)

    def route(
        self, rule: str, method: str | list[str] | tuple[str], *args: Any, **kwargs: Any
    ) -> Callable[[AnyCallableT], AnyCallableT]:
        """Add a route, and note whether it needs a key. Powertools adds every route through this."""
        methods = [method] if isinstance(method, str) else method
        for each in methods:
            route = f"{each.upper()} {rule}"
            if rule.startswith("/v1/") or route == "POST /mcp":
                self._keyed_routes.append(route)
        return super().route(rule, method, *args, **kwargs)

    def resolve(self, event: Mapping[str, Any], context: LambdaContext) -> dict[str, Any]:
        """Answer one request. If its caller was presumed and not confirmed, check the key first and answer again."""
        self._key_check = None
        reply = super().resolve(event, context)
        if self._key_check is None or self._key_check.has_passed:
            return reply
        if reply["statusCode"] == HTTPStatus.SERVICE_UNAVAILABLE:  # waiting for the database twice takes too long
            return reply
        del self._last_holders[keys.hash_of(self._key_check.key)]
        return self.resolve(event, context)

    def admit(self, request: HttpRequest) -> None:
        """Authenticate a request to a route that needs a key. An unknown address is left to get its 404."""
        self.context.pop("caller", None)  # an earlier request that was interrupted may have left its own
        asked = f"{request.http_method.upper()} {request.path}"
        if not _pattern_for(tuple(self._keyed_routes)).match(asked):
            return
        if len(request.raw_body) > limits.REQUEST_BYTES:
            raise TooLarge(f"A request may be {limits.REQUEST_BYTES:,} bytes at most. Send fewer events at a time.")
        caller = self._holder_of(bearer_key(request.headers), may_presume=asked == _SEARCH)
        if any("\0" in part for part in (request.path, *request.query_string_parameters.values())):
            raise InvalidInput("The address holds a NUL character.")
        request["headers"]["content-type"] = "application/json"  # `curl -d` calls its JSON a form
        self.context["caller"] = caller  # Powertools clears the context when it has answered

    def _holder_of(self, key: str, *, may_presume: bool) -> Caller:
        """Return who holds a key. If `may_presume`, whoever held it last time will do until `_key_check` has run."""
        services = self.services
        # A replica may not know yet that a key was revoked.
        if not may_presume or services.reader is not services.db:
            return keys.authenticate(services.db, key, services.clock())
        if presumed := self._last_holders.get(keys.hash_of(key)):
            self._key_check = KeyCheck(key, services.clock(), presumed)
            return presumed
        if len(self._last_holders) == _MOST_HOLDERS_KEPT:
            self._last_holders.clear()
        holder = keys.authenticate(services.db, key, services.clock())
        self._last_holders[keys.hash_of(key)] = holder
        return holder

    def caller(self, role: Role) -> Caller:
        """Return who sent the current request, or refuse it if their role is lower than `role`."""
        caller: Caller = self.context["caller"]
        caller.require(role)
        return caller

    def current_call(self) -> CallContext:
        """Return what an operation needs to know of the current request. The operation checks its own role."""
        return CallContext(self.services, self.caller("read"), self.base_url, self._key_check)

    @property
    def base_url(self) -> str:
        """Where the outside world reaches this API."""
        return (self.services.public_url or self.current_event.origin).rstrip("/")


def bearer_key(headers: Mapping[str, str]) -> str:
    """Return the key in the Authorization header, or an empty string if there is none."""
    scheme, _, key = headers.get("authorization", "").strip().partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


@cache
def _pattern_for(routes: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern that matches `METHOD /path` wherever Powertools would match one of the routes."""
    alternatives = [re.sub(r"<\w+>", "[^/]+", route) for route in routes]
    return re.compile(f"(?:{'|'.join(alternatives)})$")


def _invalid_request(error: RequestValidationError) -> Response[str]:
    """Answer with the fields that are wrong, and why."""
    problems = []
    for each in error.errors()[:MOST_PROBLEMS_TOLD]:
        location = each["loc"][1:]  # without the leading "body" or "query"
        field, reason = describe({**each, "loc": location})
        problems.append({"field": field, "reason": reason})
    detail = "; ".join(f"{each['field'] or 'the body'}: {each['reason']}" for each in problems)
    return problem(422, detail, field=problems[0]["field"], errors=problems)
