"""Limits on how often one address may do something."""

import threading
from contextlib import suppress
from typing import Literal

from cachetools import TTLCache
from django.conf import settings
from redis import RedisError

from evaluation.jobs.models import BusyError
from portal.broker import redis

# Enough for a class behind one address. Each account has its own, much lower, limit.
SIGN_INS = 120

_SECONDS = 60

# A list of one count, so that adding to it does not start its minute again.
_counts: TTLCache[str, list[int]] = TTLCache(100_000, ttl=_SECONDS)
_counting = threading.Lock()


def check(what: Literal["messages", "conversations", "sign-ins"], address: str) -> None:
    most = SIGN_INS if what == "sign-ins" else settings.RATE_LIMIT
    if most and _count(f"rate:{what}:{address}") > most:
        raise BusyError(f"The limit is {most:,} {what} a minute from one address. Please wait.")


def _count(key: str) -> int:
    """Web processes share their counts through Redis. Without it, each keeps its own."""
    if settings.REDIS_URL:
        with suppress(RedisError):
            together = redis().pipeline()
            together.set(key, 0, ex=_SECONDS, nx=True)
            together.incr(key)
            return int(together.execute()[1])
    with _counting:
        count = _counts.setdefault(key, [0])
        count[0] += 1
        return count[0]
