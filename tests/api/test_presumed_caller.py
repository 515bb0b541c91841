"""A search presumes that its key is held as it was last time. Whatever has changed takes effect at once."""

import pytest

from tests.support.team import event


@pytest.fixture
def issued(team):
    """A key that sees a restricted item."""
    team.send(event("secret", "The walrus merger", access=["board"]), event("open", "The walrus mascot"))
    return team.post("/v1/keys", name="director", role="read", attributes=["board"])


@pytest.fixture
def director(team, issued):
    """The key's holder, who has searched before."""
    director = team.with_key(issued["key"])
    for _ in range(2):
        assert set(director.found("walrus")) == {"secret", "open"}
    return director


def searches_logged(team):
    return team.rows("select count(*) from searches")[0][0]


def test_a_revoked_key_is_refused_at_its_next_search_which_is_not_logged(team, issued, director):
    before = searches_logged(team)
    team.call("DELETE", f"/v1/keys/{issued['id']}")
    reply = director.request("POST", "/v1/search", {"query": "walrus"})
    assert reply.status == 401
    assert "merger" not in reply.text
    assert searches_logged(team) == before


@pytest.mark.parametrize("body", [{"limit": "many"}, {"plan": {"operation": "count"}}, {"query": "how many issues?"}])
def test_a_revoked_key_is_refused_whatever_it_sends(team, issued, director, body):
    team.call("DELETE", f"/v1/keys/{issued['id']}")
    assert director.request("POST", "/v1/search", body).status == 401


def test_an_expired_key_is_refused_at_its_next_search(team, director):
    team.rows("update keys set expires_at = %s where name = 'director'", team.clock())
    assert director.request("POST", "/v1/search", {"query": "walrus"}).status == 401


def test_a_lost_attribute_hides_its_items_from_the_next_search_which_is_logged_once(team, director):
    before = searches_logged(team)
    team.rows("update keys set attributes = '{}' where name = 'director'")
    assert director.found("walrus") == ["open"]
    assert searches_logged(team) == before + 1


def test_a_valid_key_is_still_told_what_is_wrong_with_its_request(director):
    assert director.request("POST", "/v1/search", {"query": "walrus", "limit": "many"}).status == 422


def test_a_presumed_caller_does_not_carry_over_to_the_next_request(director):
    assert director.request("POST", "/v1/search", {"query": "walrus"}, headers={}).status == 401
