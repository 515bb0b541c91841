"""Deleting vectors. Each statement names its spaces, or it would visit and lock every workspace's partition."""

from backstory.db import Transaction
from backstory.db.tables import Affected
from backstory.index import vectors


def delete_vectors_of_items(tx: Transaction, items: Affected) -> None:
    """Delete the items' vectors, in all of the workspace's spaces."""
    statement = "delete from embeddings where space_id = any(%(spaces)s::int[]) and observation_id = any(%(ids)s)"
    tx.run(statement, spaces=_space_ids(tx), ids=list(items.ids))


def delete_vectors_of_versions(tx: Transaction, redacted: Affected) -> None:
    """Delete the vectors of the versions that redaction has replaced, in all of the workspace's spaces."""
    statement = """
        delete from embeddings
        where space_id = any(%(spaces)s::int[]) and observation_id = any(%(ids)s) and version_id = any(%(versions)s)
    """
    tx.run(statement, spaces=_space_ids(tx), ids=list(redacted.ids), versions=list(redacted.version_ids))


def _space_ids(tx: Transaction) -> list[int]:
    return [space.id for space in vectors.spaces(tx)]
