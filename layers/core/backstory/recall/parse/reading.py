"""What a question was taken to mean."""

from dataclasses import dataclass, field

from backstory.recall.plan.model import Plan


@dataclass(frozen=True)
class Reading:
    """A question's plan, with an account of how far it can be trusted."""

    plan: Plan
    ignored: list[str] = field(default_factory=list)  # words that are neither used nor known to be small talk
    is_sure: bool = True  # no other reading was likely, and nothing had to be guessed
    notes: list[str] = field(default_factory=list)  # a sentence for each guess
    asks: bool = True  # it is a question, and not a title or a pasted text
    uncounted: str | None = None  # the words for what is to be counted, if they are among those ignored
