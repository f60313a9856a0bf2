"""Packs and corpora."""

from datetime import datetime
from functools import lru_cache

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.db import models
from msgspec import Struct

from dialogue_engine import shipped
from dialogue_engine.corpora.corpus import Family
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from dialogue_engine.packs import pack as engine
from dialogue_engine.packs.sheets.summary import Choices, Summary
from dialogue_engine.schema import Schema
from evaluation.catalog.models.named import Named
from evaluation.fields import RecordField

BUILT_IN_PACK = BUILT_IN_CORPUS = shipped.BUILT_IN_PACK
# The layout of the corpus that a simulation leaves behind.
SIMULATED = "simulation"
# The layout of the built-in corpus.
SAMPLE = "synthetic sample"
# The layouts of corpora that a tagger has labelled, and that people's corrections make.
MODEL_LABELLED, CORRECTED = "model-labelled", "corrections"
# The layout of the corpus that holds imported transcripts.
TRANSCRIPTS = "transcripts"
MADE_HERE = (TRANSCRIPTS, SIMULATED, SAMPLE, MODEL_LABELLED, CORRECTED)


class Installed(models.Model):
    """Which fixtures a host last made the built-in packs and systems from."""

    host = models.CharField(max_length=255)
    digest = models.CharField(max_length=16)

    def __str__(self) -> str:
        return self.digest


class PackManager(models.Manager["Pack"]):
    def get_queryset(self) -> models.QuerySet["Pack"]:
        return super().get_queryset().defer("content")  # `load` reads it, once.


class PublishedPackManager(PackManager):
    def get_queryset(self) -> models.QuerySet["Pack"]:
        return super().get_queryset().filter(is_draft=False)

    def open_to(self, user: AbstractBaseUser | AnonymousUser) -> models.QuerySet["Pack"]:
        return self.all() if user.is_authenticated else self.filter(is_public=True)


class Pack(Named):
    """A row keeps its number in every version, because turns and bookings refer to it by that."""

    content = RecordField(engine.Pack)
    digest = models.CharField(max_length=16, editable=False)
    # The slots that its states can hold, which a system must know.
    slots = models.JSONField(editable=False)
    is_public = models.BooleanField("open to visitors", default=False)
    version = models.PositiveIntegerField(default=1, editable=False)
    # How its owner had the spreadsheet read.
    choices = RecordField(Choices, null=True)
    is_draft = models.BooleanField(default=False, editable=False)

    objects = PublishedPackManager()
    with_drafts = PackManager()

    class Meta(Named.Meta):
        base_manager_name = "with_drafts"

    def load(self, at: datetime | None = None) -> engine.Pack:
        """Return its latest version, or the one that it had at a time."""
        if at is None or self.version == 1:
            return _load_pack(self.digest)
        earlier = _earlier_versions(self, self.version, self.created)
        return _load_pack(next((own for replaced, own in earlier if replaced > at), self.digest))


class PackVersion(models.Model):
    """A version of a pack that another has replaced."""

    pack = models.ForeignKey(Pack, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    content = RecordField(engine.Pack)
    digest = models.CharField(max_length=16)
    replaced = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"version {self.number} of {self.pack}"


class PackDraft(models.Model):
    """An upload that its owner is checking, with the pack that it is read into for now."""

    name = models.CharField(max_length=80)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    replaces = models.ForeignKey(Pack, models.SET_NULL, null=True, related_name="+")
    file_name = models.TextField()
    data = models.BinaryField()
    choices = RecordField(Choices)
    summary = RecordField(Summary)
    trial = models.OneToOneField(Pack, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"draft of {self.name}"


@lru_cache(maxsize=256)
def _earlier_versions(pack: Pack, *_: object) -> list[tuple[datetime, str]]:
    """The other arguments say when to look again."""
    return list(pack.versions.order_by("number").values_list("replaced", "digest"))


@lru_cache(maxsize=16)
def _load_pack(digest: str) -> engine.Pack:
    stores = (Pack.with_drafts.filter(digest=digest), PackVersion.objects.filter(digest=digest))
    contents = (own for each in stores for own in each.values_list("content", flat=True)[:1])
    content: engine.Pack | None = next(contents, None)
    if content is None:
        raise InputError("That pack has been deleted or changed. Please reload the page.")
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
