"""The keys and values of what a causal model has read, kept for prompts that begin the same way."""

import threading
from contextlib import suppress
from operator import attrgetter
from typing import Any

from cachetools import LRUCache

Tokens = tuple[int, ...]

# SmolLM2-360M takes 41 kB a token.
_START_BYTES, _REST_BYTES = 150_000_000, 450_000_000


class Prefixes:
    def __init__(self) -> None:
        size = attrgetter("nbytes")
        self._starts: LRUCache[Tokens, Any] = LRUCache(_START_BYTES, size)
        self._rests: LRUCache[tuple[Tokens, Tokens], Any] = LRUCache(_REST_BYTES, size)
        self._lock = threading.Lock()

    def start(self, start: Tokens) -> Any:
        with self._lock:
            return self._starts.get(start)

    def keep_start(self, start: Tokens, memory: Any) -> None:
        with self._lock, suppress(ValueError):  # It may be larger than the whole cache.
            self._starts[start] = memory

    def take_rest(self, start: Tokens, rest: Tokens) -> Any:
        """Remove and return the memory of the longest prompt that this one goes on from, if any."""
        with self._lock:
            earlier = (
                own for at, own in self._rests if at == start and own == rest[:-1][: len(own)]
            )
            return self._rests.pop((start, max(earlier, key=len, default=())), None)

    def keep_rest(self, start: Tokens, rest: Tokens, memory: Any) -> None:
        with self._lock, suppress(ValueError):
            self._rests[start, rest] = memory
