"""Reading "who renamed X?", which asks for the one change that did so, and not for who knows X."""

import re

from backstory.recall.parse.reading import Reading
from backstory.recall.plan.filters import OnPath
from backstory.recall.plan.model import Plan
from backstory.text.code import PATH, SYMBOL

_MOVES = "renamed|moved"
_WHO_DID = re.compile(
    rf"\bwho (?:was it (?:that|who) )?(?P<verb>{_MOVES}|removed|deleted|dropped|replaced|rewrote|reverted|undid"
    r"|rolled back|backed out|deprecated|disabled|enabled|turned o(?:n|ff)|introduced|added|upgraded|downgraded|bumped)"
    r" (?P<subject>[^,;?]+?)[.?!]*$",
    re.IGNORECASE,
)
_MOVE_ASKED_OF = re.compile(
    rf"\W*(?:when|what|where) (?:was|is|did) (?P<subject>\S+) (?:get )?(?P<verb>{_MOVES})(?: to)?\W*",
    re.IGNORECASE,
)
_MISREADINGS = ("experts", "define", "unsupported")


def of_one_change(reading: Reading, text: str) -> Reading | None:
    """Return the reading of a question about one change that the models took for another kind, or else None."""
    asked = _WHO_DID.search(text) or _MOVE_ASKED_OF.fullmatch(text)
    if asked is None or reading.plan.also:
        return None
    plan = reading.plan
    subject = asked["subject"].strip("`")
    is_a_move = asked["verb"].lower().startswith(("rename", "move"))
    if is_a_move and PATH.fullmatch(subject):
        return Reading(Plan(operation="deleted", where=OnPath(path=[subject])))
    if is_a_move and SYMBOL.fullmatch(subject):
        return Reading(Plan(operation="removed", text=subject))
    if plan.operation not in _MISREADINGS or subject.lower() in ("it", "that", "this", "them"):
        return None
    if plan.where and plan.text and not plan.paths:  # the models have told a project or a time from the subject
        subject = plan.text.removeprefix(asked["verb"]).strip()
        return Reading(Plan(operation="search", where=plan.where, text=f"{asked['verb']} {subject}".strip()))
    return Reading(Plan(operation="search", text=f"{asked['verb']} {subject}"))
