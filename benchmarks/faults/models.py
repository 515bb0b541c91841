"""A stand-in for an embedder and a chat model, which can be made to fail, hang and throttle."""

import json
import re
import threading
import time
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tests.support.loopback import Request

MODEL_FAULTS = ("fail", "hang", "throttle")

_SECONDS_OF_A_FAULT = 3
_SECONDS_HANGING = 8
_READING = json.dumps({"summary": "Trouble.", "category": "fix", "entities": [], "decisions": []})


class Models:
    """Their answers mean nothing; what is measured is that none is lost.

    A fault's time starts with its first request, so none passes unnoticed while enrichment is paused.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._mood = "calm"
        self._mood_ends = 0.0
        self._coming: str | None = None
        self._begun: str | None = None

    def misbehave(self, fault: str | None) -> None:
        """Have a fault begin with the first request after the present one has ended. None calls it off."""
        with self._lock:
            self._coming = fault

    def take_begun(self) -> str | None:
        """Return the fault that has met its first request since the last call, if one has."""
        with self._lock:
            begun, self._begun = self._begun, None
        return begun

    def __call__(self, request: Request) -> tuple[int, Any]:
        mood = self._current_mood()
        if mood == "hang":
            time.sleep(_SECONDS_HANGING)
            return 504, {}
        if mood != "calm":
            return {"fail": 500, "throttle": 429}[mood], {}
        texts = request.json.get("input", ())
        return 200, {
            "data": [{"index": index, "embedding": _vector(text)} for index, text in enumerate(texts)],
            "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": _READING}}],
        }

    def _current_mood(self) -> str:
        with self._lock:
            if time.monotonic() > self._mood_ends:
                self._mood = self._coming or "calm"
                if self._coming:
                    self._mood_ends = time.monotonic() + _SECONDS_OF_A_FAULT
                    self._begun, self._coming = self._coming, None
            return self._mood


def settings_for(url: str) -> dict[str, str]:
    """Return the environment variables that point a server at the models."""
    named = {"EMBEDDER": "openai", "EMBEDDING_URL": url, "CHAT": "openai", "CHAT_URL": url, "CHAT_MODEL": "any"}
    return {f"BACKSTORY_{name}": value for name, value in named.items()}


def _vector(text: str) -> list[float]:
    """Return a vector that is near those of texts that differ only in their numbers, so that topics form."""
    return list((_noise(re.sub(r"\d+", "", text)) + _noise(text) / 2).tolist())


def _noise(text: str) -> NDArray[np.float64]:
    return np.frombuffer(sha256(text.encode()).digest(), np.int8) / 128
