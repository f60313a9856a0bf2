from typing import Any

from django.db import models
from django.utils import timezone

from dialogue_engine.acts import Act
from dialogue_engine.state import State
from evaluation.annotation.questions import ACTS, STATE, Answers, Question
from evaluation.conversations.models import Conversation, Turn
from evaluation.fields import RecordField
from evaluation.people.models import Person
from evaluation.runs.models import Run

RATINGS = {1: "useless", 2: "poor", 3: "fair", 4: "good", 5: "excellent"}
# What chats and queues ask, beside the verdicts.
RATING = Question("rating", "scale", "How good is the response?", tuple(RATINGS.values()))
COMMENT = Question("comment", "text", "Comment")


class Source(models.TextChoices):
    STARS = "stars", "Stars in a chat"
    EDIT = "edit", "An edit in the inspector"
    QUEUE = "queue", "A queue"
    STUDY = "study", "A study"
    RESOLUTION = "resolution", "A researcher's resolution"
    IMPORT = "import", "Imported ratings"
    JUDGE = "judge", "A model judge"


# These add up to one judgement for each person and turn.
IN_PASSING = (Source.STARS, Source.EDIT, Source.QUEUE)


def kept_in_a_study(collector: Any, field: Any, judgements: Any, using: str) -> None:
    """An `on_delete` rule: a study keeps its answers, and other judgements go with their turn."""
    models.SET_NULL(collector, field, judgements.exclude(study=None), using)
    models.CASCADE(collector, field, judgements.filter(study=None), using)


class Batch(models.Model):
    """Judgements of a run that came together, from a file or a model judge, and their questions."""

    name = models.CharField(max_length=200)
    source = models.CharField(max_length=10, choices=Source)
    is_model = models.BooleanField("model-labelled", default=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="batches")
    # The run that it is set against, in a batch of pairs.
    rival = models.ForeignKey(Run, models.CASCADE, "rival_batches", null=True)
    questions = RecordField(tuple[Question, ...])
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.name


class JudgementQuerySet(models.QuerySet["Judgement"]):
    def in_passing(self) -> "JudgementQuerySet":
        """Those that people have given in chats and queues, outside any design."""
        return self.filter(source__in=IN_PASSING)

    def reviews(self) -> "JudgementQuerySet":
        """Stars alone are no review."""
        return self.filter(source__in=(Source.EDIT, Source.QUEUE))


class Judgement(models.Model):
    """What one author says of a turn, a conversation or a pair. It never replaces a prediction."""

    source = models.CharField(max_length=10, choices=Source)
    study = models.ForeignKey("studies.Study", models.CASCADE, "judgements", null=True)
    batch = models.ForeignKey(Batch, models.CASCADE, "judgements", null=True)

    # A person here, or else the name of a rater elsewhere or of a model.
    author = models.ForeignKey(Person, models.PROTECT, "judgements", null=True, db_index=False)
    rater = models.CharField(max_length=200, blank=True)
    # A model's answers are never pooled with people's.
    is_model = models.BooleanField("model-labelled", default=False)

    # Without a turn, it is of the whole conversation. In a pair, the rival is the second, at the
    # same turn. All three are empty once a studied chat has been deleted.
    conversation = models.ForeignKey(
        Conversation, kept_in_a_study, "judgements", null=True, db_index=False
    )
    turn = models.ForeignKey(Turn, kept_in_a_study, "judgements", null=True)
    rival = models.ForeignKey(Conversation, kept_in_a_study, "rival_judgements", null=True)
    # Whether the rival was shown first. The answers are stored as if it had not been.
    is_swapped = models.BooleanField(default=False)

    answers = RecordField(Answers, default=Answers)
    # A copy of that answer, for the database to sort and average by.
    rating = models.PositiveSmallIntegerField(null=True, choices=RATINGS)
    updated = models.DateTimeField(default=timezone.now)

    objects = JudgementQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["turn", "author"],
                condition=models.Q(source__in=IN_PASSING),
                name="once_in_passing",
            ),
        )
        indexes = (
            models.Index(fields=["author", "turn"], name="judged_turns"),
            models.Index(fields=["conversation", "author"], name="judged_conversations"),
        )

    def __str__(self) -> str:
        return f"judgement {self.pk}"

    @property
    def by(self) -> str:
        return self.rater or str(self.author or "a visitor")

    @property
    def state_right(self) -> bool | None:
        return self._verdict(STATE)

    @property
    def acts_right(self) -> bool | None:
        return self._verdict(ACTS)

    @property
    def state(self) -> State | None:
        corrected: State | None = self.answers.state
        return corrected

    @property
    def acts(self) -> tuple[Act, ...] | None:
        corrected: tuple[Act, ...] | None = self.answers.acts
        return corrected

    @property
    def comment(self) -> str:
        return str(self.answers.values.get(COMMENT.key, ""))

    @property
    def history(self) -> list[Answers]:
        """Each version of its answers, with the present one last."""
        return [*(revision.answers for revision in self.revisions.all()), self.answers]

    def record(self, answers: Answers) -> None:
        """Store answers. Any that they replace are kept as a revision."""
        if self.pk and answers != self.answers:
            self.revisions.create(answers=self.answers, created=self.updated)
            self.updated = timezone.now()
        self.answers = answers
        if self.source in IN_PASSING:
            stars = answers.values.get(RATING.key)
            self.rating = int(stars) if isinstance(stars, float) else None
        self.save()

    def _verdict(self, question: Question) -> bool | None:
        value = self.answers.values.get(question.key)
        return None if value is None else bool(value)


class Revision(models.Model):
    """An earlier version of a judgement's answers, and when it was given."""

    judgement = models.ForeignKey(Judgement, models.CASCADE, related_name="revisions")
    answers = RecordField(Answers)
    created = models.DateTimeField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"revision of {self.judgement}"


class Selection(models.Model):
    """Turns that a researcher has picked out, for a queue or for a study."""

    name = models.CharField(max_length=200)
    run = models.ForeignKey(Run, models.CASCADE, editable=False)
    turns = models.ManyToManyField(Turn, editable=False)
    # Of its turns' ids, so that the same turns make one selection.
    digest = models.CharField(max_length=16, blank=True, editable=False)
    is_queue = models.BooleanField("sent to annotators", default=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name
