"""The subject of "why was X added?" and "why did we drop X?", which their form gives whatever X's own words suggest."""

import re
from dataclasses import replace

from backstory.recall.parse.reading import Reading
from backstory.recall.plan.filters import Did
from backstory.recall.plan.model import Plan
from backstory.text.code import SYMBOL
from backstory.text.tokenize import terms

_ADDS = r"add(?:ed)?|introduced?|created?|(?:bring|brought) in"
_CHANGES = (
    rf"(?P<adds>{_ADDS})|(?:enabl|disabl|remov|delet|deprecat|retir|renam)ed?|(?:adopt|revert|ditch)(?:ed)?"
    r"|drop(?:ped)?|g[eo]t rid of|turn(?:ed)? o(?:n|ff)"
)
_SUBJECT = r"(?:the |an? |our )?(?P<subject>[^,;?]+?)"
_FORMS = (
    re.compile(rf"\W*why (?:was|were|has|have) {_SUBJECT}(?: been| ever)? (?:{_CHANGES})[.?!]*", re.IGNORECASE),
    re.compile(rf"\W*(?:why did|how come) (?:\S+ ){{1,3}}?(?:{_CHANGES}) {_SUBJECT}[.?!]*", re.IGNORECASE),
)
_BY_NOBODY_IN_PARTICULAR = re.compile(r"\W*(?:why (?:was|were|has|have)|(?:why did|how come) (?:we|you|they)) ", re.I)


def completed(reading: Reading, text: str) -> Reading:
    """Return the reading of such a question with all of its subject. Any other is returned as it is."""
    plan = reading.plan
    asked = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if asked is None or plan.operation != "search" or plan.read_for != "reason":
        return reading
    subject = asked["subject"]
    name = subject.strip("`").removesuffix("()")
    if asked["adds"] and SYMBOL.fullmatch(name) and _BY_NOBODY_IN_PARTICULAR.match(text):
        # The diffs know which commit added a name, whatever its message says.
        return Reading(Plan(operation="added", text=name, read_for="reason"))
    did = plan.where or Did(did="any")
    if not isinstance(did, Did):
        return reading
    names = did.by or []
    if [name.casefold() for name in names] == [subject.casefold()]:  # a tool may have an account, as Dependabot has
        return replace(reading, plan=plan.changed(where=None, text=subject))
    if did.since or did.until or any(name in subject for name in names):  # those words have become a condition
        return reading
    is_whole = set(terms(subject)) <= set(terms(plan.text or ""))
    return reading if is_whole else replace(reading, plan=plan.changed(text=subject))
