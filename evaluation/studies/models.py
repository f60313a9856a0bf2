import secrets
from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from msgspec import Struct

from dialogue_engine.dialogue import Goal
from dialogue_engine.dialogue import Turn as Output
from evaluation.annotation.models import Judgement
from evaluation.annotation.questions import ACTS, STATE, SUCCESS, Answers, Question
from evaluation.catalog.models import Corpus, Pack, System
from evaluation.conversations.models import Conversation, Turn
from evaluation.fields import RecordField
from evaluation.people.models import Person
from evaluation.runs.models import Run

# A form's fields as they were last left.
Draft = dict[str, list[str]]


valid_code = RegexValidator(r"\A[\w-]+\Z", "A code has letters and digits only.")


def kept_by_a_design(collector: Any, field: Any, items: Any, using: str) -> None:
    """An `on_delete` rule: a designed study keeps its items, and a queue's go with their turn."""
    models.SET_NULL(collector, field, items.filter(study__is_queue=False), using)
    models.CASCADE(collector, field, items.filter(study__is_queue=True), using)


def new_token() -> str:
    return secrets.token_hex(12)


class Study(models.Model):
    class Kind(models.TextChoices):
        REVIEW = "review", "Turn review"
        PAIRWISE = "pairwise", "Pairwise"
        CONVERSATION = "conversation", "Whole conversations"
        LIVE = "live", "Live task"
        ARENA = "arena", "Side by side, live"

    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=12, choices=Kind)
    instructions = models.TextField(max_length=10_000, blank=True)
    # What participants agree to, beside what every consent page says.
    consent = models.TextField(max_length=20_000, blank=True)
    questions = RecordField(tuple[Question, ...])
    overlap = models.PositiveSmallIntegerField("annotators for each item", default=2)
    quota = models.PositiveIntegerField("most items for one person", null=True, blank=True)
    check_every = models.PositiveSmallIntegerField("a check item after every", default=10)
    seed = models.PositiveIntegerField(default=0)
    completion_code = models.CharField(max_length=40, blank=True, validators=[valid_code])
    no_consent_code = models.CharField(max_length=40, blank=True, validators=[valid_code])
    no_work_code = models.CharField(max_length=40, blank=True, validators=[valid_code])

    # Where its items come from, in words and by reference.
    source = models.TextField(editable=False)
    source_key = models.CharField(max_length=30, blank=True, editable=False)
    parts = models.JSONField(default=list, editable=False)
    runs = models.ManyToManyField(Run, related_name="studies", editable=False)
    systems = models.ManyToManyField(System, editable=False)
    pack = models.ForeignKey(Pack, models.PROTECT, null=True, editable=False)
    # For a random sample of one run: the automatic scores' means over the whole of it.
    population = RecordField(dict[str, float], null=True)

    # Whoever has it may take part.
    token = models.CharField(max_length=24, unique=True, default=new_token, editable=False)
    is_open = models.BooleanField(default=True, editable=False)
    is_public = models.BooleanField("open to visitors", default=False)
    # The one study with no design, which holds what people say in chats and queues.
    is_queue = models.BooleanField(default=False, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    closed = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["is_queue"], condition=models.Q(is_queue=True), name="one_queue_study"
            ),
        )
        ordering = ("-pk",)
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        """Whether participants hold conversations of their own."""
        return self.kind in (self.Kind.LIVE, self.Kind.ARENA)

    @property
    def is_paired(self) -> bool:
        return self.kind in (self.Kind.PAIRWISE, self.Kind.ARENA)

    @property
    def asked(self) -> tuple[Question, ...]:
        verdicts = (STATE, ACTS) if self.kind == self.Kind.REVIEW else ()
        return (*verdicts, *self.questions)

    @property
    def reported(self) -> tuple[Question, ...]:
        return (SUCCESS, *self.asked) if self.kind == self.Kind.LIVE else self.asked


class Side(Struct, frozen=True, gc=False):
    """Who made an output, and its automatic scores. No annotator is ever sent this."""

    system: str
    scores: dict[str, float] = {}


