"""Taking items, people and projects out of every table and stored delivery, as the tables' owners declare it.

Forgetting, retention and restore all erase this way. It leaves no tombstone for what it erases: that is theirs to do.
"""

from collections.abc import Sequence
from uuid import UUID

from backstory.db import Transaction
from backstory.db.tables import Affected
from backstory.index import keywords, spaces, upkeep
from backstory.lifecycle import declarations
from backstory.people import identity
from backstory.ports import Inbox
from backstory.store import locks, tombstones
from backstory.store.erasure import delete_items, remove_people
from backstory.topics import assign
from backstory.workspaces.erasure import delete_deliveries_of


def lock(tx: Transaction) -> None:
    """Keep others from writing the workspace's items, topics and keyword index. Every erasure runs under it."""
    locks.lock_all(tx)
    assign.lock(tx)
    upkeep.lock(tx)


def erase(tx: Transaction, inbox: Inbox, ids: list[UUID]) -> int:
    """Erase these items and all that was derived from them, and return how many were stored."""
    erase_deliveries(tx, inbox, ids)
    deleted = delete_items(tx, ids)
    vanished_words = keywords.remove(tx, {version.id: version for version in deleted.versions})
    if vanished_words:  # so that a later question with one of them is not logged
        tombstones.add(tx, map(tombstones.of_word, vanished_words))
    declarations.carry_out(tx, lambda table: table.with_item, Affected(ids, words=vanished_words))
    return deleted.count


def erase_deliveries(tx: Transaction, inbox: Inbox, ids: list[UUID]) -> None:
    """Erase the raw deliveries that told of these items."""
    for delivery_id in delete_deliveries_of(tx, ids):
        inbox.erase(tx.workspace_id, delivery_id)


def erase_people(tx: Transaction, inbox: Inbox, identity_ids: Sequence[UUID]) -> None:
    """Erase these identities, and what they did to others' items. Erase the items that they wrote first."""
    item_ids = remove_people(tx, identity_ids)
    erase_deliveries(tx, inbox, item_ids)
    erase_identities(tx, identity_ids)


def erase_identities(tx: Transaction, ids: Sequence[UUID]) -> None:
    """Erase identities that no item refers to, with their names and all else that is stored about them."""
    neighbours = identity.affected_by_erasing(tx, ids)
    declarations.carry_out(tx, lambda table: table.with_person, Affected(ids))
    identity.regroup_around(tx, neighbours)


def erase_projects(tx: Transaction, ids: Sequence[UUID]) -> None:
    """Erase what is stored about projects that have no items left."""
    declarations.carry_out(tx, lambda table: table.with_project, Affected(ids))


def erase_workspace(tx: Transaction, inbox: Inbox) -> None:
    """Erase all that is left of a workspace whose items are erased, but for what its owners keep."""
    for delivery_id in tx.column("select id from deliveries where workspace_id = %(workspace)s"):
        inbox.erase(tx.workspace_id, delivery_id)
    inbox.erase_waiting(tx.workspace_id)  # or they would be recorded afterwards
    spaces.drop_all(tx)
    declarations.carry_out(tx, lambda table: table.with_workspace, Affected())
