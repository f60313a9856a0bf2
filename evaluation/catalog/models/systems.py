"""Systems, the parts that they are made of, and pins of both."""

import hashlib
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from msgspec import Struct

from dialogue_engine import systems
from dialogue_engine.backends import checkpoint
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.schema import settable
from evaluation.catalog import shelf
from evaluation.catalog.models.data import Corpus, Pack
from evaluation.catalog.models.named import Named
from evaluation.fields import RecordField

DEFAULT_SYSTEM, ANY_PACK_SYSTEM = "default", "gradbot"
# What a pin has in place of a method.
WHOLE_ENDPOINT, TRACKING_ENDPOINT = ENDPOINTS = "HTTP endpoint", "HTTP endpoint, as a tracker"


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

    def checkpoints(self) -> models.QuerySet[Checkpoint]:
        own = [part.checkpoint for part in self.parts().values() if part.method not in ENDPOINTS]
        return Checkpoint.objects.filter(name__in=own)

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
