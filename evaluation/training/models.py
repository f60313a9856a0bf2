from pathlib import Path

from django.db import models

from evaluation.catalog.models import Named
from evaluation.catalog.services import checkpoint_home
from evaluation.fields import RecordField
from evaluation.jobs.models import Job, Step
from evaluation.runs.models import Run
from evaluation.training.options import Options


class Training(Named, Job, Step):
    """A job that ends in a checkpoint of the same name."""

    # A training outlives many restarts, but one that takes its worker down must end.
    MAX_ATTEMPTS = 10

    options = RecordField(Options)
    # Only jobs from the admin are picked up again by workers; a command's is its user's to resume.
    is_queued = models.BooleanField(default=False)
    step = models.PositiveIntegerField(default=0)
    # (step, loss) pairs
    losses = models.JSONField(default=list)
    dev_losses = models.JSONField(default=list)
    # The result on dev, and the system that it came from on the same dialogues.
    dev_run = models.ForeignKey(Run, models.SET_NULL, "+", null=True, editable=False)
    parent_run = models.ForeignKey(Run, models.SET_NULL, "+", null=True, editable=False)

    @classmethod
    def for_workers(cls) -> models.QuerySet["Training"]:
        return super().for_workers().filter(is_queued=True)

    @property
    def folder(self) -> Path:
        return checkpoint_home(self.name)
