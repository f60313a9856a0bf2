"""Systems, the parts that they are made of, and pins of both."""

import hashlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from msgspec import Struct

from dialogue_engine import endpoints, systems
from dialogue_engine.backends import checkpoint
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.schema import settable
from evaluation.catalog import shelf
from evaluation.catalog.models.addresses import valid_address, valid_secret
from evaluation.catalog.models.data import Corpus, Pack
from evaluation.catalog.models.named import Named
from evaluation.catalog.models.served import Agent, LanguageModel
from evaluation.fields import RecordField

DEFAULT_SYSTEM, ANY_PACK_SYSTEM = "default", "gradbot"
# What a pin has in place of a method.
WHOLE_ENDPOINT, TRACKING_ENDPOINT = ENDPOINTS = "HTTP endpoint", "HTTP endpoint, as a tracker"
AGENT, SERVED = "agent", "served model"
STAGES = ("tracker", "policy", "responder")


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


class Endpoint(Named):
    url = models.CharField("address", max_length=500, validators=[valid_address])
    secret = models.CharField(
        max_length=500,
        blank=True,
        validators=[valid_secret],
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
    agent = models.ForeignKey(
        Agent, models.PROTECT, null=True, blank=True, help_text="In place of all three parts."
    )
    tracker_model = models.ForeignKey(
        LanguageModel, models.PROTECT, "as_tracker", null=True, blank=True
    )
    policy_model = models.ForeignKey(
        LanguageModel, models.PROTECT, "as_policy", null=True, blank=True
    )
    responder_model = models.ForeignKey(
        LanguageModel, models.PROTECT, "as_responder", null=True, blank=True
    )
    is_public = models.BooleanField("open to visitors", default=False)

    objects = SystemQuerySet.as_manager()

    def clean(self) -> None:
        if sum(map(bool, (self.tracker, self.tracker_model, self.endpoint, self.agent))) != 1:
            raise ValidationError("Choose one tracker, tracker model, endpoint or agent.")
        later = [(self.policy, self.policy_model), (self.responder, self.responder_model)]
        if self.is_whole and any(map(any, later)):
            raise ValidationError("That is a whole system, and needs no other part.")
        if any(map(all, later)):
            raise ValidationError("A stage is either a checkpoint or a model.")

    @property
    def is_whole(self) -> bool:
        return bool(self.agent or (self.endpoint and self.endpoint.is_whole))

    def checkpoints(self) -> list[Checkpoint]:
        return [part for part in (self.tracker, self.policy, self.responder) if part]

    def pin(self) -> "Pin":
        parts = {c.stage: Pinned(c.card.method, c.name, c.digest) for c in self.checkpoints()}
        for stage in STAGES:
            if model := getattr(self, f"{stage}_model"):
                parts[stage] = Pinned(SERVED, model.name, model.digest)
        if self.endpoint:
            parts["tracker"] = self.endpoint.pinned()
        if self.agent:
            parts["tracker"] = Pinned(AGENT, self.agent.name, self.agent.digest)
        return Pin(self.name, **parts)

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
    # The digest of its weights, of an endpoint's address, or of a model's or an agent's settings.
    weights: str

    @property
    def is_checkpoint(self) -> bool:
        return self.method not in (*ENDPOINTS, AGENT, SERVED)

    def __str__(self) -> str:
        what = (
            "weights"
            if self.is_checkpoint
            else "address"
            if self.method in ENDPOINTS
            else "settings"
        )
        return f"{self.checkpoint} ({self.method}, {what} {self.weights})"


class Pin(Struct, frozen=True):
    """What a system was made of when a run or a conversation began."""

    system: str
    tracker: Pinned
    policy: Pinned | None = None
    responder: Pinned | None = None

    @property
    def is_whole(self) -> bool:
        """Whether one part does all, so that it has no stages to run apart."""
        return self.tracker.method in (WHOLE_ENDPOINT, AGENT)

    def parts(self) -> dict[str, Pinned]:
        parts = {"tracker": self.tracker, "policy": self.policy, "responder": self.responder}
        return {stage: part for stage, part in parts.items() if part}

    def checkpoints(self) -> models.QuerySet[Checkpoint]:
        own = [part.checkpoint for part in self.parts().values() if part.is_checkpoint]
        return Checkpoint.objects.filter(name__in=own)

    def resolve(self, same_weights: bool = False) -> systems.System:
        """A chat goes on with new weights. A run must not mix two, and pays for no reply twice."""
        found: dict[str, Any] = {}
        for stage, part in self.parts().items():
            if part.method in ENDPOINTS:
                at = Endpoint.named(part.checkpoint)
                digest, is_whole = at.pinned().weights, part.method == WHOLE_ENDPOINT
                found[stage] = endpoints.Endpoint(at.url, at.secret, at.seconds, is_whole)
            elif part.method == AGENT:
                agent = Agent.named(part.checkpoint)
                digest, found[stage] = agent.digest, agent.assembled(same_weights)
            elif part.method == SERVED:
                model = LanguageModel.named(part.checkpoint)
                digest, found[stage] = model.digest, model.served(same_weights)
            else:
                stored = Checkpoint.named(part.checkpoint)
                digest, found[stage] = stored.digest, systems.Part(part.method, stored.weights)
            if same_weights and digest != part.weights:
                raise InputError(f"The {stage} has changed since the run began. Launch it anew.")
        return systems.System(**found)
