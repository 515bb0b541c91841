"""Which channels a question gets, and how much each counts."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from backstory.recall.context import SearchContext
from backstory.recall.request import Channel, Purpose, SearchRequest
from backstory.topics.tone import STUCK, tone_of
from backstory.workspaces import stored_settings

Style = Literal["topic", "knowledge", "trouble", "recent", "feeling"]
CHANNELS: tuple[str, ...] = get_args(Channel)
KEYWORD_SHARE = 0.6  # keywords carry engineering text
RELATED_FROM = 0.17  # something is always nearest; without a shared word it must also be this close
JUDGED = 40  # of the best hits
ALWAYS_JUDGED = frozenset({"entity", "temporal", "tone", "topic"})  # their finds need not match well otherwise

_USUAL = dict.fromkeys(CHANNELS, 1.0) | {"tone": 0.0, "topic": 0.0}  # docs/figures.md shows what each adds
_KEYWORDS_IN_SEMANTIC = 0.01  # just enough to order what is not yet embedded
_RECENCY_IF_IMPLIED = 0.3  # by a word such as "latest"; it is 1 for the temporal strategy
_WORDS_FOR_NOW = frozenset(("recent", "recently", "latest", "lately", "currently", "newest", "now", "nowadays"))
_STRONG_TONES = (*STUCK, "insight", "breakthrough")
_SIGNS_OF_PURPOSE: dict[Purpose, str] = {
    "deciding": r"^why\b|\b(?:decid\w+|decision|chose|choose|rationale)\b",
    "learning": r"^how (?:do|does|to|can|should|is|are)\b|\b(?:policy|runbook"
    r"|guide|convention)\b|^what (?:is|are) our\b",
    "debugging": r"\b(?:seen|reported|happened) (?:\w+ )?before\b|\b(?:error|crash\w*|fail\w*|broken|problem|bug)\b",
    "planning": r"\b(?:plan\w*|roadmap|next|remain\w*)\b",
    "reviewing": r"\b(?:changed|changes|reviewed)\b",
}
_KINDS_FOR: dict[Purpose, tuple[str, ...]] = {
    "deciding": ("decision", "document", "note", "discussion"),
    "learning": ("document", "note", "decision"),
    "debugging": ("error", "incident", "issue"),
    "planning": ("project", "sprint", "issue", "feature"),
    "reviewing": ("pull_request", "commit"),
}


@dataclass(frozen=True)
class RankingPlan:
    """How one question is ranked."""

    style: Style  # feedback is learned for each style apart
    weights: dict[str, float]  # a channel that is left out does not run
    learns: bool  # the workspace's feedback adjusts it
    judged: bool  # the local judge scores the best hits
    recency: float  # how much being new is worth
    kinds: tuple[str, ...]  # these three are favoured, not required
    tones: tuple[str, ...]
    domain: str | None

    @property
    def has_shortlist(self) -> bool:
        """Say whether the best hits are loaded and looked at closely."""
        return bool(self.judged or self.recency or self.tones)


def plan_for(context: SearchContext) -> RankingPlan:
    """Plan a ranking from the request's options and, under the `auto` strategy, from the question's wording."""
    request = context.request
    question = context.question
    # Pasted text and titles are not read for hints: "error" in them does not say what the asker wants.
    hints = question.text.lower() if question.asks and request.strategy == "auto" else ""
    purpose = request.task or _purpose(hints)
    tones = _tones(request, question.text, hints)
    recency = _recency(request, hints)
    style = _style(purpose, tones, recency, is_pasted="\n" in question.text)

    weights = _fixed_weights(request)
    is_fixed = weights is not None
    if weights is None:
        usual = _USUAL | {"tone": float(bool(tones)), "topic": float(request.strategy == "fused")}
        learned = stored_settings.of(context.caller).weights(style).now
        weights = {name: weight * learned.get(name, 1) for name, weight in usual.items() if weight}
    return RankingPlan(
        style,
        {name: weight for name, weight in weights.items() if name not in request.without},
        learns=not is_fixed and not request.without and request.fusion == "score",
        judged=not is_fixed and context.mode != "fast",
        recency=recency,
        kinds=_KINDS_FOR[purpose] if purpose else (),
        tones=tones,
        domain=request.domain and request.domain.lower(),
    )


def _purpose(hints: str) -> Purpose | None:
    for purpose, signs in _SIGNS_OF_PURPOSE.items():
        if re.search(signs, hints):
            return purpose
    return None


def _tones(request: SearchRequest, text: str, hints: str) -> tuple[str, ...]:
    """Return the tones that are asked for. The asker's own mood, or mere hedging, asks for none."""
    if request.tone:
        return (request.tone,)
    if request.strategy == "emotional":
        felt = tone_of("message", text)
        return (felt.name,) if felt else _STRONG_TONES
    felt = tone_of("message", hints)
    if not felt or felt.name == "uncertain" or re.search(r"\bi(?:'m| am)\b", hints):
        return ()
    return (felt.name,)


def _recency(request: SearchRequest, hints: str) -> float:
    if request.strategy == "temporal":
        return 1.0
    if _WORDS_FOR_NOW & set(re.findall(r"\w+", hints)):
        return _RECENCY_IF_IMPLIED
    return 0.0


def _style(purpose: Purpose | None, tones: tuple[str, ...], recency: float, *, is_pasted: bool) -> Style:
    if tones:
        return "feeling"
    if recency:
        return "recent"
    if purpose in ("deciding", "learning"):
        return "knowledge"
    if purpose == "debugging" or is_pasted:
        return "trouble"
    return "topic"


def _fixed_weights(request: SearchRequest) -> dict[str, float] | None:
    """Return the weights of a strategy that uses only keywords and meaning, or None for any other.

    Dividing by each channel's share undoes the shares that fusion gives them.
    """
    if request.strategy == "keyword":
        weights = {"keyword": 1 / KEYWORD_SHARE}
    elif request.strategy == "semantic":
        weights = {"semantic": 1 / (1 - KEYWORD_SHARE), "keyword": _KEYWORDS_IN_SEMANTIC}
    elif request.strategy == "hybrid":
        weights = {"keyword": (1 - request.alpha) / KEYWORD_SHARE, "semantic": request.alpha / (1 - KEYWORD_SHARE)}
    else:
        return None
    return {name: weight for name, weight in weights.items() if weight}
