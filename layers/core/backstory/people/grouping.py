"""Grouping identities into people, on proof. A pure function of all that is known, so any merge can be undone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple
from uuid import UUID

from backstory.domain.ids import id_for
from backstory.graph.suggestions import Suggestion
from backstory.text.tokenize import fold

# How sure it is that two identities are one person. Similarity only earns a suggestion.
CONFIRMED = 1.0
SHARED_EMAIL = 0.85
SIMILAR = 0.6

_PLACEHOLDER = re.compile(
    r"no-?_?reply|do-?not-?reply|redacted|localhost|localdomain|\(none\)|\.invalid$"
    r"|^(?:root|admin|git|dev|devs|team|info|support|ci|build|bot|user|you|me|your_?email|email|test|none|unknown|nobody)@"
)
_BOT = re.compile(
    r"\[bot\]$|[-_ .](?:ro)?bot$|^bot[-_ ]|(?-i:[a-z]Bot$)"  # ReleaseBot, and not Talbot
    r"|^(?:dependabot|renovate|github[- ]actions|mergify|codecov|coveralls|semantic-release|pre-commit-ci)\b"
    r"|^(?:github )?copilot$|^cursor(?: ?agent)?$|^claude (?:code|opus|sonnet|haiku)\b",  # coding agents
    re.IGNORECASE,
)
# Coding agents sign as co-authors with these, under names that a person could have.
_ADDRESSES_OF_BOTS = frozenset({"noreply@anthropic.com", "cursoragent@cursor.com"})
_MOST_NAMESAKES = 6  # a spelling that more people share says nothing

# What people have said by hand: "same" or "different" of two identities, "bot" or "human" of one paired with itself.
Overrides = Mapping[tuple[UUID, UUID], str]


@dataclass(frozen=True)
class Identity:
    """An account at one provider, with every name that it has been seen under."""

    id: UUID
    provider: str
    is_bot: bool
    names: list[str]
    logins: list[str]
    emails: list[str]


@dataclass(frozen=True)
class IdentityGroup:
    """The identities of one person."""

    members: list[Identity]
    confidence: float  # of its weakest proof
    is_bot: bool

    @property
    def id(self) -> UUID:
        return min(each.id for each in self.members)

    @property
    def name(self) -> str:
        """Return the name to show: a full name before a short one, then the most used; or a login or an address."""
        uses = Counter(name for member in self.members for name in member.names)
        if uses:
            return min(uses, key=lambda name: (" " not in name, -uses[name], name.islower(), name.isascii(), name))
        for member in self.members:
            if member.logins or member.emails:
                return min(member.logins or member.emails)
        return "someone"


class Trait(NamedTuple):
    """The hash of something that two identities can share. Unless it is a proof, it is the spelling of a name."""

    id: UUID
    is_proof: bool


class _Proof(NamedTuple):
    """A reason to take two identities for one person. Proofs sort by their strength."""

    strength: float
    one: UUID
    other: UUID


def is_real_email(address: str) -> bool:
    """Say whether an address can stand for one person, as noreply@ and root@ cannot."""
    is_address = re.fullmatch(r"[^@\s]+@[^@\s.]+\.[^@\s]+", address) is not None
    return is_address and not _PLACEHOLDER.search(address.lower())


def group(identities: Sequence[Identity], rulings: Overrides) -> list[IdentityGroup]:
    """Group identities by the proofs between them, the strongest first.

    A proof is passed over if it would join two identities that an override in `rulings` keeps apart.
    """
    # Each group goes by the id of one member, its leader.
    leader_of = {each.id: each.id for each in identities}
    members_of = {each.id: [each] for each in identities}
    confidence_of = dict.fromkeys(leader_of, CONFIRMED)
    kept_apart = [pair for pair, said in rulings.items() if said == "different" and leader_of.keys() >= set(pair)]

    for proof in sorted(_proofs(identities, rulings), reverse=True):
        ours = leader_of.get(proof.one)
        theirs = leader_of.get(proof.other)
        if ours is None or theirs is None or ours == theirs:
            continue
        if any({leader_of[one], leader_of[other]} == {ours, theirs} for one, other in kept_apart):
            continue
        for member in members_of.pop(theirs):
            members_of[ours].append(member)
            leader_of[member.id] = ours
        confidence_of[ours] = proof.strength

    groups = []
    for leader in dict.fromkeys(leader_of.values()):
        members = sorted(members_of[leader], key=lambda each: each.id)
        groups.append(IdentityGroup(members, confidence_of[leader], _is_bot(members, rulings)))
    return groups


def traits(identity: Identity) -> set[Trait]:
    """Return all by which `group` could join an identity to another, or `lookalikes` pair it with one."""
    proofs = {Trait(id_for(str(strength), value), True) for strength, value in _evidence(identity)}
    return proofs | {Trait(id_for("spelling", spelling), False) for spelling in _spellings(identity) if spelling}


def lookalikes(groups: Sequence[IdentityGroup], spelled_like: Set[UUID] | None = None) -> Iterator[Suggestion]:
    """Yield a suggestion for each pair of people whose names, logins or addresses spell the same.

    With `spelled_like`, only the spellings of those identities count, since others' namesakes may not be in `groups`.
    """
    members = [member for person in groups for member in person.members]
    asked = [member for member in members if spelled_like is None or member.id in spelled_like]
    wanted = {spelling for member in asked for spelling in _spellings(member)}
    people_by_spelling: dict[str, set[UUID]] = defaultdict(set)
    for person in groups:
        if person.is_bot:
            continue
        for member in person.members:
            for spelling in _spellings(member):
                people_by_spelling[spelling].add(person.id)
    for spelling, ids in people_by_spelling.items():
        if spelling and spelling in wanted and len(ids) <= _MOST_NAMESAKES:
            for one, other in combinations(sorted(ids), 2):
                yield Suggestion("identity", one, other, SIMILAR, "Their names are alike.")


def _spellings(identity: Identity) -> list[str]:
    """Return an identity's telling names as bare letters and digits: "Ada Example" and ada.example@ are one."""
    full_names = [name for name in identity.names if " " in name]
    mailboxes = [address.partition("@")[0] for address in identity.emails if is_real_email(address)]
    dotted_mailboxes = [mailbox for mailbox in mailboxes if "." in mailbox]
    return [re.sub(r"[\W_]+", "", fold(name)) for name in (*full_names, *identity.logins, *dotted_mailboxes)]


