"""What happens to a request before any operation sees it. None of this needs a database."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from types import SimpleNamespace

import pytest
from aws_lambda_powertools.utilities.typing import LambdaContext

from backstory.api.app import build_api
from backstory.api.auth import bearer_key
from backstory.api.operation_ids import handler_name
from backstory.api.problems import problem_for
from backstory.api.resolver import Resolver
from backstory.domain import errors, limits
from backstory.local.asgi import gateway_event
from tests.support.team import Clock


@pytest.fixture(scope="module")
def api():
    """The real routes, with no database behind them."""
    return build_api(
        SimpleNamespace(
            db=None, reader=None, secrets=None, inbox=None, vault=None, slack_dispatcher=None, clock=Clock()
        )
    )


def send(app, method, path, body=b""):
    return app.resolve(gateway_event(method, path, "", {}, body), LambdaContext())


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/v1/search", b"{", 401),  # the key is checked before the body
        ("GET", "/v1/story", b"", 401),  # and before the query
        ("GET", "/v1/topics/no-uuid", b"", 401),  # and before the path
        ("get", "/v1/me", b"", 401),
        ("POST", "/mcp", b"{}", 401),
        ("GET", "/mcp", b"", 405),
        ("GET", "/v1/nothing", b"", 404),
        ("DELETE", "/v1/search", b"", 404),
        ("GET", "/health", b"", 200),
    ],
)
def test_the_status_of_a_request_without_a_key(api, method, path, body, status):
    assert send(api, method, path, body)["statusCode"] == status


def test_a_refusal_is_a_problem_document_that_asks_for_a_key(api):
    reply = send(api, "GET", "/v1/me")
    assert reply["headers"] == {"WWW-Authenticate": "Bearer", "Content-Type": "application/problem+json"}
    assert "Authorization: Bearer KEY" in json.loads(reply["body"])["detail"]


def test_too_large_a_request_is_refused_before_its_key_is_looked_up(api):
    assert send(api, "POST", "/v1/events", b" " * (limits.REQUEST_BYTES + 1))["statusCode"] == 413


def test_resolvers_in_several_threads_each_keep_their_own_request():
    both_have_begun = Barrier(2)

    def echo_through_a_new_resolver(text):
        app = Resolver()

        @app.post("/echo")
        def echo():
            both_have_begun.wait(timeout=60)
            return {"text": app.current_event.raw_body.decode()}

        return json.loads(send(app, "POST", "/echo", text.encode())["body"])["text"]

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(echo_through_a_new_resolver, ["first", "second"])) == ["first", "second"]


@pytest.mark.parametrize(
    ("headers", "key"),
    [
        ({"authorization": "Bearer abc"}, "abc"),
        ({"authorization": " bearer   abc "}, "abc"),
        ({"authorization": "Basic abc"}, ""),
        ({"authorization": "abc"}, ""),
        ({}, ""),
    ],
)
def test_the_key_is_read_from_the_authorization_header(headers, key):
    assert bearer_key(headers) == key


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (errors.Malformed, 400),
        (errors.Unauthorized, 401),
        (errors.Forbidden, 403),
        (errors.NotFound, 404),
        (errors.Conflict, 409),
        (errors.TooLarge, 413),
        (errors.InvalidInput, 422),
        (errors.Unavailable, 503),
        (errors.Misconfigured, 503),
    ],
)
def test_each_error_has_its_status(error, status):
    assert problem_for(error("The cause.")).status_code == status


@pytest.mark.parametrize(
    ("method", "path", "name"),
    [
        ("GET", "/v1/usage", "get_usage"),
        ("PUT", "/v1/sources/<source_id>/secret", "put_secret"),
        ("GET", "/v1/things/<thing_id>", "get_things"),
        ("POST", "/v1/links/remove", "remove_link"),
    ],
)
def test_an_operation_id_comes_from_the_route_unless_another_was_released(method, path, name):
    assert handler_name(method, path) == name
