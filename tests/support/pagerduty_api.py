"""A stand-in for PagerDuty's REST API, with the webhooks that its history would have sent."""

from datetime import UTC, datetime, timedelta

from tests.support.webhooks import Webhook, encoded

KEY = "pagerduty-key"
ISSUED_SECRET = "the secret that PagerDuty made"
ADA = {"id": "PADA001", "type": "user_reference", "summary": "Ada Example"}
BO = {"id": "PBO0002", "type": "user_reference", "summary": "Bo Sample"}
CHECKOUT = {"id": "PSVC001", "type": "service_reference", "summary": "checkout"}
_ADDRESSES = {"PADA001": "ada@acme.example"}  # Bo has left
_ENTRY_TYPES = {"acknowledged": "acknowledge_log_entry", "resolved": "resolve_log_entry"}


def _written(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


class History:
    """An account's incidents, changed an hour apart. Each change notes its webhook."""

    def __init__(self, start=datetime(2026, 3, 12, tzinfo=UTC)):
        self.now = start
        self.incidents = {}
        self.notes = {}
        self.log = []
        self.webhooks = []

    def trigger(self, number, by=ADA):
        """Trigger an incident, and return its id."""
        id_ = f"Q{number}CHECKOUT"
        self.now += timedelta(hours=1)
        self.incidents[id_] = {
            "id": id_,
            "type": "incident",
            "incident_number": number,
            "title": f"Checkout is failing, case {number}",
            "html_url": f"https://acme.pagerduty.com/incidents/{id_}",
            "created_at": _written(self.now),
            "status": "triggered",
            "urgency": "high",
            "priority": None,
            "service": CHECKOUT,
            "assignments": [{"at": _written(self.now), "assignee": BO}],
        }
        self.notes[id_] = []
        for type_ in ("trigger_log_entry", "assign_log_entry", "notify_log_entry"):
            self._log(id_, type_, by)
        self._send_incident("triggered", id_, by)
        return id_

    def set_status(self, id_, status, by=BO):
        self.now += timedelta(hours=1)
        self.incidents[id_]["status"] = status
        if status == "resolved":
            self.incidents[id_]["assignments"] = []
        self._log(id_, _ENTRY_TYPES[status], by)
        self._send_incident(status, id_, by)

    def set_priority(self, id_, name, by=ADA):
        self.now += timedelta(hours=1)
        self.incidents[id_]["priority"] = {"id": f"PRI{name}", "type": "priority_reference", "summary": name}
        self._log(id_, "priority_change_log_entry", by, new_priority=self.incidents[id_]["priority"])
        self._send_incident("priority_updated", id_, by)

    def annotate(self, id_, content, by=BO):
        self.now += timedelta(hours=1)
        note = {"id": f"PNOTE{len(self.log)}", "content": content}
        self.notes[id_].append(note | {"user": by, "created_at": _written(self.now)})
        self._log(id_, "annotate_log_entry", by, summary=content)
        self._send("annotated", by, note | {"type": "incident_note", "incident": self._reference(id_)})

    def publish_status_update(self, id_, message, by=BO):
        self.now += timedelta(hours=1)
        update = {"id": "PUPDATE", "type": "incident_status_update", "message": message}
        self._send("status_update_published", by, update | {"incident": self._reference(id_)})

    def _reference(self, id_):
        incident = self.incidents[id_]
        return {"id": id_, "type": "incident_reference", "summary": incident["title"], "html_url": incident["html_url"]}

    def _log(self, id_, type_, by, **channel):
        entry = {"id": f"R{len(self.log)}", "type": type_, "created_at": _written(self.now), "agent": by}
        self.log.append(entry | {"channel": {"type": "website", **channel}, "incident": self._reference(id_)})

    def _send_incident(self, action, id_, by):
        data = dict(self.incidents[id_])
        data["assignees"] = [each["assignee"] for each in data.pop("assignments")]
        self._send(action, by, data)

    def _send(self, action, by, data):
        at = f"{self.now:%Y-%m-%dT%H:%M:%S}.394Z"  # the API has whole seconds
        event = {"event_type": f"incident.{action}", "occurred_at": at, "agent": by, "data": data}
        self.webhooks.append(Webhook("pagerduty", encoded({"event": event})))


def _error(status, code, message):
    return status, {"error": {"code": code, "message": message}}


class PagerDuty:
    """Answers as PagerDuty does, with shorter pages."""

    def __init__(self):
        self.history = History()
        self.most_listed = 10_000
        self.refused = {}  # the status that a path is answered with
        self.limited_requests = 0
        self.subscriptions = []
        self.paths = []

    def __call__(self, request):
        self.paths.append(request.path)
        if request.headers["authorization"] != f"Token token={KEY}":
            return 401, b""
        if self.limited_requests:
            self.limited_requests -= 1
            limits = {"ratelimit-limit": "960", "ratelimit-remaining": "0", "ratelimit-reset": "20"}
            return *_error(429, 2020, "Rate Limit Exceeded"), limits
        if status := self.refused.get(request.path):
            return _error(status, 2010, "Refused")
        return self._answer(request)

    def _answer(self, request):
        history = self.history
        query = request.query
        match request.path.split("/")[1:]:
            case ["incidents"]:
                return self._incidents(query)
            case ["log_entries"]:
                return self._page("log_entries", self._within(history.log[::-1], query), query)
            case ["incidents", id_] if id_ in history.incidents:
                return 200, {"incident": history.incidents[id_]}
            case ["incidents", id_, "log_entries"] if id_ in history.incidents:
                return self._page("log_entries", [e for e in history.log[::-1] if e["incident"]["id"] == id_], query)
            case ["incidents", id_, "notes"] if id_ in history.incidents:
                return 200, {"notes": history.notes[id_]}
            case ["users"]:
                return self._page("users", [ADA], query)
            case ["users", id_] if id_ in _ADDRESSES:
                return 200, {"user": {"id": id_, "type": "user", "email": _ADDRESSES[id_]}}
            case ["webhook_subscriptions"]:
                subscription = request.json["webhook_subscription"]
                self.subscriptions.append(subscription)
                delivery = subscription["delivery_method"] | {"secret": ISSUED_SECRET}
                return 200, {"webhook_subscription": subscription | {"delivery_method": delivery}}
        return _error(404, 2100, "Not Found")

    def _incidents(self, query):
        incidents = list(self.history.incidents.values())
        if query.get("sort_by") == "created_at:desc":
            incidents.reverse()
        if query.get("date_range") == "all":
            return self._page("incidents", incidents, query)
        until = datetime.fromisoformat(query.get("until", _written(self.history.now)))
        since = datetime.fromisoformat(query.get("since", _written(until - timedelta(days=30))))
        if until - since > timedelta(days=180):
            return _error(400, 2001, "Invalid Input Provided")
        within = self._within(incidents, {"since": _written(since), "until": _written(until)})
        return self._page("incidents", within, query)

    @staticmethod
    def _within(elements, query):
        return [each for each in elements if query.get("since", "") <= each["created_at"] < query.get("until", "9")]

    def _page(self, name, elements, query):
        offset = int(query.get("offset", 0))
        limit = int(query.get("limit", 25))
        if offset + limit > self.most_listed:
            return _error(400, 2001, "Invalid Input Provided")
        limit = min(limit, 3)
        total = len(elements) if query.get("total") == "true" else None
        paging = {"limit": limit, "offset": offset, "more": offset + limit < len(elements), "total": total}
        return 200, {name: elements[offset : offset + limit], **paging}
