"""PagerDuty's version 3 webhooks: incidents, their notes and their status updates."""

import hmac
from dataclasses import replace
from datetime import datetime

from backstory.domain.delivery import Delivery
from backstory.domain.sighting import Activity, Actor, Project, Sighting, Text, Transition
from backstory.sources.payload import Payload
from backstory.sources.provider import Headers, Ignored, same_secret

_CHANGES_OF_STATUS = ("triggered", "acknowledged", "unacknowledged", "resolved", "reopened")
_VERBS = ("acknowledged", "resolved", "reopened", "escalated", "reassigned")
# The actions that carry what someone wrote, and the field that holds it.
_TEXT_FIELDS = {"annotated": "content", "status_update_published": "message"}
_ACTIONS = sorted({*_CHANGES_OF_STATUS, *_VERBS, *_TEXT_FIELDS, "delegated", "priority_updated"})
EVENTS = [f"incident.{action}" for action in _ACTIONS]


def verify(secret: str, headers: Headers, body: bytes) -> bool:
    """Check the signature. While a secret is being replaced, the header holds one for each."""
    expected = "v1=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return any(same_secret(expected, sent.strip()) for sent in headers.get("x-pagerduty-signature", "").split(","))


def parse(delivery: Delivery) -> list[Sighting]:
    """Return the sightings in a delivery, or raise Ignored."""
    payload = Payload.parse(delivery.body)
    if "messages" in payload:
        raise Ignored("only version 3 webhooks are read")
    event = payload["event"]
    name = event["event_type"].required_text
    data = event["data"]
    resource, _, action = name.partition(".")
    if resource != "incident" or not (action in _TEXT_FIELDS or data["type"].text == "incident"):
        raise Ignored(f"{name} events tell of no incident's state or notes")
    at = event["occurred_at"].required_time
    agent = actor_of(event["agent"])
    if action in _TEXT_FIELDS:
        incident = replace(_incident(data["incident"], at), authority=-1)
        return [incident, note(incident, data, action, at, agent)]
    return [changed_incident(data, action, at, agent)]


def note(incident: Sighting, data: Payload, action: str, at: datetime, agent: Actor | None) -> Sighting:
    """Return a note or a status update as a comment on its incident."""
    return Sighting(
        key=f"{incident.key}:{action}:{data['id'].required_text}",
        source="pagerduty",
        source_id=f"{incident.source_id}/{data['id'].required_text}",
        kind="comment",
        text=Text(body=data[_TEXT_FIELDS[action]].text or ""),
        occurred_at=at.replace(microsecond=0),  # as the API dates it
        as_of=at,
        text_authority=-1 if data["trimmed"] else None,
        url=incident.url,
        author=agent,
        parent_key=incident.key,
    )


def activity(action: str, at: datetime, agent: Actor | None) -> tuple[Activity, ...]:
    """Return an action if it is worth noting. It is dated to the second, as in the log, so that it counts once."""
    return (Activity(action, at.replace(microsecond=0), agent),) if agent and action in _VERBS else ()


def actor_of(agent: Payload) -> Actor | None:
    """Return who acted, or None if the payload does not say. A service or an integration is a bot."""
    handle = agent["id"].text
    if not handle:
        return None
    is_person = agent["type"].text in ("user", "user_reference")
    return Actor("pagerduty", handle, agent["summary"].text, is_bot=not is_person)


def _incident(item: Payload, at: datetime) -> Sighting:
    """Return as much of an incident as a mere reference to it tells."""
    incident_id = item["id"].required_text
    return Sighting(
        key=f"pagerduty:incident:{incident_id}",
        source="pagerduty",
        source_id=incident_id,
        kind="incident",
        text=Text(item["title"].text or item["summary"].text or ""),
        occurred_at=item["created_at"].time or at,
        as_of=at,
        url=item["html_url"].text,
        details={"pagerduty_id": incident_id},
    )


def changed_incident(item: Payload, action: str, at: datetime, agent: Actor | None) -> Sighting:
    """Return an incident in full. The agent is credited only with what this very action changed."""
    base = _incident(item, at)
    service_id = item["service"]["id"].text
    service = item["service"]["summary"].text
    transitions = [Transition(item["status"].required_text, at, agent if action in _CHANGES_OF_STATUS else None)]
    if created_at := item["created_at"].time:
        transitions.append(Transition("triggered", created_at, agent if action == "triggered" else None, tiebreak=-1))
    if priority := item["priority"]["summary"].text:
        setter = agent if action in ("triggered", "priority_updated") else None
        transitions.append(Transition(priority.lower(), at, setter, "priority"))
    number = item["number"].text or item["incident_number"].text  # in a webhook, and in the API
    return replace(
        base,
        project=Project(f"pagerduty:service:{service_id}", service, at) if service_id and service else None,
        author=agent if action == "triggered" else None,
        details={
            **base.details,
            **({"number": number} if number else {}),
            "urgency": item["urgency"].text,
            "assignees": sorted(item["assignees"].texts("summary")),
        },
        transitions=tuple(transitions),
        activity=activity(action, at, agent),
    )
