"""What every operation is given: who is calling, and the means to act as that caller."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime

from backstory.db import Transaction
from backstory.domain.caller import Caller
from backstory.services import Services
from backstory.store.selection import Selection
from backstory.workspaces.key_check import KeyCheck


@dataclass(frozen=True)
class CallContext:
    """One authenticated caller, on any surface.

    Access is checked in SQL. So an operation that reads items passes `selection` on, and one that writes items passes
    `caller` on as the writer.
    """

    services: Services
    caller: Caller
    base_url: str = ""  # where the outside world reaches the API; empty in a scheduled job
    key_check: KeyCheck | None = None  # only for a search over HTTP, which must run it before all else

    @property
    def selection(self) -> Selection:
        """The items that the caller may read."""
        return Selection(self.caller.clearance)

    def statements(self) -> Transaction:
        """Return a way to run statements in the caller's workspace, each of which commits alone."""
        return self.services.db.statements(self.caller.workspace_id)

    def transaction(self) -> AbstractContextManager[Transaction]:
        """Open a transaction in the caller's workspace."""
        return self.services.db.transaction(self.caller.workspace_id)

    def now(self) -> datetime:
        return self.services.clock()
