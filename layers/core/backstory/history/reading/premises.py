"""What a "why" question takes for granted, such as that something was reverted, and whether a text says so too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile


@dataclass(frozen=True)
class Act:
    """A kind of change that a question may say was made."""

    done: str  # in the words of an answer: "reverted"
    asked: re.Pattern[str]
    told: re.Pattern[str]


def _act(done: str, verbs: str, participles: str, nouns: str, told: str) -> Act:
    """Return an act. Only the past counts: "why does it drop samples" asks how something behaves."""
    asked = (
        rf"\bdid (?:we|you|they|someone) (?:\w+ly |have to |decide to |end up )?(?:{verbs})\b"
        rf"|\b(?:we|we've|they|was|were|been|got) (?:{participles})\b"
        rf"|\b(?:was|were) (?:(?!when |if |after |being )\S+ ){{1,8}}(?:{participles})"
        r"(?: (?:from|in|to) .+| again)?\W*$"
        rf"|\b(?:for|behind) (?:the )?(?:{nouns})\b"
    )
    return Act(done, re.compile(asked, re.IGNORECASE), re.compile(rf"\b(?:{told})\b", re.IGNORECASE))


_UNDOING = r"revert\w*|roll(?:s|ed|ing)?[ -]?back|back(?:s|ed|ing)?[ -]?out|und(?:o|oes|id|one|oing)|downgrad\w+"
_TAKING_AWAY = (
    r"remov\w+|drop\w*|delet\w+|rid of|stop\w*|no longer|do ?n.?t|do not|deprecat\w+|disabl\w+|turn\w* off|skip\w*"
    r"|replac\w+|retir\w+|eliminat\w+|avoid\w*|away from|instead of"
)
REVERTING = _act(
    "reverted",
    verbs="revert|roll ?back|back out|undo",
    participles="reverted|rolled back|backed out|undone|undid",
    nouns="revert|reverting|rollback|rolling back",
    told=_UNDOING,
)
REMOVING = _act(
    "removed or turned off",
    verbs="remove|drop|delete|get rid of|stop|deprecate|disable|turn off|ditch|retire",
    participles="removed|dropped|deleted|deprecated|disabled|turned off|ditched|retired",
    nouns="removal|removing|dropping|deprecation|deprecating|disabling",
    told=f"{_TAKING_AWAY}|{_UNDOING}",
)
# A text need not name this one, since most changes add something. So it is not among the acts that `act_in` gives.
ADDING = _act(
    "added",
    verbs="add|introduce|enable|turn on|implement|create|adopt|bring in|expose|start using",
    participles="added|introduced|enabled|turned on|implemented|created|adopted|brought in|exposed",
    nouns="addition|adding|introduction|introducing|enabling",
    told=r"add(?:s|ed|ing)?|(?:re-?)?(?:introduc|enabl)\w+|expose[sd]?|turn\w* on"
    r"|implement(?:s|ed)?|creat(?:e|es|ed)|adopt\w*",
)
# Fewer words than REMOVING's: "avoid" and "instead of" may as well tell why something was added.
TAKING_OUT = replace(
    REMOVING,
    told=re.compile(
        r"\b(?:remove[sd]?|drop(?:s|ped)?|delete[sd]?|rid of|disable[sd]?|deprecate[sd]?|retire[sd]?|turn\w* off)\b",
        re.IGNORECASE,
    ),
)
_ACTS = (
    REVERTING,
    _act("downgraded", "downgrade", "downgraded", "downgrade|downgrading", rf"{_UNDOING}|pin\w*|back to"),
    _act("renamed", "rename", "renamed", "rename|renaming", r"renam\w+|(?:chang|mov|replac)\w+"),
    REMOVING,
)
_END_OF_CLAUSE = re.compile(r"[.!?;]\s|\n\s*[\n*-]")
# What follows one of these is where something was done, and not what it was done to.
_END_OF_OBJECT = re.compile(r"\s(?:from|in|on|for|when|if|after|during|because|since|so|with|by)\s|,", re.IGNORECASE)
_AND = re.compile(r"\sand\s", re.IGNORECASE)
# After "and", one of these starts another clause and no further object, as in "drop the lock and use a queue".
_ANOTHER_VERB = re.compile(
    rf"{ADDING.told.pattern}|\b(?:use|make|keep|fix|move|update|always|only|instead|just|let|switch)\b", re.IGNORECASE
)
_PASSIVE = re.compile(r"\b(?:is|are|was|were|be|been) (?:\w+ )?$", re.IGNORECASE)
_REACH = 200  # characters on each side of a verb


def act_in(question: str) -> Act | None:
    """Return the kind of change that a question says was made, if it is one that a text would have to name."""
    return next((act for act in _ACTS if act.asked.search(question)), None)


def objects(act: Act, text: str) -> Iterator[str]:
    """Yield what a text says the act was done to: "the cache", for "Remove the cache from the API"."""
    for verb in act.told.finditer(text):
        before = _END_OF_CLAUSE.split(text[max(verb.start() - _REACH, 0) : verb.start()])[-1]
        after = _END_OF_CLAUSE.split(text[verb.end() : verb.end() + _REACH])[0]
        if _PASSIVE.search(before):
            yield before
        elif act is REVERTING:  # the whole title of a change may follow
            yield f"{before} {after}"
        else:
            first, *others = _AND.split(_END_OF_OBJECT.split(after)[0])
            yield first
            yield from takewhile(lambda each: not _ANOTHER_VERB.match(each), others)
