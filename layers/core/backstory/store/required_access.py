"""Working out again what access items require, after the rules or the projects' names have changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from backstory.db import Transaction, compose
from backstory.store import inheritance


@dataclass(frozen=True)
class Reach:
    """The items that a change can affect directly. Their replies follow them."""

    items: Sequence[UUID] = ()
    projects: Sequence[UUID] = ()
    sources: Sequence[str] = ()  # each a source's id or a provider


# The condition for each field of a `Reach`. An item with a project of its own has it as `project_id`, which is indexed.
_CONDITIONS = {
    "items": "o.id = any(%(items)s)",
    "projects": "o.project_id = any(%(projects)s)",
    "sources": "o.source = any(%(sources)s) or o.via = any(%(sources)s)",
}
_APPLY = """
    with ruled as materialized (  -- or the planner calls the function once for each use of its result
        select o.id, required_access(
            o.workspace_id, o.id, o.own_project_id, o.source, o.via,
            array(select jsonb_array_elements_text(f.claims -> 'access' -> 2))
        ) as required
        from observations o join facts f using (workspace_id, id) where o.workspace_id = %(workspace)s and ({reached})
    )
    update observations o set own_access = required, access = required from ruled
    where o.workspace_id = %(workspace)s and o.id = ruled.id and own_access <> required
    returning o.id
"""
# A dropped parent has no row to change, so its replies are looked at whether or not their own access has changed.
_REPLIES_OF_ABSENT_PARENTS = """
    select o.id from absent_parents parent
    join observations o on o.workspace_id = parent.workspace_id and o.parent_id = parent.id
    where parent.workspace_id = %(workspace)s and ({reached} or parent.project_id = any(%(projects)s))
"""


def apply_access_rules(tx: Transaction, reach: Reach | None = None) -> list[UUID]:
    """Apply the access rules to the items in `reach`, or else to all, and return those whose own access changed.

    Call it under `lock_all`, in the transaction that changes the rules: a rule then holds from the moment it is stored.
    """
    reached = "true"
    if reach:
        reached = " or ".join(condition for name, condition in _CONDITIONS.items() if getattr(reach, name)) or "false"
    parameters = vars(reach or Reach())
    changed = tx.column(compose(_APPLY, reached=reached), **parameters)
    orphans = tx.column(compose(_REPLIES_OF_ABSENT_PARENTS, reached=reached), **parameters)
    inheritance.pass_down(tx, [*changed, *orphans])
    return changed
