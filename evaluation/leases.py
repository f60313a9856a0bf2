"""Showing that a worker lives while it is busy, so that no other takes its work over."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error, connections
from django.db.models import QuerySet
from django.utils import timezone

_RENEW_EVERY_SECONDS = 2

logger = logging.getLogger(__name__)


@contextmanager
def renewed(rows: QuerySet[Any], field: str) -> Iterator[None]:
    """Keep setting a field of some rows to the time, until the block ends."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(_RENEW_EVERY_SECONDS):
            try:
                rows.update(**{field: timezone.now()})
            except Error as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connections.close_all()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
