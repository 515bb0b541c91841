"""The raw store and its queue, as one table."""

import threading
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from backstory.db import Database
from backstory.db.connection import as_json
from backstory.domain.delivery import Delivery
from backstory.ports import Clock

_DELIVERIES_PER_WORKSPACE = 10


class QueuedDelivery(NamedTuple):
    workspace_id: int
    id: UUID


class TableInbox:
    """The `Inbox` on a laptop. `arrived` wakes the worker."""

    def __init__(self, db: Database, clock: Clock, retention: timedelta) -> None:
        self._db = db
        self._clock = clock
        self._retention = retention
        self.arrived = threading.Event()

    def put(self, delivery: Delivery) -> None:
        """Store the delivery as due now. One that is already stored becomes due again."""
        self._db.statements(None).run(
            """
            insert into local_inbox (workspace_id, id, source_id, provider, headers, body, received_at, due_at)
            values (%(workspace_id)s, %(id)s, %(source_id)s, %(provider)s, %(headers)s, %(body)s, %(received_at)s,
                %(received_at)s)
            on conflict (id, workspace_id) do update set due_at = coalesce(local_inbox.due_at, excluded.due_at)
            """,
            **vars(delivery) | {"headers": as_json(delivery.headers)},
        )
        self.arrived.set()

    def get(self, workspace_id: int, delivery_id: UUID) -> Delivery | None:
        """Return the delivery, or None if it has expired or been erased."""
        with self._db.transaction(workspace_id) as tx:
            return tx.row(
                Delivery,
                """
                select id, workspace_id, source_id, provider, headers, body, received_at from local_inbox
                where workspace_id = %(workspace)s and id = %(id)s
                """,
                id=delivery_id,
            )

    def settle(self, workspace_id: int, delivery_id: UUID) -> None:
        """Mark the delivery as recorded. It stays for the retention period."""
        with self._db.transaction(workspace_id) as tx:
            tx.run("set local synchronous_commit = off")  # if this is lost, the delivery is only read again
            tx.run(
                "update local_inbox set due_at = null where workspace_id = %(workspace)s and id = %(id)s",
                id=delivery_id,
            )

    def erase(self, workspace_id: int, delivery_id: UUID) -> None:
        statement = "delete from local_inbox where workspace_id = %(workspace)s and id = %(id)s"
        self._db.statements(workspace_id).run(statement, id=delivery_id)

    def erase_waiting(self, workspace_id: int) -> None:
        """Delete the workspace's deliveries that have yet to be recorded."""
        statement = "delete from local_inbox where workspace_id = %(workspace)s and due_at is not null"
        self._db.statements(workspace_id).run(statement)

    def requeue(self, workspace_id: int, delivery_id: UUID) -> bool:
        """Make a kept delivery due again. Returns False if it is no longer kept."""
        with self._db.transaction(workspace_id) as tx:
            statement = "update local_inbox set due_at = %(now)s where workspace_id = %(workspace)s and id = %(id)s"
            kept = tx.run(statement, id=delivery_id, now=self._clock())
        self.arrived.set()
        return bool(kept)

    def waiting(self, workspace_id: int) -> int:
        """Count the workspace's deliveries that have yet to be recorded."""
        with self._db.transaction(workspace_id) as tx:
            return int(
                tx.value("select count(*) from local_inbox where workspace_id = %(workspace)s and due_at is not null")
            )

    def sweep(self) -> None:
        """Drop the recorded deliveries that are past their retention, and wake the worker."""
        with self._db.transaction() as tx:
            expiry = self._clock() - self._retention
            tx.run("delete from local_inbox where due_at is null and received_at < %(expiry)s", expiry=expiry)
        self.arrived.set()

    def next_in_line(self) -> list[QueuedDelivery]:
        """Return a few of each workspace's oldest deliveries, so that one's flood does not hold up another."""
        with self._db.transaction() as tx:
            return tx.rows(
                QueuedDelivery,
                """
                with recursive busy (id) as (  -- each round jumps to the next workspace that has any
                    select min(workspace_id) from local_inbox where due_at is not null
                    union all
                    select (
                        select min(workspace_id) from local_inbox where due_at is not null and workspace_id > busy.id
                    ) from busy where id is not null
                )
                select due.workspace_id, due.id from busy w, lateral (
                    select workspace_id, id from local_inbox
                    where workspace_id = w.id and due_at is not null order by due_at limit %(few)s
                ) due
                """,
                few=_DELIVERIES_PER_WORKSPACE,
            )
