from functools import lru_cache
from pathlib import Path
from typing import Self

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.core.validators import RegexValidator
from django.db import models
from msgspec import Struct

from dialogue_engine import systems
from dialogue_engine.corpora.corpus import Family
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from dialogue_engine.models import checkpoint
from dialogue_engine.packs import pack as engine
from dialogue_engine.schema import Schema
from evaluation.fields import RecordField

BUILT_IN_PACK = BUILT_IN_CORPUS = "town"
DEFAULT_SYSTEM = "default"

valid_name = RegexValidator(
    r"\A\w[\w.+ -]{0,59}\Z",
    "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
)


class Named(models.Model):
    """Something that commands refer to by name."""

    name = models.CharField(max_length=80, unique=True, validators=[valid_name])
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, name: str) -> Self:
        found = cls._default_manager.filter(name=name).first()
        if found is None:
            known = ", ".join(cls._default_manager.values_list("name", flat=True))
            raise InputError(f"there is no {cls._meta.verbose_name} {name!r}; choose from: {known}")
        return found


class PackManager(models.Manager["Pack"]):
    def get_queryset(self) -> models.QuerySet["Pack"]:
        return super().get_queryset().defer("content")  # `load` reads it, once.

    def open_to(self, user: AbstractBaseUser | AnonymousUser) -> models.QuerySet["Pack"]:
        return self.all() if user.is_authenticated else self.filter(is_public=True)


class Pack(Named):
    """Never changed once stored, because turns refer to its rows by number."""

    content = RecordField(engine.Pack)
    digest = models.CharField(max_length=16, editable=False)
    services = models.JSONField(editable=False)
    is_public = models.BooleanField("open to visitors", default=False)

    objects = PackManager()

    class Meta(Named.Meta):
        base_manager_name = "objects"

    def load(self) -> engine.Pack:
        return _load_pack(self.digest)


@lru_cache(maxsize=16)
def _load_pack(digest: str) -> engine.Pack:
    content: engine.Pack = Pack.objects.filter(digest=digest).values_list("content", flat=True)[0]
    return content


class SplitSummary(Struct, frozen=True):
    dialogues: int
    turns: int
    # How many turns have each label.
    labels: dict[str, int]
    digest: str


class Corpus(Named):
    layout = models.CharField(max_length=40, editable=False)
    family: Family = models.CharField(max_length=10, editable=False)  # type: ignore[assignment]
    credit = models.TextField(blank=True)
    schema = RecordField(Schema)
    seen_services = models.JSONField(default=list, editable=False)
    splits = RecordField(dict[str, SplitSummary])
    # In how many turns each act occurs: in train, or in dev where train has no acts.
    act_support = RecordField(dict[str, int])
    pack = models.ForeignKey(Pack, models.PROTECT, null=True, blank=True, editable=False)

    class Meta(Named.Meta):
        verbose_name_plural = "corpora"

    def check_split(self, split: str) -> None:
        if split not in self.splits:
            raise InputError(f"{self} has no {split} split; it has {', '.join(self.splits)}")

    def tables(self) -> Pack | None:
        """Its own pack. All MultiWOZ corpora share one town, so one without tables borrows."""
        if self.pack or self.family != "multiwoz":
            return self.pack
        return Pack.objects.filter(corpus__family="multiwoz").order_by("pk").first()


class CorpusDialogue(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="dialogues", db_index=False)
    split = models.CharField(max_length=5)
    key = models.CharField(max_length=200)
    turns = models.PositiveSmallIntegerField()
    fingerprint = models.CharField(max_length=10)
    record = RecordField(Dialogue)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["corpus", "split", "key"], name="one_dialogue_a_key"),
        )

    def __str__(self) -> str:
        return self.key


class Checkpoint(Named):
    # Absolute, or relative to the fixtures if it is built in, or else to the data folder.
    location = models.CharField(max_length=500)
    is_built_in = models.BooleanField(default=False, editable=False)
    card = RecordField(checkpoint.Card)
    digest = models.CharField(max_length=16, editable=False)

    @property
    def folder(self) -> Path:
        base: Path = settings.FIXTURES_DIR if self.is_built_in else settings.DATA_DIR
        return base / self.location

    def trained_on(self) -> set[str]:
        return checkpoint.Checkpoint(self.folder).trained_on


class System(Named):
    description = models.CharField(max_length=200, blank=True)
    checkpoint = models.ForeignKey(Checkpoint, models.PROTECT, verbose_name="tracker")
    policy = models.CharField(max_length=30, default="rules")
    responder = models.CharField(max_length=30, default="templates")
    is_public = models.BooleanField("open to visitors", default=False)

    def pin(self) -> "Pin":
        used = self.checkpoint
        return Pin(self.name, used.card.method, used.name, used.digest, self.policy, self.responder)

    def can_serve(self, services: list[str]) -> bool:
        return not set(services).isdisjoint(self.checkpoint.card.services)

    def check_serves(self, services: list[str], what: object) -> None:
        if not self.can_serve(services):
            known = ", ".join(self.checkpoint.card.services)
            raise InputError(f"the system {self} cannot serve {what}: its tracker knows {known}")


class Pin(Struct, frozen=True):
    """What a system was made of when a run or a conversation began."""

    system: str
    tracker: str
    checkpoint: str
    weights: str
    policy: str
    responder: str

    def resolve(self) -> systems.System:
        folder = Checkpoint.named(self.checkpoint).folder
        return systems.System(self.tracker, folder, self.policy, self.responder)
