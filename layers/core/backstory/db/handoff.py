"""Handing ids from one statement to the next inside the database, which spares the round trip between them.

The statements of a `Transaction.together` block share a transaction. The ids lie in a setting that ends with it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from backstory.db.statements import compose

# Stands for the ids that `as_parameters` was given.
IDS = "coalesce(%(ids)s::uuid[], nullif(current_setting(%(handed_on_as)s::text, true), '')::uuid[])"


@dataclass(frozen=True)
class HandedOn:
    """A list of ids that an earlier statement of the same block makes. It is null until then."""

    name: str

    @property
    def setting(self) -> str:
        """Return the name of the setting that holds the list."""
        return f"backstory.{self.name}"

    @property
    def ids(self) -> str:
        """Return SQL that reads the list."""
        return f"nullif(current_setting('{self.setting}', true), '')::uuid[]"

    def set_to(self, array: str) -> str:
        """Return SQL that makes the list from an array of ids."""
        return f"set_config('{self.setting}', ({array})::text, true)"


Ids = Iterable[UUID] | HandedOn


def as_parameters(ids: Ids) -> dict[str, object]:
    """Return the parameters of a statement that uses `IDS`. Each id is given once."""
    if isinstance(ids, HandedOn):
        return {"ids": None, "handed_on_as": ids.setting}
    return {"ids": list(dict.fromkeys(ids)), "handed_on_as": None}


def followed_by(statement: str, handing_on: str) -> str:
    """Return a statement with the same rows, which also runs `handing_on`: a query for one value, over `found`."""
    template = "with found as materialized ({statement}) select * from found where ({handing_on}) is not null"
    return compose(template, statement=statement, handing_on=handing_on)
