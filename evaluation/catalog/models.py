import hashlib
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from msgspec import Struct

from dialogue_engine import systems
from dialogue_engine.corpora.corpus import Family
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from dialogue_engine.methods import METHODS
from dialogue_engine.models import checkpoint
from dialogue_engine.packs import pack as engine
from dialogue_engine.schema import Schema, settable
from evaluation.catalog import shelf
from evaluation.fields import RecordField

BUILT_IN_PACK = BUILT_IN_CORPUS = "town"
DEFAULT_SYSTEM, ANY_PACK_SYSTEM = "default", "gradbot"
# The layout of the corpus that a simulation leaves behind.
SIMULATED = "simulation"
# The layout of the built-in corpus.
SAMPLE = "synthetic sample"
# The layouts of corpora that a tagger has labelled, and that people's corrections make.
MODEL_LABELLED, CORRECTED = "model-labelled", "corrections"
MADE_HERE = (SIMULATED, SAMPLE, MODEL_LABELLED, CORRECTED)
# What a pin has in place of a method.
WHOLE_ENDPOINT, TRACKING_ENDPOINT = ENDPOINTS = "HTTP endpoint", "HTTP endpoint, as a tracker"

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


class Installed(models.Model):
    """Which fixtures a host last made the built-in packs and systems from."""

    host = models.CharField(max_length=255)
    digest = models.CharField(max_length=16)

    def __str__(self) -> str:
        return self.digest


class PackManager(models.Manager["Pack"]):
    def get_queryset(self) -> models.QuerySet["Pack"]:
        return super().get_queryset().defer("content")  # `load` reads it, once.

    def open_to(self, user: AbstractBaseUser | AnonymousUser) -> models.QuerySet["Pack"]:
        return self.all() if user.is_authenticated else self.filter(is_public=True)


class Pack(Named):
    """Never changed once stored, because turns refer to its rows by number."""

    content = RecordField(engine.Pack)
    digest = models.CharField(max_length=16, editable=False)
    # The slots that its states can hold, which a system must know.
    slots = models.JSONField(editable=False)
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
    stage = models.CharField(max_length=10, editable=False)
    digest = models.CharField(max_length=16, editable=False)

    @property
    def folder(self) -> Path:
        base: Path = settings.FIXTURES_DIR if self.is_built_in else settings.DATA_DIR
        return base / self.location

    @property
    def weights(self) -> Path:
        """A folder to load it from, on whichever host this is."""
        return self.folder if self.is_built_in else shelf.fetched(self.folder, self.digest)

    def trained_on(self) -> set[str]:
        return checkpoint.Checkpoint(self.weights).trained_on

    def unknown(self, slots: list[str]) -> list[str]:
        """Return those of the slots that it has never learnt, and cannot read from a schema."""
        reads_schema = METHODS[self.card.method].reads_schema
        return [] if reads_schema else [slot for slot in slots if slot not in self.card.slots]


def valid_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or not re.fullmatch(r"[!-~]+", url):
        raise ValidationError("The address must look like https://example.org/turn.")
    if parts.username or parts.password:
        raise ValidationError("Give the password as the secret, and not in the address.")


class Endpoint(Named):
    url = models.CharField("address", max_length=500, validators=[valid_address])
    secret = models.CharField(
        max_length=500,
        blank=True,
        validators=[RegexValidator(r"\A[!-~]*\Z", "A secret is plain ASCII without spaces.")],
    )
    is_whole = models.BooleanField(
        "whole system",
        default=True,
        help_text="Untick it if the endpoint only tracks the state.",
    )
    seconds = models.PositiveSmallIntegerField(
        "time-out in seconds", default=10, validators=[MinValueValidator(1), MaxValueValidator(120)]
    )

    def pinned(self) -> "Pinned":
        address = hashlib.sha256(self.url.encode()).hexdigest()[:16]
        return Pinned(WHOLE_ENDPOINT if self.is_whole else TRACKING_ENDPOINT, self.name, address)


class SystemQuerySet(models.QuerySet["System"]):
    def open_to(self, user: AbstractBaseUser | AnonymousUser) -> "SystemQuerySet":
        systems = self.select_related("tracker", "policy", "responder", "endpoint")
        return systems if user.is_authenticated else systems.filter(is_public=True)


