"""Which threads bear out a "why" question: they are about its subject, and tell of the change that it says was made.

The best match may be neither, and its words would then pass for the reason.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from backstory.domain import statuses
from backstory.history.reading import premises
from backstory.history.reading.premises import Act
from backstory.history.reading.threads import Thread
from backstory.recall.ranking.subject import SubjectWord, subject_words
from backstory.text.commit_message import headline
from backstory.text.tokenize import STOP_WORDS, terms

_LEAST_SHARE = 0.55  # of the subject, which the best thread must hold
_CLOSE_TO_BEST = 0.75  # another thread must hold this much of what the best does
_LEAST_SHARE_IN_OBJECT = 0.3  # of the subject, in the words that say what an act was done to
_NEARLY_ALL = 0.9  # of the subject, in a title that is preferred to the best match
_LONGEST_SPLIT = 3000  # characters of a text that is split into terms
_REVERT = re.compile(r"\b(?:revert(?:s|ed)?|roll(?:s|ed)? back|back(?:s|ed)? out|undo)\b", re.IGNORECASE)
_NEXT_CLAUSE = re.compile(
    rf"(?:,? and|,? but|[,;]) (?={_REVERT.pattern}|{premises.ADDING.told.pattern}|{premises.TAKING_OUT.told.pattern})",
    re.IGNORECASE,
)
_END_OF_SENTENCE = re.compile(r"[.!?]\s|\n\s*\n")
# After a subject, these words leave it the same thing: "Consul support", "the cache entirely".
_STANDS_FOR_THE_WHOLE = re.compile(
    r"(?:support|code|feature|logic|call|use|usage|package|module|option|flag|setting|function|method|field|type"
    r"|argument|parameter|implementation|integration|workaround)s?|dependenc\w+|librar\w+|\w+ly|again|altogether|now"
)


@dataclass(frozen=True)
class Claim:
    """What a question takes for granted."""

    act: Act | None = None
    subject: Mapping[SubjectWord, float] = field(default_factory=dict)  # each word, with its rarity
    says_added: bool = False
    question: str = ""

    def share_in(self, text: str) -> float:
        """Return how much of the subject a text holds. Rare words count most."""
        return self._share_of(self._words_in(text))

    def share_with_names(self, text: str) -> float:
        """Return that share, or 0 if a name among the rarer words is missing. No other word stands in for one."""
        held = self._words_in(text)
        missing_names = [word for word in self.subject if word.is_name and word not in held]
        if any(self.subject[name] >= median(self.subject.values()) for name in missing_names):
            return 0
        return self._share_of(held)

    def _words_in(self, text: str) -> list[SubjectWord]:
        """Return the subject's words that a text holds. A name from the code is often given without its prefix."""
        if len(text) > _LONGEST_SPLIT:  # the stems are only looked for, which is many times quicker
            lowered = text.lower()
            held = {term for word in self.subject for term in word.terms if term.removesuffix("i") in lowered}
        else:
            held = set(terms(text))
        return [word for word in self.subject if word.is_among(held) or ("_" in word.written and word.written in text)]

    def _share_of(self, words: Sequence[SubjectWord]) -> float:
        total = sum(self.subject.values())
        return sum(self.subject[word] for word in words) / total if total else 1


def claim_of(question: str, topic: str, rarity: Mapping[str, float]) -> Claim:
    """Return what a question takes for granted. `rarity` is that of the terms of its topic."""
    act = premises.act_in(question)
    says_added = act is None and premises.ADDING.asked.search(question) is not None
    named = premises.ADDING if says_added else act
    without_act = named.told.sub(" ", topic) if named else topic
    words = [word for word in subject_words(without_act, question) if word.terms <= rarity.keys()]
    return Claim(act, {word: word.rarity(rarity) for word in words}, says_added, question)


def bearing_out(claim: Claim, threads: Sequence[Thread]) -> list[Thread]:
    """Return the threads that bear out a claim, with those that were read for the first one's sake if it does."""
    texts = [_text_of(thread) for thread in threads]
    tells_of_act = [_tells_of_act(claim, thread, text) for thread, text in zip(threads, texts, strict=True)]
    shares = [claim.share_with_names(text) if tells else 0 for text, tells in zip(texts, tells_of_act, strict=True)]
    if max(shares) < _LEAST_SHARE:
        return []
    # A long discussion holds most words by chance, so only commits are compared by their shares.
    fits = [
        share >= _CLOSE_TO_BEST * max(shares) if thread.parts[0].kind == "commit" else tells
        for thread, share, tells in zip(threads, shares, tells_of_act, strict=True)
    ]
    # What was reverted gives the reason for making it, and not for undoing it.
    on_their_own = (None, "reverts") if claim.act else (None,)
    return [
        thread
        for thread, it_fits in zip(threads, fits, strict=True)
        if it_fits or (fits[0] and thread.linked_as not in on_their_own)
    ]


