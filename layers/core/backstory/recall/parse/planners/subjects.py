"""Plans for questions about a subject, which are answered by ranking."""

import re
from dataclasses import replace
from itertools import zip_longest
from typing import Literal

from backstory.recall.parse.conditions import Conditions
from backstory.recall.parse.grammar import conditions_of, senses
from backstory.recall.parse.phrases import Phrases
from backstory.recall.parse.planners.selecting import left_out, limit_and_place, plan_of, without_lead
from backstory.recall.parse.tokens import Token
from backstory.recall.plan import filters as f
from backstory.recall.plan.model import ME, Plan, PlanOperation

_BEFORE_A_SUBJECT = ("on", "for", "with", "in", "re", "behind")
_ADDING = re.compile(r"add(?:s|ed|ing)?$|introduc|appear|br(?:ought|ings?)$|(?:go|went) in$")
_REMOVING = re.compile(r"remov|delet|drop|disappear|vanish|gone$|without$|rid$|stop|ceas")
_EXACT_KINDS = ("pull_request", "issue", "commit", "incident", "document", "decision", "discussion")
_BEFORE_A_THING = ("knows", "choose", "chose", "use", "using", "adopt", "introduce")
_LONGEST_TERM = 3  # words
_PARTS_OF_SUBJECT = ("subject", "symbol", "quoted", "label", "release", "ref", "path", "unknown")


def search(phrases: Phrases) -> Plan | None:
    """Plan a search. If all that it names is a reference, a path or a name from the code, that is looked up."""
    phrases = phrases.keeping([_as_subject_if_no_person(phrases, token) for token in phrases])
    parts = phrases.tagged(*_PARTS_OF_SUBJECT)
    found = _scope(phrases)
    tags = {token.tag for token in parts}
    if tags == {"ref"}:
        phrases.use(*parts)
        return Plan(operation="lookup", where=f.Cited(ref=[token.value for token in parts][: f.MOST_NAMES]))
    if tags == {"path"}:
        phrases.use(*parts)
        found.filters.append(f.OnPath(path=[token.value for token in parts][: f.MOST_NAMES]))
        return plan_of("list", found)
    if not parts and phrases.first("person"):  # "tell me about Ada's work"
        return plan_of("list", found)
    subject = subject_of(phrases, with_names=not parts) or _last_words(phrases)
    if not subject:
        return None
    if not parts:
        return plan_of("search", _only_times(found), text=subject)
    found.kinds = _kinds_asked_for(phrases)
    is_one_name = not found.kinds and tags == {"symbol"} and len(parts) == 1
    return plan_of("define" if is_one_name else "search", found, text=subject)


def _kinds_asked_for(phrases: Phrases) -> list[str]:
    """Return the kind of "which PRs are about X". Looser nouns, as in "any discussions of X", narrow nothing."""
    for noun in phrases.tagged("kind"):
        if noun.is_plural and noun.value in _EXACT_KINDS and phrases.before(noun).word in ("which", "what"):
            return [noun.value] if phrases.after(noun, ("be", "was")).tag == "about" else []
    return []


def experts(phrases: Phrases) -> Plan | None:
    """Plan who knows a subject, a file or a folder."""
    if asks_for_the_assignee(phrases):
        phrases.use(*phrases.tagged("ref", "assigned"))
        cited = f.Cited(ref=[token.value for token in phrases.tagged("ref")][: f.MOST_NAMES])
        return Plan(operation="who", where=cited, group_by="assignee")
    phrases = phrases.keeping([_as_subject_if_no_name(phrases, token) for token in phrases])
    phrases, fields = left_out(phrases)
    fields.pop("except_bots", None)  # they never count
    phrases, amounts = limit_and_place(phrases)
    found = _scope(phrases.without(*phrases.tagged("person")))
    parts = phrases.tagged(*_PARTS_OF_SUBJECT)
    if parts and all(token.tag == "path" for token in parts):
        phrases.use(*parts)
        found.filters.append(f.OnPath(path=[token.value for token in parts][: f.MOST_NAMES]))
    subject = subject_of(phrases)
    if not (subject or found.filters):
        subject = _last_words(phrases)
    if not (subject or found.filters):
        return None
    return plan_of("experts", found, text=subject or None, **fields, **amounts)


def asks_for_the_assignee(phrases: Phrases) -> bool:
    """Tell "who owns #12" and "who is on #12" from "who knows about #12"."""
    if {token.tag for token in phrases.tagged(*_PARTS_OF_SUBJECT)} != {"ref"}:
        return False
    leads = [phrases.before(token, ("be", "possessive")) for token in phrases if token.word == "on"]
    return bool(phrases.first("assigned")) or any(lead.tag == "who" or lead.word == "working" for lead in leads)


def _as_subject_if_no_name(phrases: Phrases, token: Token) -> Token:
    """Take what only looks like the name of a project or a person for a subject, as in "who knows Kafka"."""
    is_no_project = token.tag == "project" and not token.may_be_project and "/" not in token.value
    return replace(token, tag="subject") if is_no_project else _as_subject_if_no_person(phrases, token)


def _as_subject_if_no_person(phrases: Phrases, token: Token) -> Token:
    """Take a stranger's name for a subject where a thing is expected, as in "why do we use Kafka"."""
    is_a_stranger = token.tag == "person" and not token.may_be_person
    return replace(token, tag="subject") if is_a_stranger and phrases.before(token).word in _BEFORE_A_THING else token


def define(phrases: Phrases) -> Plan | None:
    """Plan what a name or a term means. A longer subject is searched for."""
    plan = search(phrases)
    if plan and plan.operation == "search" and len((plan.text or "").split()) <= _LONGEST_TERM:
        return plan.changed(operation="define")
    return plan


