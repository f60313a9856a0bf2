"""Saying at once that a system or a model is failing, and giving up on one that only fails."""

import logging
import time

from dialogue_engine.backends.waiting import Watch
from dialogue_engine.errors import InputError
from evaluation.jobs.models import Job

GIVE_UP_AFTER = 20

_LOOK_EVERY_SECONDS = 0.5

logger = logging.getLogger(__name__)


class FailureWatch(Watch):
    """It also ends the waiting soon after its job is cancelled."""

    def __init__(self, job: Job, is_proven: bool = False) -> None:
        self._job, self._is_proven = job, is_proven
        self._failures: list[str] = []
        self._looked = time.monotonic()

    def tick(self) -> None:
        if time.monotonic() - self._looked > _LOOK_EVERY_SECONDS:
            self._looked = time.monotonic()
            self._job.advance()

    def note(self, failure: str) -> None:
        if not failure:
            self._is_proven = True
            return
        self._failures.append(failure)
        if len(self._failures) == 1:
            self._job.advance(error=f"A call has failed: {failure}.")
            logger.warning("A call has failed: %s.", failure)
        if len(self._failures) >= GIVE_UP_AFTER:
            self.check_any_answered()

    def check_any_answered(self) -> None:
        if self._failures and not self._is_proven:
            calls = (
                f"Its first {len(self._failures)} calls all" if self._failures[1:] else "Its call"
            )
            raise InputError(f"{calls} failed: {self._failures[0]}.")
