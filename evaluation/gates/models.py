from django.conf import settings
from django.db import models

from dialogue_engine.suites import Case, Played
from evaluation.catalog.models import LanguageModel, Pack, System
from evaluation.fields import RecordField
from evaluation.jobs.models import Job, Step


class Check(Job, Step):
    """A suite played against a system, and how each trial of each conversation went."""

    name = models.CharField(max_length=200, editable=False)
    cases = RecordField(list[Case])
    system = models.ForeignKey(System, models.CASCADE)
    pack = models.ForeignKey(Pack, models.CASCADE)
    trials = models.PositiveSmallIntegerField(default=1)
    judge = models.ForeignKey(
        LanguageModel,
        models.SET_NULL,
        null=True,
        blank=True,
        help_text="Needed if the suite asks for a judge's verdicts.",
    )
    by_meaning = models.BooleanField(default=False, editable=False)
    played = RecordField(list[Played], default=list)
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False
    )

    class Meta:
        ordering = ("-pk",)
        verbose_name = "suite check"

    def __str__(self) -> str:
        return f"#{self.pk} {self.name}"

    @property
    def size(self) -> int:
        return len(self.cases) * self.trials

    @property
    def failed(self) -> list[Played]:
        return [each for each in self.played if each.faults]

    @property
    def summary(self) -> str:
        """A conversation passes only if all its trials do."""
        starts = range(0, len(self.played), self.trials)
        passed = sum(not any(p.faults for p in self.played[n : n + self.trials]) for n in starts)
        every = f" in all {self.trials} trials" if self.trials > 1 else ""
        return f"{passed:,} of {len(self.cases):,} conversations passed{every}."
