"""What every way of capturing offers to a run."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from backstory.cli.client import Client
from backstory.db import Transaction
from backstory.domain.errors import Unavailable

SECONDS_BETWEEN_TRIES = 0.3


@dataclass(frozen=True)
class Target:
    """The server of one run. Its address and key outlast a restart."""

    url: str
    key: str
    is_stormy: bool  # then deliveries are shuffled

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Make a call, again and again while nothing answers, as a user would."""
        client = Client(self.url, self.key)
        try:
            while True:
                try:
                    return client.call(method, path, body)
                except Unavailable:
                    time.sleep(SECONDS_BETWEEN_TRIES)
        finally:
            client.close()


class Part(ABC):
    """One way of capturing, with the history that it brings."""

    name: str
    items: str  # a condition on the row `o` of `observations`, which only this part's items meet
    stores: tuple[str, ...]  # the columns of `memory.Holdings` that it must fill
    awaits_a_kill = False  # the storm has yet to catch it under way, so it should not hurry

    @abstractmethod
    def run(self, target: Target) -> None:
        """Do what a user or a tool does. The server may have work left afterwards."""

    @abstractmethod
    def is_under_way(self, tx: Transaction) -> bool:
        """Say whether it is being captured at this moment, with some of it done and some to come."""


def in_project(name: str) -> str:
    """Return the condition that an item's project has a name with this ending."""
    return f"o.project_id in (select project_id from project_names where name like '%%{name}')"