def adds(claim: Claim, title: str, body: str) -> bool:
    """Say whether an item's title says that it adds all of the subject, which the question says was added."""
    if not (claim.says_added and claim.subject) or takes_out(claim, title, body):
        return False
    clause = _clause_about(claim, headline(title, body))
    is_added = any(claim.share_in(each) >= _LEAST_SHARE_IN_OBJECT for each in premises.objects(premises.ADDING, clause))
    return is_added and claim.share_in(clause) >= _NEARLY_ALL


def takes_out(claim: Claim, title: str, body: str) -> bool:
    """Say whether an item removes or reverts what the question says was added, by its title or its first sentence."""
    if not (claim.says_added and claim.subject):
        return False
    clause = _clause_about(claim, headline(title, body))
    if reverts := len(_REVERT.findall(clause)):
        # To revert a revert, or a removal, brings the subject back.
        return claim.share_in(clause) >= _LEAST_SHARE and (reverts + _removes(claim, clause)) % 2 == 1
    if premises.ADDING.told.search(clause) and claim.share_in(clause) >= _LEAST_SHARE:
        return _removes(claim, premises.ADDING.told.split(clause)[0])
    return _removes(claim, clause) or _removes(claim, _END_OF_SENTENCE.split(body.strip(), maxsplit=1)[0])


def _clause_about(claim: Claim, title: str) -> str:
    """Return the part of a title that holds most of the subject. "Add X and revert Y" has two."""
    is_of_another_change = _REVERT.match(title) is not None  # and so all that it quotes is undone
    return title if is_of_another_change else max(_NEXT_CLAUSE.split(title), key=claim.share_in)


def _removes(claim: Claim, sentence: str) -> bool:
    """Say whether a sentence removes the subject. That of "why did we add a way to delete carts" holds the verb."""
    verbs = " ".join(premises.TAKING_OUT.told.findall(sentence))
    if set(terms(verbs)) & set(terms(claim.question)):
        return False
    objects = premises.objects(premises.TAKING_OUT, sentence)
    return any(claim.share_in(each) >= _LEAST_SHARE and _is_all_of(claim, each) for each in objects)


def _text_of(thread: Thread) -> str:
    """Return all that a thread says, and who says it."""
    return "\n\n".join(f"{part.author or ''}\n\n{part.title}\n\n{part.body}" for part in thread.parts)


def _tells_of_act(claim: Claim, thread: Thread, text: str) -> bool:
    """Say whether a thread, whose text this is, tells that the claim's act was done to its subject, if it has one."""
    act = claim.act
    if act is None:
        return True
    opening = thread.parts[0]
    if opening.kind == "commit":
        return any(_is_the_subject(claim, each) for each in premises.objects(act, text))
    # People word it more freely in a discussion, and a proposal that was turned down was "dropped" too.
    is_turned_down = opening.status in ("closed", *statuses.CANCELED)
    is_undone = any(link.type in ("reverted_by", "superseded_by") for link in thread.links)
    return is_turned_down or is_undone or act.told.search(text) is not None


def _is_the_subject(claim: Claim, object_: str) -> bool:
    """Say whether what an act was done to is the subject. To remove "agent mode warnings" leaves agent mode there."""
    if claim.share_in(object_) < _LEAST_SHARE_IN_OBJECT:
        return False
    return claim.act is not premises.REMOVING or not claim.subject or _is_all_of(claim, object_)


def _is_all_of(claim: Claim, object_: str) -> bool:
    """Say whether words that hold the subject stand for the whole of it, and not for a part."""
    words = object_.split()
    last = max((place for place, word in enumerate(words) if claim.share_in(word)), default=len(words))
    following = words[last + 1].lower() if last + 1 < len(words) else ""
    return not following.isalpha() or following in STOP_WORDS or _STANDS_FOR_THE_WHOLE.fullmatch(following) is not None
