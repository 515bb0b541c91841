"""Issues, merge requests, approvals, notes and wiki pages."""

from dataclasses import replace

from backstory.domain.sighting import Activity, Detail, Kind, Sighting, Text, Transition
from backstory.sources.gitlab import code
from backstory.sources.gitlab.event import TICK, Event
from backstory.sources.payload import Payload
from backstory.sources.provider import Ignored

_CONFIDENTIAL = ("confidential",)
# Times are whole seconds, so the stages of a life can share one. An action gives its state, verb and rank.
_ACTIONS = {"close": ("closed", "closed", 1), "reopen": ("open", "reopened", 2), "merge": ("merged", "merged", 3)}
_RANKS = {"open": 0, "closed": 1, "merged": 3}
_VERDICTS = {"approval": "approved", "approved": "approved", "unapproval": "dismissed", "unapproved": "dismissed"}


def _thread(event: Event, item: Payload, sigil: str) -> Sighting:
    """Issues (#) and merge requests (!) are numbered apart."""
    number = sigil + item["iid"].required_text
    opened_at = item["created_at"].required_time
    as_of = item["updated_at"].time or opened_at
    state = item["state"].text if item["state"].text in ("closed", "merged") else None
    since = (item[f"{state}_at"].time if state else None) or as_of
    author = event.author(item)
    kind: Kind = "pull_request" if sigil == "!" else "incident" if item["type"].text == "Incident" else "issue"
    return Sighting(
        key=event.key(number),
        source="gitlab",
        source_id=event.name + number,
        reference=event.name + number,
        kind=kind,
        text=Text(item["title"].text or "", item["description"].text or ""),
        occurred_at=opened_at,
        as_of=as_of,
        url=item["url"].text,
        project=event.project(as_of),
        author=author,
        access=_CONFIDENTIAL * bool(item["confidential"]) if "confidential" in item else None,
        details=_details(item),
        transitions=(
            Transition("open", opened_at, author),
            Transition(state or "open", since, tiebreak=_RANKS[state or "open"]),
        ),
    )


def _details(item: Payload) -> dict[str, Detail]:
    head = item["last_commit"]["id"].text
    # A fast-forward makes no merge commit: what lands is the squashed commit, or the branch's head.
    landed = item["merge_commit_sha"].text or item["squash_commit_sha"].text or head
    return {
        "labels": sorted(item["labels"].texts("title")) if "labels" in item else None,
        "branch": item["source_branch"].text,
        "base_branch": item["target_branch"].text,
        "head": head,
        "merge_commit": landed if item["state"].text == "merged" else None,
    }


def _changed_thread(event: Event, sigil: str) -> Sighting:
    """Only the delivery about a change of state says who made it."""
    payload, sender = event.payload, event.sender
    base = _thread(event, event.attributes, sigil)
    details = {**base.details, "assignees": sorted(payload["assignees"].texts("username"))}
    if "labels" in payload:
        details["labels"] = sorted(payload["labels"].texts("title"))
    sighting = replace(base, details=details, access=_CONFIDENTIAL if event.is_confidential else base.access)
    if event.action == "update" and base.as_of:
        return replace(sighting, as_of=base.as_of + TICK)  # an edit within the same second must still win
    opening, latest = base.transitions
    state, verb, rank = _ACTIONS.get(event.action, (None, "", 0))
    if sender is None or state != latest.value:
        return sighting
    return replace(
        sighting,
        transitions=(opening, replace(latest, actor=sender, tiebreak=rank)),
        activity=(Activity(verb, latest.at, sender),),
    )


def issue(event: Event) -> list[Sighting]:
    return [_changed_thread(event, "#")]


def merge_request(event: Event) -> list[Sighting]:
    request, reviewer = _changed_thread(event, "!"), event.sender
    if event.action not in _VERDICTS or reviewer is None:
        return [request]
    at = event.attributes["actioned_at"].time or event.received_at  # an approval need not move `updated_at`
    review = Sighting(
        key=f"{request.key}:approval:{reviewer.handle}",
        source="gitlab",
        source_id=f"{request.source_id}/approval-{reviewer.login}",
        kind="review",
        text=Text(),
        occurred_at=at,
        as_of=at,
        url=request.url,
        author=reviewer,
        parent_key=request.key,
        transitions=(Transition(_VERDICTS[event.action], at, reviewer),),
    )
    return [request, review]


def note(event: Event) -> list[Sighting]:
    item, payload = event.attributes, event.payload
    if item["system"]:
        raise Ignored("GitLab wrote the note itself")
    if payload["merge_request"]:
        parent = _thread(event, payload["merge_request"], "!")
    elif payload["issue"]:
        parent = _thread(event, payload["issue"], "#")
    elif payload["commit"]:
        parent = replace(code.commit(event, payload["commit"]), authority=-1)  # it lists no files
    else:
        raise Ignored("the note is on no issue, merge request or commit")
    number, written_at = item["id"].required_text, item["created_at"].required_time
    path = item["position"]["new_path"].text or item["st_diff"]["new_path"].text
    # An ordinary note on a confidential issue only inherits, so that it opens when the issue does.
    only_inherits = bool(parent.access) and "internal" in item
    is_internal = bool(item["internal"] or item["confidential"]) or (event.is_confidential and not only_inherits)
    comment = Sighting(
        key=event.key("note", number),
        source="gitlab",
        source_id=f"{parent.source_id}/note-{number}",
        kind="comment",
        text=Text(body=item["note"].text or "", files=(path,) if path else ()),
        occurred_at=written_at,
        as_of=(item["updated_at"].time or written_at) + TICK * (event.action == "update"),
        url=item["url"].text,
        project=event.project(written_at),
        author=event.author(item),
        parent_key=parent.key,
        access=_CONFIDENTIAL * is_internal,
    )
    return [parent, comment]


def wiki_page(event: Event) -> list[Sighting]:
    page, sender, at = event.attributes, event.sender, event.received_at
    slug = page["slug"].required_text
    sighting = Sighting(
        key=event.key("wiki", slug),
        source="gitlab",
        source_id=f"{event.name}/wikis/{slug}",
        kind="document",
        text=Text(page["title"].text or slug, page["content"].text or ""),
        occurred_at=at,
        as_of=at,
        text_authority=0 if "content" in page else -1,
        url=page["url"].text,
        project=event.project(),
        author=sender if event.action == "create" else None,
        deleted=event.action == "delete",  # the wiki's history keeps it, and its slug can be used again
        activity=(Activity("edited", at, sender),) if sender and event.action == "update" else (),
    )
    return [sighting]
