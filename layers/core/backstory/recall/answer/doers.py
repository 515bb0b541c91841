"""Who a "why" question says made a change, and whether the record agrees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from backstory.history.reading import premises
from backstory.history.reading.threads import Thread
from backstory.recall.compile import names
from backstory.recall.context import SearchContext
from backstory.recall.plan.filters import Did
from backstory.recall.plan.model import Plan
from backstory.text.commit_message import is_worded_as_a_merge
from backstory.text.phrases import listed
from backstory.text.tokenize import STOP_WORDS

# Only these say who made a change. Whoever objected to one, or wanted it, need not have made it.
_VERBS = (
    r"(?P<verb>(?:revert|add|introduc|enabl|disabl|remov|dropp?|delet|deprecat|renam|replac|chang|mov|switch|fix"
    r"|upgrad|downgrad|bump|pinn?|refactor|implement|creat|updat|merg|clos|reject|adopt|expos)(?:e|ed)?"
    r"|used?|g[eo]t rid of|(?:bring|brought) in"
    r"|(?:re)?(?:write|wrote|written)|make|made|und(?:o|id|one)|roll(?:ed)? back|back(?:ed)? out|turn(?:ed)? o(?:n|ff))"
)
_NAME = r"(?P<name>@?\w[\w.'-]*(?: \w[\w.'-]*){0,2}?)"
_WORDINGS = (
    re.compile(rf"\b(?:did|has|had|would|made|come) {_NAME} (?:\w+ly |(?:have|decide|choose) to )?{_VERBS}\b", re.I),
    re.compile(rf"\b{_VERBS} by {_NAME}[.?!]*$", re.IGNORECASE),
)
_ENDINGS = {"merg": "merged", "clos": "closed", "reje": "closed"}  # by how the question's verb starts
_CHANGES = ("commit", "pull_request")

_ACTS = """
    select a.verb, a.authored, a.identity_id, w.name from activity a, lateral (
        select name from who where workspace_id = a.workspace_id and identity_id = a.identity_id limit 1
    ) w
    where a.workspace_id = %(workspace)s and a.observation_id = any(%(ids)s) order by a.at
"""


class _Act(NamedTuple):
    verb: str
    authored: bool  # as an author or a co-author
    identity_id: UUID
    name: str


@dataclass(frozen=True)
class Doer:
    """Someone who is said to have done something."""

    name: str  # as it was typed
    verb: str
    identity_ids: frozenset[UUID]  # of everyone who is called so

    def left_out_of(self, question: str) -> str:
        """Return the question as it would be asked with no name."""
        name = re.escape(self.name)
        return re.sub(rf"(?<!\w){name}(?!\w)", "we", re.sub(rf" by {name}(?!\w)", "", question))


def named_in(context: SearchContext) -> Doer | None:
    """Return who the question says did it, if it names someone."""
    asked = next(filter(None, (wording.search(context.question.text) for wording in _WORDINGS)), None)
    if asked is None or asked["name"].lower().split()[0] in (*STOP_WORDS, "someone"):
        return None
    name = asked["name"]
    by_them = Plan(operation="list", where=Did(did="any", by=[name]))
    ids = names.resolve(context.tx, context.filtered.unfiltered, by_them, None).identity_ids([name])
    # A name that nobody has may be a product's, as in "why did Redis drop keys", but it takes a person to revert.
    if not ids and not (name.istitle() and asked["verb"].lower().startswith("revert")):
        return None
    return Doer(name, asked["verb"].lower(), frozenset(ids))


def correction(context: SearchContext, doer: Doer, thread: Thread, rivals: Sequence[Thread]) -> str | None:
    """Say who did it, if the record has it as someone else's doing. There is no full stop.

    `rivals` fit the question too. If the doer did one of those, it may be the one that was meant.
    """
    done, acts = _acts(context, doer, thread)
    if not acts or _is_among(doer, acts) or any(_is_among(doer, _acts(context, doer, each)[1]) for each in rivals):
        return None
    return f"That was {done} by {listed(list(dict.fromkeys(act.name for act in acts)))}, not by {doer.name}"


def _is_among(doer: Doer, acts: Sequence[_Act]) -> bool:
    return any(act.identity_id in doer.identity_ids for act in acts)


def _acts(context: SearchContext, doer: Doer, thread: Thread) -> tuple[str, list[_Act]]:
    """Return the word for what the doer is said to have done to a thread, and the recorded acts of that kind."""
    opening = thread.parts[0]
    ending = _ENDINGS.get(doer.verb[:4])
    if not ending and opening.kind not in _CHANGES:  # whoever reports a fault need not be the one who mends it
        return "written", []
    ids = [thread.id] if ending else _written(thread)
    done = ending or "written"
    if premises.REVERTING.told.fullmatch(doer.verb) and not premises.REVERTING.told.search(opening.title):
        ids = [link.other_thread_id for link in thread.links if link.type == "reverted_by"]
        done = "reverted"
    acts = context.selection.rows(context.tx, _Act, _ACTS, ids=ids)
    return done, [act for act in acts if (act.verb == ending if ending else act.authored)]


def _written(thread: Thread) -> list[UUID]:
    """Return the items whose authors wrote a change. Whoever makes a merge commit need have written none of it."""
    written = [part.id for part in thread.parts if part.kind in _CHANGES and not is_worded_as_a_merge(part.title)]
    return written + [link.other for link in thread.links if link.type == "contains"]
