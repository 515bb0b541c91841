"""API keys. Only a hash is stored; a key is 256 random bits, so a fast hash is enough."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from backstory.db import Database, Later, Transaction
from backstory.domain.caller import Caller, Role
from backstory.domain.errors import NotFound, Unauthorized
from backstory.text.redact import redact_name
from backstory.workspaces import directory

_SHAPE = re.compile(r"bsk_[A-Za-z0-9_-]{43}")
_REFUSED = "The key is missing, unknown, expired or revoked. Send one as `Authorization: Bearer KEY`."


@dataclass(frozen=True)
class Key:
    id: UUID
    name: str
    role: Role
    attributes: list[str]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None
    person_id: UUID | None = None
    member: str | None = None  # the Slack member that it was issued to


class _KeyHolder(NamedTuple):
    workspace_id: int
    workspace: str
    timezone: str
    settings: dict[str, Any]
    role: Role
    attributes: list[str]
    name: str
    person_id: UUID | None
    caller_id: str


def generate() -> str:
    """Make a new key. It opens nothing until it is registered."""
    return f"bsk_{secrets.token_urlsafe(32)}"


def register(
    tx: Transaction,
    key: str,
    name: str,
    role: Role,
    now: datetime,
    attributes: Sequence[str] = (),
    person_id: UUID | None = None,
    *,
    member: str | None = None,
    lasts: timedelta | None = None,
) -> UUID:
    """Store a key's hash with what it may do, and return its id.

    `member` is the Slack member that it was issued to. Without `lasts`, it never expires.
    """
    key_id: UUID = tx.value(
        """
        insert into keys (workspace_id, hash, name, role, attributes, created_at, person_id, member, expires_at)
        values (%(workspace)s, %(hash)s, %(name)s, %(role)s, %(attributes)s,
            %(now)s, %(person)s, %(member)s, %(expiry)s)
        returning id
        """,
        hash=hash_of(key),
        name=redact_name(name),
        role=role,
        attributes=list(attributes),
        person=person_id,
        member=member,
        expiry=None if lasts is None else now + lasts,
        now=now,
    )
    return key_id


def adopt_operator_key(db: Database, key: str, now: datetime) -> bool:
    """Make `key` an operator's key of the default workspace, unless it is one already. False if it was revoked."""
    with db.transaction() as tx:
        workspace_id = directory.ensure(tx, directory.DEFAULT)
    with db.transaction(workspace_id) as tx:
        is_revoked = tx.value("select revoked_at is not null from keys where hash = %(hash)s", hash=hash_of(key))
        if is_revoked is None:  # there is no such key yet
            register(tx, key, "operator", "operator", now)
        return not is_revoked


def authenticate(db: Database, key: str, now: datetime | None = None) -> Caller:
    """Return who holds the key, with their workspace's settings, or raise `Unauthorized`."""
    if not _SHAPE.fullmatch(key):  # checked first, so that stray requests do not wake the database
        raise Unauthorized(_REFUSED)
    return authenticate_later(db.statements(None), key, now)()


def authenticate_later(tx: Transaction, key: str, now: datetime | None) -> Later[Caller]:
    """Queue `authenticate` inside `Transaction.together`, which may be in any workspace."""
    statement = """
        select workspace_id, workspace, timezone, settings, role, attributes, name, person_id, caller_id
        from authenticate(%(hash)s, coalesce(%(now)s, now()))
    """
    holders = tx.rows_later(_KeyHolder, statement, hash=hash_of(key), now=now)
    return lambda: _caller(holders())


def _caller(holders: Sequence[_KeyHolder]) -> Caller:
    if not holders:
        raise Unauthorized(_REFUSED)
    [holder] = holders
    return Caller(
        workspace_id=holder.workspace_id,
        workspace=holder.workspace,
        timezone=ZoneInfo(holder.timezone),
        role=holder.role,
        attributes=tuple(holder.attributes),
        name=holder.name,
        person_id=holder.person_id,
        settings=holder.settings,
        id=holder.caller_id,
    )


def listed(tx: Transaction) -> list[Key]:
    """Return the workspace's keys, oldest first, including the revoked and the expired."""
    statement = """
        select id, name, role, attributes, created_at, expires_at, revoked_at, person_id, member from keys
        where workspace_id = %(workspace)s order by created_at
    """
    return tx.rows(Key, statement)


def revoke(tx: Transaction, caller: Caller, key_id: UUID, now: datetime) -> None:
    """Revoke a key. The caller's role must be at least the key's own."""
    role = tx.value("select role from keys where workspace_id = %(workspace)s and id = %(id)s", id=key_id)
    if role is None:
        raise NotFound("This workspace has no key with that id. `backstory key list` shows them.")
    caller.require(role)
    tx.run("update keys set revoked_at = %(now)s where id = %(id)s and revoked_at is null", id=key_id, now=now)


def hash_of(key: str) -> bytes:
    """Return what is stored of a key."""
    return sha256(key.encode(errors="replace")).digest()
