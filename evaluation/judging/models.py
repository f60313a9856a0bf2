from django.db import models

from dialogue_engine.dialogue import Usage
from evaluation.annotation.models import Batch
from evaluation.catalog.models import LanguageModel
from evaluation.fields import RecordField
from evaluation.jobs.models import Job, Step


class Judging(Job, Step):
    """A model answering a batch's questions about a run."""

    batch = models.OneToOneField(Batch, models.CASCADE, editable=False)
    model = models.ForeignKey(LanguageModel, models.SET_NULL, null=True)
    of_turns = models.BooleanField("judge each turn", default=False)
    limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        help_text="Conversations, as a seeded sample. Leave it empty for all.",
    )
    # In calls: a pair takes two, one for each order.
    size = models.PositiveIntegerField(default=0, editable=False)
    done = models.PositiveIntegerField(default=0, editable=False)
    usage = RecordField(Usage, default=Usage)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"#{self.pk} {self.batch}"
