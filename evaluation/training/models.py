from pathlib import Path

from django.db import models

from evaluation.catalog.models import Named
from evaluation.catalog.services import checkpoint_home
from evaluation.fields import RecordField
from evaluation.runs.models import Run
from evaluation.training.options import Options


class Training(Named):
    """A job that ends in a checkpoint of the same name."""

    options = RecordField(Options)
    status = models.CharField(max_length=10, choices=Run.Status, default=Run.Status.QUEUED)
    error = models.TextField(blank=True)
    # Only jobs from the admin are picked up again by workers; a command's is its user's to resume.
    is_queued = models.BooleanField(default=False)
    # When its worker last gave a sign of life, and how many have taken it up.
    touched = models.DateTimeField(null=True, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    step = models.PositiveIntegerField(default=0)
    # (step, loss) pairs
    losses = models.JSONField(default=list)
    dev_losses = models.JSONField(default=list)
    # The result on dev, and the system that it came from on the same dialogues.
    dev_run = models.ForeignKey(Run, models.SET_NULL, "+", null=True, editable=False)
    parent_run = models.ForeignKey(Run, models.SET_NULL, "+", null=True, editable=False)

    @property
    def is_active(self) -> bool:
        return self.status in Run.ACTIVE

    @property
    def folder(self) -> Path:
        return checkpoint_home(self.name)
