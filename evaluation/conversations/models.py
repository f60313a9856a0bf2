import uuid
from datetime import timedelta
from typing import Any

from django.db import models
from django.utils import timezone

from dialogue_engine import dialogue
from dialogue_engine.acts import Act
from dialogue_engine.context import FIXED_TODAY, Context
from dialogue_engine.packs import pack as engine
from dialogue_engine.state import State
from evaluation.catalog.models import CorpusDialogue, Pack, Pin, System
from evaluation.catalog.selection import working_pack
from evaluation.fields import RecordField
from evaluation.jobs.models import Step
from evaluation.people.models import Person
from evaluation.runs.models import Run

# Work that no worker has taken up by then is failed, so that its sender can try again.
PATIENCE = timedelta(seconds=45)

_READ_BACKS = ("offerbook", "offermove", "offercancel")


def protect_unless_empty(collector: Any, field: Any, chats: Any, using: str) -> None:
    """An `on_delete` rule: a chat without a message is shown nowhere, so it protects nothing."""
    if held := chats.filter(models.Exists(Turn.objects.filter(conversation=models.OuterRef("pk")))):
        models.PROTECT(collector, field, held, using)
    models.CASCADE(collector, field, chats, using)


class ConversationQuerySet(models.QuerySet["Conversation"]):
    def owned_by(self, owner: Person) -> "ConversationQuerySet":
        return self.filter(owner=owner) if owner.pk else self.none()


class Conversation(models.Model):
    """A chat, or one dialogue of a run."""

    # A chat's public name. Knowing it is not enough to read the chat.
    key = models.UUIDField(null=True, unique=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(Person, models.PROTECT, "chats", null=True, editable=False)
    system = models.ForeignKey(System, protect_unless_empty, null=True)
    pin = RecordField(Pin, null=True)
    pack = models.ForeignKey(Pack, protect_unless_empty, null=True)
    run = models.ForeignKey(
        Run, models.CASCADE, null=True, related_name="conversations", db_index=False
    )
    gold = models.ForeignKey(CorpusDialogue, models.PROTECT, null=True)
    # In a live task, the system is kept secret and bookings are only acted out.
    in_study = models.BooleanField(db_default=False, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    objects = ConversationQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["run", "gold"], name="once_in_a_run"),)
        indexes = (
            models.Index(fields=["run", "id"], name="conversations_in_order"),
            models.Index(fields=["id"], condition=models.Q(in_study=True), name="chats_in_studies"),
        )

    def __str__(self) -> str:
        return f"dialogue {self.pk} of run {self.run_id}" if self.run_id else f"chat {self.pk}"

    @property
    def made_by(self) -> Any:
        """The pin of its system. Uploaded predictions have none."""
        return self.run.pin if self.run else self.pin

    def working_pack(self) -> engine.Pack:
        """Return its tables, or else its corpus's bare schema."""
        # Not through `run`, which would read the whole of its report.
        dates = Run.objects.values_list("created", flat=True)
        at = dates.get(pk=self.run_id) if self.run_id else None
        return self.pack.load(at) if self.pack else working_pack(self.run.corpus, None)  # type: ignore[union-attr]

    @property
    def is_closed(self) -> bool:
        """Whether it is a visitor's, and its pack or system is no longer open to visitors."""
        if self.in_study or not (self.owner and self.owner.is_visitor):
            return False
        return not (self.pack and self.pack.is_public and self.system and self.system.is_public)

    @property
    def can_replay(self) -> bool:
        pin = self.made_by
        return bool(self.pack_id and pin and not pin.is_whole)


class Chat(Conversation):
    """The conversations that people held, which have their own page in the admin."""

    class Meta:
        proxy = True


class TurnQuerySet(models.QuerySet["Turn"]):
    def waiting(self) -> "TurnQuerySet":
        return self.filter(status=Turn.Status.WAITING)

    def done(self) -> "TurnQuerySet":
        return self.filter(status=Turn.Status.DONE)

    def of_run(self, run: Run) -> "TurnQuerySet":
        return self.filter(conversation__run=run)

    def records(self) -> tuple[dialogue.Turn, ...]:
        return tuple(self.order_by("index").values_list("record", flat=True))


class Turn(Step):
    MAX_ATTEMPTS = 3

    class Status(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="turns", db_index=False
    )
    index = models.PositiveSmallIntegerField()
    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING)
    record = RecordField(dialogue.Turn)
    # A copy of the record's, for the database to sort by.
    confidence = models.FloatField(null=True, editable=False)

    # The rest is for chats. The sender's key makes a message that is sent twice count once.
    message_key = models.CharField(max_length=64, null=True)  # noqa: DJ001 - unique where set
    queued = models.DateTimeField(null=True)
    answered = models.DateTimeField(null=True)
    error = models.CharField(max_length=200, db_default="")

    objects = TurnQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["conversation", "index"], name="one_turn_a_place"),
        )
        indexes = (
            models.Index(
                fields=["status"], condition=models.Q(status="waiting"), name="waiting_turns"
            ),
            models.Index(
                fields=["status"], condition=models.Q(status="failed"), name="failed_turns"
            ),
            models.Index(
                fields=["answered"], condition=models.Q(answered__isnull=False), name="chat_turns"
            ),
            models.Index(
                fields=["confidence", "id"],
                condition=models.Q(confidence__isnull=False),
                name="unsure_turns",
            ),
        )

    def __str__(self) -> str:
        return f"turn {self.index + 1} of conversation {self.conversation_id}"

    @property
    def is_read_back(self) -> bool:
        """Whether it asks for a yes before something is booked, changed or cancelled."""
        return any(act.intent in _READ_BACKS for act in self.record.acts or ())

    def pack_then(self) -> engine.Pack | None:
        """Return the version of its pack that it was answered from."""
        chat = self.conversation
        if chat.pack is None:
            return None
        return chat.pack.load(chat.run.created if chat.run else self.answered)

    def context(self) -> Context:
        """Return the turn after the earlier ones that were answered."""
        earlier = Turn.objects.filter(conversation=self.conversation_id, index__lt=self.index)
        pack = self.conversation.pack
        today = pack.load().today(self.queued) if pack and self.queued else FIXED_TODAY
        return Context(
            earlier.done().records(), self.record, str(self.conversation.key), today=today
        )

    def heard_before(self) -> tuple[dialogue.Turn, ...]:
        """In a run, the system heard the corpus's earlier responses, not its own."""
        gold = self.conversation.gold
        return gold.record.turns[: self.index] if gold else self.context().history


class Branch(models.Model):
    """An edit of a turn, and the turns that would have followed from it."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="branches")
    owner = models.ForeignKey(Person, models.CASCADE, "branches")
    state = RecordField(State, null=True)
    acts = RecordField(tuple[Act, ...], null=True)
    turns = RecordField(tuple[dialogue.Turn, ...], null=True)
    error = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"branch of {self.turn}"

    @property
    def is_pending(self) -> bool:
        return self.turns is None and not self.error and timezone.now() - self.created < PATIENCE


class Booking(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    ref = models.CharField("reference", max_length=8)
    pack = models.ForeignKey(Pack, models.PROTECT, db_index=False)
    service = models.TextField()
    row = models.PositiveIntegerField(null=True)
    details = RecordField(dict[str, str])
    is_cancelled = models.BooleanField("cancelled", default=False)
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["conversation", "ref"], name="one_booking_a_ref"),
        )
        indexes = (models.Index(fields=["pack", "row"]),)

    def __str__(self) -> str:
        return self.ref