def _proofs(identities: Sequence[Identity], overrides: Overrides) -> Iterator[_Proof]:
    """Yield every proof: a merge by hand, a shared address, or a shared GitHub login."""
    for (one, other), said in overrides.items():
        if said == "same":
            yield _Proof(CONFIRMED, one, other)

    sharing: dict[tuple[float, str], set[UUID]] = defaultdict(set)
    for each in identities:
        for evidence in _evidence(each):
            sharing[evidence].add(each.id)
    for (strength, _), ids in sharing.items():
        ordered = sorted(ids)
        for place, one in enumerate(ordered):
            # Each with the next two, so that one that is split off does not break the chain.
            for other in ordered[place + 1 : place + 3]:
                yield _Proof(strength, one, other)


def _evidence(identity: Identity) -> Iterator[tuple[float, str]]:
    """Yield each address and login that makes one person of all who share it, with the strength of that proof."""
    for address in filter(is_real_email, identity.emails):
        yield SHARED_EMAIL, address.lower()
    if identity.provider in ("git", "github"):  # a commit's login is GitHub's own word for whose it is
        for login in identity.logins:
            yield CONFIRMED, login.lower()


def _is_bot(members: Sequence[Identity], overrides: Overrides) -> bool:
    """Say whether a group is a bot: by an override if there is one, and else by its provider's word or its name."""
    said = {overrides.get((member.id, member.id)) for member in members} - {None}
    if said:
        return "bot" in said
    return any(member.is_bot or _has_a_bots_name(member) for member in members)


def _has_a_bots_name(identity: Identity) -> bool:
    """Tell whether any of an identity's names, logins or addresses is a bot's."""
    if any(address.lower() in _ADDRESSES_OF_BOTS for address in identity.emails):
        return True
    return any(_BOT.search(name) for name in (*identity.names, *identity.logins))