class Task(Struct, frozen=True):
    """A live task: the goal in plain words, and as it is judged."""

    brief: tuple[str, ...]
    goals: dict[str, Goal]


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items", db_index=False)
    # The order in which items are handed out.
    number = models.PositiveIntegerField()
    # Items of one dialogue, or of one goal, share this.
    dialogue = models.PositiveIntegerField()
    # What it shows, as in a judgement. Its outputs are a turn, a pair, or a whole conversation.
    conversation = models.ForeignKey(Conversation, kept_by_a_design, "items", null=True)
    turn = models.ForeignKey(Turn, kept_by_a_design, "items", null=True)
    rival = models.ForeignKey(Conversation, models.SET_NULL, "+", null=True)
    outputs = RecordField(tuple[Output, ...], default=())
    sides = RecordField(tuple[Side, ...])
    system = models.ForeignKey(System, models.PROTECT, null=True)
    rival_system = models.ForeignKey(System, models.PROTECT, "rival_items", null=True)
    task = RecordField(Task, null=True)
    # How many more annotators it needs, beyond those who have done it or hold it.
    places = models.SmallIntegerField()
    # A check item's right answers.
    known = RecordField(Answers, null=True)
    is_check = models.BooleanField(default=False)
    # What a researcher made of its annotators' disagreement.
    resolution = models.OneToOneField(Judgement, models.SET_NULL, related_name="settles", null=True)
    # Its chat has been deleted. The text is gone, and the answers stay.
    is_erased = models.BooleanField(default=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study", "number"], name="one_item"),)
        indexes = (
            models.Index(
                fields=["study", "number"], condition=models.Q(places__gt=0), name="open_items"
            ),
            models.Index(
                fields=["study", "number"], condition=models.Q(is_check=True), name="check_items"
            ),
        )

    def __str__(self) -> str:
        return f"item {self.number}"


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    # All that a download says of them.
    number = models.PositiveIntegerField()
    # Whoever may open their items. A Prolific participant who changes browsers changes this.
    owner = models.ForeignKey(Person, models.PROTECT, "places", null=True)
    name = models.CharField(max_length=150, blank=True)
    prolific_pid = models.CharField(max_length=64, blank=True)
    prolific_study = models.CharField(max_length=64, blank=True)
    prolific_session = models.CharField(max_length=64, blank=True)
    # The number of the last item that they were handed.
    reached = models.PositiveIntegerField(default=0)
    is_excluded = models.BooleanField(default=False)
    # When they consented, earned the completion code, and withdrew.
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)
    withdrawn = models.DateTimeField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study", "number"], name="one_pseudonym"),)

    def __str__(self) -> str:
        return f"annotator {self.number}"

    @property
    def known_as(self) -> str:
        return self.name or self.prolific_pid


class Assignment(models.Model):
    """One item in one person's hands."""

    class Status(models.TextChoices):
        HELD = "held"
        DONE = "done"
        SKIPPED = "skipped"
        EXPIRED = "expired"
        # Answered once its places were filled or the study was over. It is kept, and not counted.
        LATE = "late"

    ANSWERED = (Status.DONE, Status.LATE)

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    status = models.CharField(max_length=7, choices=Status, default=Status.HELD)
    expires = models.DateTimeField()
    # Whether the second output is shown first.
    is_swapped = models.BooleanField(default=False)
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True)
    rival = models.ForeignKey(Conversation, models.SET_NULL, "+", null=True)
    judgement = models.OneToOneField(Judgement, models.CASCADE, null=True)
    seconds = models.FloatField(default=0)
    # When its page last gave a sign of life, while it is open. The time since is not yet added.
    seen = models.DateTimeField(null=True)
    draft = RecordField(Draft, null=True)
    # Drafts can arrive late and out of order. One counts only if no page of this item has been
    # left since its own was drawn, and no later draft of that page has come.
    visits = models.PositiveIntegerField(default=0)
    draft_number = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["item", "participant"], name="once_each"),)
        indexes = (
            models.Index(fields=["expires"], condition=models.Q(status="held"), name="leases"),
        )

    def __str__(self) -> str:
        return f"{self.item} for {self.participant}"

    @property
    def answers(self) -> Answers | None:
        return self.judgement.answers if self.judgement else None


class Version(models.Model):
    """A corpus made of a study's corrections. A new one never changes an earlier one."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    corpus = models.OneToOneField(Corpus, models.CASCADE)
    states = models.PositiveIntegerField()
    acts = models.PositiveIntegerField()
    # How many of its dialogues have gone since, with their chats.
    erased = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.corpus)
