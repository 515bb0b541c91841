"""Storing which person each identity belongs to. The `people` package decides that; the store's reads show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from backstory.db import Transaction, as_json


@dataclass(frozen=True)
class PersonOfIdentity:
    """One identity's place in a person. The name, the confidence and `is_bot` are those of the whole person."""

    identity_id: UUID
    person_id: UUID
    confidence: float
    names_seen: int  # how many names, logins and addresses the identity had when it was placed
    is_bot: bool
    name: str


def save(tx: Transaction, placements: Iterable[PersonOfIdentity]) -> list[UUID]:
    """Store the person of each identity, and return the identities for which anything changed."""
    statement = """
        insert into persons as p select %(workspace)s, * from jsonb_to_recordset(%(rows)s)
            as (identity_id uuid, person_id uuid, confidence real, names_seen int, is_bot boolean, name text)
        on conflict (identity_id, workspace_id) do update set (person_id, confidence, names_seen, is_bot, name)
            = (excluded.person_id, excluded.confidence, excluded.names_seen, excluded.is_bot, excluded.name)
        where p is distinct from excluded
        returning identity_id
    """
    return tx.column(statement, rows=as_json([vars(each) for each in placements]))
