"""Telling what a question wants of a discussion: the reason, the outcome, the objections, the fix, or its course."""

import re
from dataclasses import replace

from backstory.domain.aspects import Aspect
from backstory.recall.parse.reading import Reading
from backstory.recall.plan.filters import Cited, OfKind, OnPath
from backstory.recall.plan.model import Plan
from backstory.sources.citations import whole_citation

# In order of precedence: "what were the reasons against X" asks for objections.
_ANY_WORDS = r"(?:\S+ ){0,20}?"
_CUES: dict[Aspect, str] = {
    "evolution": r"evolv\w+|evolution|(?:changed?|developed?) over (?:time|the years)|(?:history|timeline) of",
    "objections": r"objections?|objected|object to|(?:any\w*|who|people|reviewers) object|concerns?|worr(?:y|ies|ied)"
    r"|doubts|push(?:ed)? ?back"
    r"|(?:arguments?|reasons?|case|have|had|hold|held|counted|spoke|speaks|any\w+) against|reservations?"
    r"|criticisms?|complaints?|dislike|oppos(?:ed?|ition)|caveats?|downsides?|drawbacks?|warn(?:ed)? about"
    rf"|what problems? did {_ANY_WORDS}(?:see|run)",
    "reason": r"why|how come|reasons?|reasoning|rationale|motivation|motivated|justif\w+|cause[ds]?|causing"
    r"|(?:point|purpose) of"
    r"|what (?:led|made|prompted|drove|stopped|blocked|killed|broke|was wrong|was the (?:bug|problem))"
    r"|(?:thinking|idea|story|was|is|what.s|be|lay) behind",
    "fix": rf"how (?:did|do|does|was|were|is|are|can|to) {_ANY_WORDS}(?:fix|fixed"
    r"|solved?|resolved?|addressed|mitigated?|repaired|stop|avoid|prevent|deal\w* with"
    r"|(?:work|worked|get|got) (?:around|past|rid of))"
    r"|(?:the|what|which) (?:fix|solution)|work-?arounds?|way around|what (?:fixed|solved|got rid of)",
    "outcome": r"outcome|verdict|conclu(?:de|ded|sion)|decided?|decision|(?:be)?came of|end(?:ed)? up|in the end"
    rf"|land on|(?:what|whatever) (?:ever )?happened (?:to|with)|settled?|turn(?:ed)? out|how did {_ANY_WORDS}end"
    r"|(?:did|have) we (?:choose|chosen|pick|picked|go with|gone with|go for|opt for)",
    "summary": r"summari[sz]e|summary of|tl;?dr|gist|recap|sum up|rundown|upshot|(?:brief|fill) me|short version"
    r"|the (?:deal|story) with",
}
_PATTERNS = {aspect: re.compile(rf"\b(?:{cues})\b", re.IGNORECASE) for aspect, cues in _CUES.items()}
# A title may have any of those words, so a text that is not worded as a question must open with one.
_OPENS_AS_A_REQUEST = re.compile(
    r"\W*(?:why|how|what|root cause|reasons? (?:for|why|behind)|rationale|(?:history|timeline|evolution) of|summari"
    r"|sum up|recap|brief me|give me (?:the|a) )",
    re.IGNORECASE,
)
_WORDS_FOR_EVOLUTION = re.compile(r"^(?:the )?(?:history|timeline|evolution) of | (?:evolved?|\w+ over time)$", re.I)
_HOW_IT_EVOLVED = re.compile(
    r"\W*how (?:did|has|have) (?:our |the )?(?P<subject>.+?) (?:evolve|change|develop)e?d?(?: over [a-z ]+)?\W*", re.I
)
_WHICH_WE_CHOSE = re.compile(
    r"\W*(?:which|what) (?P<subject>.+?) (?:did|have) we (?:end(?:ed)? up |finally )?"
    r"(?:cho+s\w+|pick\w*|go\w* (?:with|for)|opt\w* for|(?:settl|land|decid)\w* on)(?P<use> for .+?)?\W*",
    re.IGNORECASE,
)
_WHO_OBJECTED = re.compile(
    r"\W*(?:(?:and|so|but) )?(?:who|did any(?:one|body)|was any(?:one|body)) "
    r"(?:(?:was|is|were|has|had|argued|voted|spoke) )?"
    r"(?:dissent\w*|object(?:ed|s)?|disagree[ds]?|oppose[ds]?|push(?:ed)? back|against)"
    r"(?: (?:to|with|on|from|about|against))?(?: (?:it|that|this|there)| (?P<subject>.+?))?\W*",
    re.IGNORECASE,
)
_WHEN_IT_IS = re.compile(r"\W*(?:when|what (?:day|date|time))(?: is| are|.s) (?:the|our) (?P<subject>.+?)\W*", re.I)
_CUE_AND_ITEM = re.compile(
    r"(?:(?:any|the|root) )*(?P<cue>[\w-]+) (?:to|for|of|on|about|against|behind) "
    r"(?:(?:pr|mr|issue|ticket) )?(?P<item>\S+?)[.?!]*",
    re.IGNORECASE,
)
_FORECAST = re.compile(r"\b(?:going to|gonna|likely|expected|be|done|ready|finished)\b", re.IGNORECASE)
_HOW = re.compile(r"\W*how\b", re.IGNORECASE)
_WHY = re.compile(r"(?:^|[,.:;?!] ?)\W*(?:why|how come)\b", re.IGNORECASE)
_SEEN_BEFORE = re.compile(
    r"\b(?:seen?|happen(?:ed)?|hit|had|come up|run into) (?:\S+ ){0,30}?before\W*$", re.IGNORECASE
)
# A question with none of those cues still tells by its first words what would answer it.
_BY_OPENING: dict[Aspect, re.Pattern[str]] = {
    "fix": re.compile(r"\W*how (?:did|was|were|are we|have we)\b", re.IGNORECASE),
    "outcome": re.compile(r"\W*(?:is|are|was|were|did|will|has|have|do we|how will|where will|which)\b", re.I),
    "summary": re.compile(r"\W*what\b", re.IGNORECASE),
}
_WANTS_ITEMS = re.compile(
    r"\b(?:anything|something|everything|there (?:any|an?)|have (?:any|an?)|about|mention\w*|related|regarding)\b",
    re.IGNORECASE,
)
_RANKED = ("search", "define")
_ABOUT_ONE_ITEM = ("linked", "state", "added", "removed")
_MAY_MISS_A_CUE = ("linked", "exists", "list", "files")
_MAY_BE_MISREAD = ("list", "experts", "added", "removed", "created", "release_notes")


