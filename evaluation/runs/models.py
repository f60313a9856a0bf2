from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone
from msgspec import Struct

from dialogue_engine.dialogue import SPLITS, Turn
from dialogue_engine.errors import InputError
from dialogue_engine.replay import PROTOCOLS
from evaluation.catalog.models import TRANSCRIPTS, Corpus, CorpusDialogue, Pack, Pin, System
from evaluation.fields import RecordField
from evaluation.jobs.models import BusyError, Job, Step
from evaluation.metrics.bootstrap import Figure
from evaluation.reports.report import Report

MAX_ACTIVE = 200

_PACE_FROM_CHUNKS = 8


class Setup(Struct, frozen=True, omit_defaults=True):
    """What a simulation has beyond users by rule, one trial each, from the start."""

    # The name of the model that plays the users, and their persona if they all have one.
    user: str = ""
    persona: str = ""
    trials: int = 1
    # A stored conversation's turns to carry on from, and what that conversation is called.
    opening: tuple[Turn, ...] = ()
    source: str = ""


class RunQuerySet(models.QuerySet["Run"]):
    def active(self) -> "RunQuerySet":
        return self.filter(status__in=Run.ACTIVE)

    def check_room(self) -> None:
        if self.active().count() >= MAX_ACTIVE:
            raise BusyError(f"{MAX_ACTIVE} runs are waiting, which is the limit; cancel some first")

    def done(self) -> "RunQuerySet":
        return self.filter(status=Run.Status.DONE)

    def named(self, name: str) -> "Run":
        """Return the run with a number, or else the latest with a name."""
        number = name.removeprefix("#")
        is_number = number.isdecimal() and len(number) < 10
        found = self.filter(pk=int(number)).first() if is_number else None
        if (found := found or self.filter(name=name).order_by("-pk").first()) is None:
            raise InputError(f"there is no run with the number or the name {name!r}")
        return found

    def for_listing(self) -> "RunQuerySet":
        heavy = ("report", "references", "setup", "corpus__schema", "corpus__act_support")
        return self.select_related("corpus").defer(*heavy)


class Run(Job):
    """A system's turns over a corpus split: made here, or uploaded as a predictions file."""

    name = models.CharField(max_length=100)
    system = models.ForeignKey(System, models.PROTECT, null=True)
    pin = RecordField(Pin, null=True)
    corpus = models.ForeignKey(Corpus, models.PROTECT)
    pack = models.ForeignKey(Pack, models.PROTECT, null=True, blank=True)
    split = models.CharField(max_length=5, choices=[(s, s) for s in SPLITS], default="test")
    protocol = models.CharField(
        max_length=10, choices=[(p, p) for p in PROTOCOLS], default="rollout"
    )
    limit = models.PositiveIntegerField(null=True, blank=True)
    # Only a simulation has a seed of its own.
    seed = models.PositiveIntegerField(null=True, blank=True)
    wording = models.ForeignKey(
        Corpus, models.PROTECT, "worded_runs", null=True, blank=True, verbose_name="wording from"
    )
    setup = RecordField(Setup, null=True)
    references = RecordField(dict[str, list[str]], null=True)
    # The runtime that made the turns, or the name and digest of the file that held them.
    origin = models.CharField(max_length=300, blank=True, editable=False)

    dialogues = models.PositiveIntegerField(default=0, editable=False)
    turns = models.PositiveIntegerField(default=0, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False
    )

    headline = RecordField(dict[str, Figure], null=True)
    report = RecordField(Report, null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"#{self.pk} {self.name}"

    def steps(self) -> models.QuerySet["Chunk"]:
        return self.chunks.order_by("pk")

    def open_steps(self) -> models.QuerySet["Chunk"]:
        """With all chunks stored, the first one leads on to the scoring."""
        chunks = self.steps().filter(run__status__in=self.ACTIVE)
        if (unstored := chunks.filter(is_stored=False)).exists():
            return unstored
        return chunks.filter(pk__in=self.steps().values("pk")[:1])

    @property
    def is_simulation(self) -> bool:
        return self.seed is not None

    @property
    def is_transcribed(self) -> bool:
        return self.corpus.layout == TRANSCRIPTS

    @property
    def split_size(self) -> int:
        size: int = (
            self.dialogues if self.is_simulation else self.corpus.splits[self.split].dialogues
        )
        return size

    @property
    def is_whole(self) -> bool:
        return self.dialogues == self.split_size

    def progress(self) -> tuple[int, timedelta | None]:
        """Return how many turns are done, and how long the rest should take at the recent pace."""
        chunks = list(self.chunks.exclude(started=None).values_list("turns_done", "started"))
        done = sum(turns for turns, _ in chunks)
        recent = sorted(chunks, key=lambda chunk: chunk[1] or self.created)[-_PACE_FROM_CHUNKS:]
        paced = sum(turns for turns, _ in recent)
        if not paced:
            return done, None
        left = max(self.turns - done, 0)
        return done, (timezone.now() - (recent[0][1] or self.created)) * left / paced


class Upload(Run):
    """The runs that came from predictions files, which have their own page in the admin."""

    class Meta:
        proxy = True
        verbose_name = "predictions file"


class Transcripts(Run):
    """The runs that came from transcripts, which have their own page in the admin."""

    class Meta:
        proxy = True
        verbose_name = "file of transcripts"
        verbose_name_plural = "transcripts"


class Simulation(Run):
    """The runs of simulated users, which have their own page in the admin."""

    class Meta:
        proxy = True


class Chunk(Step):
    """As many of a run's dialogues as one task works on."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="chunks")
    # In a simulation, the dialogues' numbers.
    dialogue_ids = models.JSONField()
    started = models.DateTimeField(null=True)
    turns_done = models.PositiveIntegerField(default=0)
    is_stored = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"chunk {self.pk} of run {self.run_id}"


class SlotError(models.Model):
    """One slot that one turn of a run got wrong. Scoring writes these anew each time."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="slot_errors", db_index=False)
    dialogue = models.ForeignKey(
        CorpusDialogue, models.DO_NOTHING, db_index=False, db_constraint=False
    )
    index = models.PositiveSmallIntegerField()
    service = models.TextField()
    slot = models.TextField()
    kind = models.CharField(max_length=8)
    gold = models.TextField()
    predicted = models.TextField()
    is_inherited = models.BooleanField()

    class Meta:
        indexes = (models.Index(fields=["run", "dialogue", "index"]),)

    def __str__(self) -> str:
        return f"{self.kind} {self.service}-{self.slot}"
