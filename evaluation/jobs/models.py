"""What the database knows of a job and of a step. It is their only record."""

from datetime import timedelta
from typing import Any, ClassVar, Self

from django.db import models, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from dialogue_engine.errors import InputError

# After this long without a sign of life, a step's worker is taken for dead.
LEASE = timedelta(seconds=8)


class BusyError(InputError):
    """The same request may succeed later."""


class StoppedError(InputError):
    """The job was cancelled, or has failed elsewhere, so its worker should leave it."""


def is_free() -> Q:
    """The condition on steps that no live worker holds."""
    return Q(touched=None) | Q(touched__lt=timezone.now() - LEASE)


class Step(models.Model):
    """Work that one worker claims at a time. It must be safe to do twice."""

    # A step that has outlived this many workers may be what kills them.
    MAX_ATTEMPTS: ClassVar[int] = 4

    # When its worker last gave a sign of life, and how many workers have taken it up.
    touched = models.DateTimeField(null=True, editable=False)
    attempts = models.PositiveSmallIntegerField(db_default=0, editable=False)

    class Meta:
        abstract = True

    def claim(self) -> bool:
        """Take the lease, unless another worker has it or has had it since this row was read."""
        row = type(self)._default_manager.filter(is_free(), pk=self.pk, attempts=self.attempts)
        if not row.update(touched=timezone.now(), attempts=F("attempts") + 1):
            return False
        self.attempts += 1
        return True

    def check_attempts(self) -> None:
        if self.attempts > self.MAX_ATTEMPTS:
            raise InputError(f"Its worker stopped {self.MAX_ATTEMPTS} times on the same work.")

    def release(self) -> None:
        """Give the lease back. The attempt does not count, as its worker has lived through it."""
        mine = type(self)._default_manager.filter(pk=self.pk, attempts=self.attempts)
        mine.update(touched=None, attempts=F("attempts") - 1)


class Job(models.Model):
    """Work that a user follows, cancels and resumes. Its model has a `created` time too."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, editable=False)
    error = models.TextField(blank=True, editable=False)
    finished = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @classmethod
    def for_workers(cls) -> QuerySet[Self]:
        """The jobs that an idle worker may take up."""
        return cls._default_manager.filter(status__in=cls.ACTIVE)

    def steps(self) -> QuerySet[Any]:
        return self._row()

    def open_steps(self) -> QuerySet[Any]:
        """The steps that have work left."""
        return self.steps().filter(status__in=self.ACTIVE)

    def is_attended(self) -> bool:
        return self.steps().filter(touched__gte=timezone.now() - LEASE).exists()

    def advance(self, **progress: object) -> None:
        """Show the job as running, with some fields of its progress, unless it was stopped."""
        active = self._row().filter(status__in=self.ACTIVE)
        if not active.update(status=self.Status.RUNNING, **progress):
            raise StoppedError(f"the {self._meta.verbose_name} {self} was cancelled")

    def cancel(self) -> None:
        self._stop(self.Status.CANCELLED, "")

    def fail(self, reason: str) -> None:
        self._stop(self.Status.FAILED, reason)

    @transaction.atomic
    def resume(self) -> None:
        """A worker that has not yet seen the cancellation simply goes on."""
        stopped = self._row().filter(status__in=(self.Status.CANCELLED, self.Status.FAILED))
        status = self.Status.RUNNING if self.is_attended() else self.Status.QUEUED
        if stopped.update(status=status, error="", finished=None):
            self.steps().filter(is_free()).update(attempts=0)

    def _stop(self, status: Status, error: str) -> None:
        active = self._row().filter(status__in=self.ACTIVE)
        active.update(status=status, error=error, finished=timezone.now())

    def _row(self) -> QuerySet[Self]:
        return type(self)._default_manager.filter(pk=self.pk)