def of_what_was_said(reading: Reading, text: str, previous: Plan | None) -> Reading | None:
    """Read "who dissented?" and "when is the launch?", which only people's words answer. Any other gives None."""
    plan = reading.plan
    if (asked := _WHO_OBJECTED.fullmatch(text)) and plan.read_for != "objections":
        about = plan if asked["subject"] else previous
        if about and about.refs:
            return Reading(Plan(operation="lookup", where=Cited(ref=about.refs), read_for="objections"))
        if about and (subject := asked["subject"] or about.text):
            where = about.where if about.operation in (*_RANKED, "experts") else None
            return Reading(Plan(operation="search", where=where, text=subject, read_for="objections"))
    if plan.operation == "unsupported" and (asked := _WHEN_IT_IS.fullmatch(text)) and not _FORECAST.search(text):
        return Reading(Plan(operation="search", text=asked["subject"]))
    return None


def marked(reading: Reading, text: str) -> Reading:
    """Return the reading with what its question wants to be read for, if it wants that."""
    plan = reading.plan
    is_a_request = reading.asks or text.endswith("?") or _OPENS_AS_A_REQUEST.match(text)
    aspect = next((aspect for aspect, pattern in _PATTERNS.items() if pattern.search(text)), None)
    if aspect is None and _SEEN_BEFORE.search(text):
        if plan.operation == "lookup" and len(plan.refs) == 1:
            return Reading(plan.changed(operation="incident", text=plan.refs[0]))
        aspect = "fix"
    if aspect and (item := _item_after_cue(aspect, text)):
        return Reading(Plan(operation="lookup", where=Cited(ref=[item]), read_for=aspect))
    if plan.also or not is_a_request:
        return reading
    if aspect is None:
        return _by_its_opening(reading, text)
    return _for_aspect(reading, aspect, text)