def code_name(phrases: Phrases, operation: PlanOperation) -> Plan | None:
    """Plan when a name entered or left the code. A subject in ordinary words is searched for."""
    parts = phrases.tagged(*_PARTS_OF_SUBJECT)
    symbols = phrases.tagged("symbol")
    said = name_change(phrases)
    if said and not any(_ADDING.match(token.word) for token in phrases if said == "removed"):
        operation = said  # the two kinds are worded alike, so a plain verb outweighs the classifier
    if not symbols and len(parts) == 1 and _may_be_a_name(parts[0], operation):
        symbols = [replace(parts[0], value=parts[0].text)]
        phrases.use(*parts)
    if len(symbols) != 1:
        return search(phrases) if parts else None
    phrases.use(*(token for token in phrases if token.tag not in ("time", "person", "subject", "unknown", "path")))
    plan = plan_of(operation, _scope(phrases.keeping(phrases.tagged("project"))), text=symbols[0].value)
    asks_for_a_release = any(
        noun.value == "release" and phrases.before(noun, ("oldest", "")).tag in ("what", "was", "be", "stop")
        for noun in phrases.tagged("kind")
    )
    return plan.changed(operation="released", name_change=operation) if asks_for_a_release else plan


def _may_be_a_name(word: Token, operation: PlanOperation) -> bool:
    """Say whether one word may be a class, a constant or a library. What is merely added is as often a feature."""
    return word.text.isidentifier() and (operation == "removed" or not word.text.islower())


def name_change(phrases: Phrases) -> Literal["added", "removed"] | None:
    """Return whether the words tell of a name that entered the code, or of one that left it."""
    if any(_REMOVING.match(token.word) for token in phrases):
        return "removed"
    return "added" if any(_ADDING.match(token.word) for token in phrases) else None


def stuck(phrases: Phrases) -> Plan | None:
    """Plan where discussion sounds stuck."""
    return plan_of("stuck", _scope(phrases))


def unsupported(phrases: Phrases) -> Plan | None:
    """Plan to say that the record cannot answer."""
    phrases.use(*phrases)
    return Plan(operation="unsupported")


def subject_of(phrases: Phrases, *, with_names: bool = False) -> str:
    """Return and use the words to search for. `with_names` takes projects and people for words too."""
    tags = (*_PARTS_OF_SUBJECT, "project", "person") if with_names else _PARTS_OF_SUBJECT
    parts = [token for token in phrases.tagged(*tags) if with_names or not phrases.is_used(token)]
    phrases.use(*parts)
    parts = [token for token in _without_framing(phrases, parts) if token.value != ME]
    words = []
    for part, following in zip_longest(parts, parts[1:]):
        words.append(part.text if part.tag in ("subject", "unknown") else part.value)
        if following:
            words += _words_between(phrases, part, following)
    return without_lead(" ".join(words))


def _last_words(phrases: Phrases) -> str:
    """Return a subject whose words all have another sense in other questions.

    It follows "why", as in "why are people signed out", or a preposition, as in "an expert on the labels package".
    """
    leads = [token for token in phrases if token.tag in ("why", "about") or token.word in _BEFORE_A_SUBJECT]
    words = [token for token in phrases if leads and token.start > leads[0].start and token.is_word]
    is_pointing = any(token.tag in ("those", "same") or token.word in ("it", "that", "this") for token in words)
    if is_pointing or not any(token.tag for token in words):
        return ""
    return " ".join(token.text for token in words).removeprefix("the ")


def _without_framing(phrases: Phrases, parts: list[Token]) -> list[Token]:
    """Drop what only words the question: the stray words before "about" in "any gossip about X"."""
    why = phrases.first("why")
    if why and parts and why.start < parts[0].start:  # "why did we replace X with Y" is about X too
        return parts
    for index, part in enumerate(parts):
        lead = phrases.before(part)
        lead = phrases.before(lead) if lead.word == "the" else lead
        if part.tag != "unknown" and (lead.tag in ("about", "from", "colon") or lead.word in _BEFORE_A_SUBJECT):
            return parts[index:]
        is_stray = part.tag == "unknown" or (part.tag == "subject" and phrases.after(part).word == "about")
        if not is_stray or " " in part.text:
            break
    return parts


def _words_between(phrases: Phrases, part: Token, following: Token) -> list[str]:
    """Return the words that join two parts of a subject, as "on first" does in "crash on first launch"."""
    between = [token for token in phrases if part.start < token.start < following.start]
    if any(token.tag in ("stop", "person", "project", "time", "who", "what") for token in between):
        return []
    return [token.text for token in between if token.is_word]


def _scope(phrases: Phrases) -> Conditions:
    """Return the people, projects and times that narrow a ranking. Its other words only word the question."""
    phrases = senses.settled(phrases)
    phrases.use(*(token for token in phrases if token.tag not in (*_PARTS_OF_SUBJECT, "person", "project", "time")))
    kept = ("person", "project", "time", "by", "from", "possessive", "except", "and", "or", "comma", "colon", "stop")
    found = conditions_of(phrases.keeping([token for token in phrases.tagged(*kept) if token.value != ME]))
    phrases.use(*phrases.tagged("person"))
    for action in found.affirmed:
        # What was written in a time is a better match than what was merely closed in it.
        action.verb = "any" if action.by else "authored"
    return found


def _only_times(found: Conditions) -> Conditions:
    """Return only the times, for a question whose subject is its project or person."""
    for action in found.actions:
        action.by = []
        action.verb = "authored"
    return Conditions(actions=found.affirmed, as_of=found.as_of)
