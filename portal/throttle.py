"""Limits on how often one address may do something. Each web process counts for itself."""

import threading
from typing import Literal

from cachetools import TTLCache
from django.conf import settings

from evaluation.jobs.models import BusyError

# Enough for a class behind one address. Each account has its own, much lower, limit.
SIGN_INS = 120

# A list of one count, so that adding to it does not start its minute again.
_counts: TTLCache[tuple[str, str], list[int]] = TTLCache(100_000, ttl=60)
_counting = threading.Lock()


def check(what: Literal["messages", "conversations", "sign-ins"], address: str) -> None:
    most = SIGN_INS if what == "sign-ins" else settings.RATE_LIMIT
    with _counting:
        count = _counts.setdefault((what, address), [0])
        count[0] += 1
    if most and count[0] > most:
        raise BusyError(f"The limit is {most:,} {what} a minute from one address. Please wait.")