def _item_after_cue(aspect: Aspect, text: str) -> str | None:
    """Return the reference of a text that is only a cue and an item, as "objections to #12" is."""
    asked = _CUE_AND_ITEM.fullmatch(text)
    if not asked or aspect == "evolution" or not _PATTERNS[aspect].fullmatch(asked["cue"]):
        return None
    citation = whole_citation(asked["item"])
    return asked["item"] if citation else None


def _for_aspect(reading: Reading, aspect: Aspect, text: str) -> Reading:
    """Return the reading of a question that has a cue, which may show that the parser took it for another kind."""
    plan = reading.plan
    if plain := _by_its_form(plan, aspect, text):
        return Reading(plain)
    cues_left_out = [words for words in reading.ignored if _PATTERNS[aspect].search(words)]
    if cues_left_out and plan.refs and plan.operation in _MAY_MISS_A_CUE:  # "any objections to #12"
        plan = Plan(operation="lookup", where=Cited(ref=plan.refs))
    asks_a_names_fate = plan.operation == "removed" and aspect == "outcome"
    if plan.operation == "lookup" or asks_a_names_fate or (plan.operation in _ABOUT_ONE_ITEM and _WHY.search(text)):
        ignored = [words for words in reading.ignored if not _PATTERNS[aspect].search(words)]
        return replace(reading, plan=plan.changed(read_for=aspect), ignored=ignored)
    if plan.operation in _RANKED:
        subject = _WORDS_FOR_EVOLUTION.sub("", plan.text or "") if aspect == "evolution" else plan.text
        ignored = [words for words in reading.ignored if not _PATTERNS[aspect].search(words)]
        plan = plan.changed(operation="search", text=subject or plan.text, read_for=aspect)
        return replace(reading, plan=plan, ignored=ignored)
    # No list or person answers "why". With weaker cues, only a reading that is in doubt gives way.
    is_in_doubt = bool(reading.ignored) or not reading.is_sure
    wants_words = _WHY.search(text) or (is_in_doubt and aspect in ("reason", "objections", "fix"))
    if aspect == "summary" and plan.operation in ("unsupported", "unclear"):
        return Reading(Plan(operation="search", text=text, read_for=aspect))
    may_be_misread = plan.operation in _MAY_BE_MISREAD or (plan.operation == "duration" and aspect == "reason")
    if may_be_misread and wants_words and "who" not in text.lower().split()[:2]:
        return Reading(Plan(operation="search", text=text, read_for=aspect))
    return reading


def _by_its_opening(reading: Reading, text: str) -> Reading:
    """Have a search read its threads if it is a question about what happened, and not a request for items."""
    plan = reading.plan
    is_a_question = reading.asks and text.endswith("?") and "\n" not in text
    if plan.operation != "search" or not is_a_question or plan.required(OfKind) or _WANTS_ITEMS.search(text):
        return reading
    aspect = next((aspect for aspect, pattern in _BY_OPENING.items() if pattern.match(text)), None)
    return replace(reading, plan=plan.changed(read_for=aspect))


def _by_its_form(plan: Plan, aspect: Aspect, text: str) -> Plan | None:
    """Return the plan of a question whose form alone tells its subject, whatever the subject's own words suggest."""
    is_about_files = plan.operation == "list" and bool(plan.required(OnPath))
    if aspect == "evolution" and not is_about_files and (evolved := _HOW_IT_EVOLVED.fullmatch(text)):
        return Plan(operation="search", text=evolved["subject"], read_for=aspect)
    if aspect == "outcome" and (chose := _WHICH_WE_CHOSE.fullmatch(text)):
        return Plan(operation="search", text=chose["subject"] + (chose["use"] or ""), read_for=aspect)
    if aspect == "outcome" and plan.operation == "changed_with":
        return Plan(operation="search", text=text, read_for=aspect)
    if aspect == "fix" and plan.operation in ("state", "linked") and plan.refs and _HOW.match(text):
        return Plan(operation="lookup", where=plan.where, read_for=aspect)
    return None
