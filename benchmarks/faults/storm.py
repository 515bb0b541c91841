"""Killing the server and the database while the parts run, and noting which parts each fault meets."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from backstory.db import compose
from backstory.domain.errors import Unavailable
from benchmarks.faults.installation import Installation
from benchmarks.faults.models import MODEL_FAULTS, Models
from benchmarks.faults.part import Part

KILLS = ("server", "postgres")

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_BETWEEN_FAULTS = 30  # unless a part has yet to meet one
_AWAITS_ENRICHMENT = "select exists (select from work join observations o on o.id = observation_id where {items})"


class Storm:
    """A kill meets the parts that are under way. A model's fault meets those whose items await enrichment."""

    def __init__(self, installation: Installation, models: Models, parts: Sequence[Part]) -> None:
        self.faults: Counter[str] = Counter()
        self.met: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by part
        self._installation = installation
        self._models = models
        self._parts = parts
        self._random = random.Random(2)
        self._seconds_between_kills: float = _SECONDS_BETWEEN_FAULTS
        self._next_kill_at = time.monotonic() + self._seconds_between_kills
        self._next_model_fault_at = 0.0

    def rage(self, is_captured: Callable[[], bool]) -> None:
        """Cause faults until all is captured, and then one more kill of each kind, for the backlog of enrichment."""
        last_kills = list(KILLS)
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            with suppress(Unavailable):  # the server has yet to start Postgres again
                models_have_more_to_do = self._upset_models_if_due()
                if not is_captured():
                    self._kill_if_due()
                elif last_kills:
                    self._kill(last_kills[-1])
                    last_kills.pop()
                elif not models_have_more_to_do:
                    break
        self._models.misbehave(None)

    def missed(self) -> Iterator[str]:
        """Name each fault that a part never met."""
        for part in self._parts:
            for fault in (*KILLS, *MODEL_FAULTS):
                if not self.met[part.name][fault]:
                    yield f"The {part.name} never met the fault '{fault}'. It may need a larger size."

    def _kill_if_due(self) -> None:
        """Kill what a part that is under way has not seen killed; or else, now and then, each in turn."""
        for part in self._parts:
            part.awaits_a_kill = not all(self.met[part.name][kill] for kill in KILLS)
        lacking = [kill for part in self._under_way() for kill in KILLS if not self.met[part.name][kill]]
        if lacking:
            time.sleep(self._random.uniform(0, 0.3))  # so that it does not always fall at the start of a step
            self._kill(lacking[0])
        elif time.monotonic() > self._next_kill_at:
            self._seconds_between_kills *= 1.5  # so that a slow machine gets through too
            self._kill(min(KILLS, key=self.faults.__getitem__))

    def _kill(self, what: str) -> None:
        self._note(what, self._under_way())
        if what == "server":
            self._installation.kill_and_restart_server()
        else:
            self._installation.kill_postgres()
        self._next_kill_at = time.monotonic() + self._seconds_between_kills

    def _upset_models_if_due(self) -> bool:
        """Order the models' next fault, as for kills. Return whether a waiting part has yet to meet one."""
        waiting = self._awaiting_enrichment()
        if begun := self._models.take_begun():
            self._note(begun, waiting)
            self._next_model_fault_at = time.monotonic() + _SECONDS_BETWEEN_FAULTS
        lacking = [fault for fault in MODEL_FAULTS for part in waiting if not self.met[part.name][fault]]
        if lacking:
            self._models.misbehave(lacking[0])
        elif time.monotonic() > self._next_model_fault_at:
            self._models.misbehave(min(MODEL_FAULTS, key=self.faults.__getitem__))
        return bool(lacking)

    def _note(self, fault: str, parts: Sequence[Part]) -> None:
        self.faults[fault] += 1
        for part in parts:
            self.met[part.name][fault] += 1

    def _under_way(self) -> list[Part]:
        with self._installation.reading() as tx:
            return [part for part in self._parts if part.is_under_way(tx)]

    def _awaiting_enrichment(self) -> list[Part]:
        with self._installation.reading() as tx:
            return [part for part in self._parts if tx.value(compose(_AWAITS_ENRICHMENT, items=part.items))]
