"""Doing a step under its lease, in a worker or in a command's own process."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error, InterfaceError, OperationalError, connections
from django.db.models import QuerySet
from django.utils import timezone

from dialogue_engine.errors import InputError
from evaluation.jobs.models import Job, StoppedError

Work = Callable[[Any], object]

_RENEW_EVERY_SECONDS = 2
_WAIT_SECONDS = 0.25

logger = logging.getLogger(__name__)


def perform(job: Job, step_id: int, work: Work) -> None:
    """Do a step that is open and free. Whatever goes wrong fails its job, with the reason."""
    step = job.open_steps().filter(pk=step_id).first()
    if step is None or not step.claim():
        return
    try:
        step.check_attempts()
        job.advance()
        with renewed(job.steps().filter(pk=step_id, attempts=step.attempts)):
            work(step)
    except StoppedError:
        pass
    except (OperationalError, InterfaceError):
        raise  # The database is away, which is no fault of the job's.
    except InputError as error:
        job.fail(str(error))
    except Exception as error:
        logger.exception("The %s %s failed", job._meta.verbose_name, job)
        job.fail(f"{type(error).__name__}: {error}")
    finally:
        with suppress(Error):  # The lease then ends by itself.
            step.release()


def work_through(job: Job, work: Work) -> None:
    """Do a job here, beside any workers that have taken it up, and raise unless it ends well."""
    try:
        while steps := list(job.open_steps().values_list("pk", flat=True)):
            for step_id in steps:
                perform(job, step_id, work)
            if job.is_attended():
                time.sleep(_WAIT_SECONDS)
    except KeyboardInterrupt:
        job.cancel()
        raise
    job.refresh_from_db()
    if job.status != Job.Status.DONE:
        raise InputError(f"the {job._meta.verbose_name} {job} {job.status}. {job.error}")


@contextmanager
def renewed(steps: QuerySet[Any]) -> Iterator[None]:
    """Keep the leases of some steps alive until the block ends."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(_RENEW_EVERY_SECONDS):
            try:
                steps.exclude(touched=None).update(touched=timezone.now())
            except Error as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connections.close_all()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