class System(Named):
    description = models.CharField(max_length=200, blank=True)
    tracker = models.ForeignKey(
        Checkpoint,
        models.PROTECT,
        "as_tracker",
        limit_choices_to={"stage": "tracker"},
        null=True,
        blank=True,
    )
    endpoint = models.ForeignKey(
        Endpoint, models.PROTECT, null=True, blank=True, help_text="In place of a tracker."
    )
    policy = models.ForeignKey(
        Checkpoint,
        models.PROTECT,
        "as_policy",
        limit_choices_to={"stage": "policy"},
        null=True,
        blank=True,
        help_text="Leave it empty for the rule policy.",
    )
    responder = models.ForeignKey(
        Checkpoint,
        models.PROTECT,
        "as_responder",
        limit_choices_to={"stage": "responder"},
        null=True,
        blank=True,
        help_text="Leave it empty for the templates.",
    )
    is_public = models.BooleanField("open to visitors", default=False)

    objects = SystemQuerySet.as_manager()

    def clean(self) -> None:
        if (self.tracker is None) == (self.endpoint is None):
            raise ValidationError("Choose either a tracker or an endpoint.")
        if self.endpoint and self.endpoint.is_whole and (self.policy or self.responder):
            raise ValidationError("That endpoint is a whole system, and needs no other part.")

    def checkpoints(self) -> list[Checkpoint]:
        return [part for part in (self.tracker, self.policy, self.responder) if part]

    def pin(self) -> "Pin":
        parts = {c.stage: Pinned(c.card.method, c.name, c.digest) for c in self.checkpoints()}
        return Pin(
            self.name, **parts | ({"tracker": self.endpoint.pinned()} if self.endpoint else {})
        )

    def can_serve(self, pack: Pack) -> bool:
        return not any(part.unknown(pack.slots) for part in self.checkpoints())

    def check_serves_pack(self, pack: Pack) -> None:
        for part in self.checkpoints():
            if unknown := part.unknown(pack.slots):
                self._refuse(f"the pack {pack}", part, unknown)

    def check_serves_corpus(self, corpus: Corpus) -> None:
        """It is enough to know some of a corpus. The rest counts against it."""
        slots = list(settable(corpus.schema))
        for part in self.checkpoints():
            if slots and part.unknown(slots) == slots:
                self._refuse(f"the corpus {corpus}", part, slots)

    def _refuse(self, what: str, part: Checkpoint, unknown: list[str]) -> None:
        some = ", ".join(unknown[:3]) + (f" and {len(unknown) - 3} more" if unknown[3:] else "")
        raise InputError(
            f"the system {self} cannot serve {what}: its {part.stage} has not learnt {some}. "
            f"{ANY_PACK_SYSTEM} reads any schema"
        )


class Pinned(Struct, frozen=True):
    method: str
    checkpoint: str
    # The digest of its weights, or of an endpoint's address.
    weights: str

    def __str__(self) -> str:
        what = "address" if self.method in ENDPOINTS else "weights"
        return f"{self.checkpoint} ({self.method}, {what} {self.weights})"


class Pin(Struct, frozen=True):
    """What a system was made of when a run or a conversation began."""

    system: str
    tracker: Pinned
    policy: Pinned | None = None
    responder: Pinned | None = None

    def parts(self) -> dict[str, Pinned]:
        parts = {"tracker": self.tracker, "policy": self.policy, "responder": self.responder}
        return {stage: part for stage, part in parts.items() if part}

    def resolve(self, same_weights: bool = False) -> systems.System:
        """A chat goes on with a checkpoint's new weights. A run must not mix two."""
        found: dict[str, Any] = {}
        for stage, part in self.parts().items():
            if part.method in ENDPOINTS:
                at = Endpoint.named(part.checkpoint)
                digest, is_whole = at.pinned().weights, part.method == WHOLE_ENDPOINT
                found[stage] = systems.Endpoint(at.url, at.secret, at.seconds, is_whole)
            else:
                stored = Checkpoint.named(part.checkpoint)
                digest, found[stage] = stored.digest, systems.Part(part.method, stored.weights)
            if same_weights and digest != part.weights:
                raise InputError(f"The {stage} has changed since the run began. Launch it anew.")
        return systems.System(**found)
