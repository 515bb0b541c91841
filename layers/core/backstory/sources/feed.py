"""A connection to a provider's API. It lives in the vault, where it can be read while the database sleeps."""

import json
import shlex
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from backstory.domain.errors import InvalidInput
from backstory.ports import Clock, Vault
from backstory.sources import PROVIDERS
from backstory.sources.api import Api
from backstory.sources.provider import Backfill
from backstory.sources.slack.messages import SOURCE as SLACK

if TYPE_CHECKING:
    from backstory.sources.reader import Reader

# These marks stand before the stored cursor, so that one read of the vault tells how the feed is doing.
# Slack is set up by commands of its own, so `backstory connect` does not offer it.
_SLACK_BACKFILL = Backfill("backstory.sources.slack.backfill:READER")
_PAUSED = "!"
_FAILED_ROUND = "?"


class Polling(NamedTuple):
    """Where a feed's polling stands."""

    cursor: datetime | None  # as `Feed.cursor` gives it
    failed_rounds: int  # in a row


@dataclass(frozen=True)
class Feed:
    """One target at one provider, with the token that reads it."""

    workspace_id: int
    id: str
    source_id: str
    provider: str
    target: str
    api_url: str
    token: str = field(repr=False)  # with `app_id`, the app's private key
    app_id: str | None = None
    user: str | None = None  # the account's e-mail address, where the token goes with one

    @classmethod
    def load(cls, vault: Vault, workspace_id: int, id_: str) -> "Feed | None":
        """Read a feed from the vault. None means that its source was removed."""
        return cls.named(vault, f"feeds/{workspace_id}/{id_}")

    @classmethod
    def named(cls, vault: Vault, name: str) -> "Feed | None":
        """Read a feed as `load` does, by one of the `feed_names`."""
        stored = vault.get(name, fresh=True)
        return cls(**json.loads(stored)) if stored else None

    def save(self, vault: Vault) -> None:
        vault.put(self._name, json.dumps(vars(self)))

    def delete(self, vault: Vault) -> None:
        """Remove the feed from the vault, with all that is kept about it."""
        for name in (self._name, self._cursor_name, self._fingerprint_name):
            vault.delete(name)

    def cursor(self, vault: Vault) -> datetime | None:
        """Return the time before which every change has been read, or is being. None while the feed is paused."""
        return self.polling(vault).cursor

    def polling(self, vault: Vault) -> Polling:
        """Return where polling stands, with one read of the vault."""
        stored = vault.get(self._cursor_name, fresh=True)
        if not stored or stored.startswith(_PAUSED):
            return Polling(None, 0)
        return Polling(datetime.fromisoformat(stored.lstrip(_FAILED_ROUND)), stored.count(_FAILED_ROUND))

    def note_failed_round(self, vault: Vault) -> None:
        if stored := vault.get(self._cursor_name, fresh=True):
            vault.put(self._cursor_name, _FAILED_ROUND + stored.removeprefix(_PAUSED))

    def advance(self, vault: Vault, cursor: datetime) -> None:
        vault.put(self._cursor_name, cursor.isoformat())

    def set_paused(self, vault: Vault, paused: bool) -> None:
        """Pause the feed or resume it, and forget its failed rounds.

        The cursor is kept, so that a new token takes up where the old one stopped.
        """
        if stored := vault.get(self._cursor_name, fresh=True):
            cursor = stored.lstrip(_PAUSED + _FAILED_ROUND)
            vault.put(self._cursor_name, _PAUSED + cursor if paused else cursor)

    def differs(self, vault: Vault, fingerprint: str) -> bool:
        """Return whether this is another fingerprint than the one last noted."""
        return vault.get(self._fingerprint_name, fresh=True) != fingerprint

    def note(self, vault: Vault, fingerprint: str) -> None:
        vault.put(self._fingerprint_name, fingerprint)

    def api(self, clock: Clock) -> "closing[Api]":
        """Open a client of the provider's API, for use in a `with` statement."""
        reader = reader_of(self.provider)
        recover = partial(reader.recover, self, clock) if reader.recover else None
        return closing(Api(self.api_url, partial(reader.headers, self, clock), clock, recover))

    @property
    def label(self) -> str:
        """Return the feed's name as `backstory connect` takes it."""
        return f"{self.provider} {self.target}"

    @property
    def command(self) -> str:
        """Return the command that connects it again. Without its options, a token would go to another server."""
        if self.provider == "slack":
            return "backstory slack connect"
        words = ["backstory", "connect", self.provider, self.target]
        if self.user:
            words += ["--user", self.user]
        if self.app_id:
            words += ["--app-id", self.app_id, "--app-key", "FILE"]
        backfill = PROVIDERS[self.provider].backfill if self.provider in PROVIDERS else None
        if backfill is None or self.api_url != backfill.load().api_url:
            words += ["--api-url", self.api_url]
        return shlex.join(words)

    @property
    def _name(self) -> str:
        return f"feeds/{self.workspace_id}/{self.id}"

    @property
    def _cursor_name(self) -> str:
        return f"{self._name}/cursor"

    @property
    def _fingerprint_name(self) -> str:
        return f"{self._name}/fingerprint"


def reader_of(provider: str) -> "Reader":
    """Return a provider's reader. Raises InvalidInput if it has none, or is no longer registered."""
    backfill = PROVIDERS[provider].backfill if provider in PROVIDERS else None
    if provider == SLACK:
        backfill = _SLACK_BACKFILL
    if backfill is None:
        raise InvalidInput(f"No provider named {provider} is registered with a backfill.")
    return backfill.load()


def feed_names(vault: Vault, workspace_id: int | None = None) -> list[str]:
    """Return the names in the vault of one workspace's feeds, or else of all."""
    folder = "feeds/" if workspace_id is None else f"feeds/{workspace_id}/"
    return [name for name in vault.names(folder) if name.count("/") == 2]  # a longer one is a cursor or a fingerprint


def every_feed(vault: Vault) -> list[Feed]:
    """Return the feeds of all workspaces."""
    return [feed for name in feed_names(vault) if (feed := Feed.named(vault, name))]
