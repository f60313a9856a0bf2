from django.conf import settings
from django.db import models

from dialogue_engine.acts import Act
from dialogue_engine.state import State
from evaluation.conversations.models import Turn
from evaluation.fields import RecordField
from evaluation.runs.models import Run

RATINGS = {1: "useless", 2: "poor", 3: "fair", 4: "good", 5: "excellent"}


class Judgement(models.Model):
    """One person's view of one turn. It stands beside the prediction and never replaces it."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="judgements")
    # None for the visitor whose chat it is. An account that has judged can only be deactivated.
    annotator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    rating = models.PositiveSmallIntegerField(null=True, choices=RATINGS)
    state_right = models.BooleanField(null=True)
    acts_right = models.BooleanField(null=True)
    # Corrections, where any were made.
    state = RecordField(State, null=True)
    acts = RecordField(tuple[Act, ...], null=True)
    comment = models.TextField(blank=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["turn", "annotator"], name="once_an_annotator"),
            models.UniqueConstraint(
                fields=["turn"], condition=models.Q(annotator=None), name="once_a_visitor"
            ),
        )

    def __str__(self) -> str:
        return f"judgement of {self.turn}"


class Selection(models.Model):
    """Turns that a researcher has picked out for annotators."""

    name = models.CharField(max_length=200)
    run = models.ForeignKey(Run, models.CASCADE, editable=False)
    turns = models.ManyToManyField(Turn, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name
