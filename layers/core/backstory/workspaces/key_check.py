"""Checking a key in the same round trip as the first reads of its request.

Those reads need the workspace and the clearance, so they presume that the key is held as it was last time. Nothing is
ever served on that presumption: the key is checked on every request, before what was read is used.
"""

from dataclasses import dataclass, field
from datetime import datetime

from backstory.db import Later, Transaction
from backstory.domain.caller import Caller
from backstory.domain.errors import Unauthorized
from backstory.workspaces import keys


@dataclass
class KeyCheck:
    """The check that one request's key is still held by `presumed`, with the same role, attributes and settings."""

    key: str = field(repr=False)
    now: datetime
    presumed: Caller
    has_passed: bool = False

    def queue(self, tx: Transaction) -> Later[None]:
        """Queue the check. The function returned raises `Unauthorized` unless it passes."""
        read_holder = keys.authenticate_later(tx, self.key, self.now)

        def require() -> None:
            if read_holder() != self.presumed:
                raise Unauthorized("What the key allows has changed.")
            self.has_passed = True

        return require
