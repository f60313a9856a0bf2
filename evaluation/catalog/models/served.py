"""Language models behind a server, what they have answered and spent, and agents made of them."""

import hashlib
import json
from collections.abc import Sequence

import msgspec
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import F
from django.utils import timezone

from dialogue_engine.agents import agent
from dialogue_engine.agents.own_tools import OwnTool
from dialogue_engine.backends.served import Reply, ServedModel, Server
from dialogue_engine.dialogue import Usage
from evaluation.catalog.models.addresses import valid_address, valid_secret
from evaluation.catalog.models.named import Named
from evaluation.fields import RecordField

_KEYS_AT_ONCE = 900


def valid_options(options: object) -> None:
    if not isinstance(options, dict):
        raise ValidationError('Give the options as a JSON object, such as {"temperature": 0}.')
    if own := options.keys() & {"model", "messages", "tools", "stream"}:
        raise ValidationError(f"The portal sets {min(own)} itself.")


def _between(least: int, most: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class LanguageModel(Named):
    url = models.CharField(
        "address",
        max_length=500,
        validators=[valid_address],
        help_text="An OpenAI-compatible base URL, such as http://127.0.0.1:8080/v1.",
    )
    model_id = models.CharField(
        "model", max_length=300, blank=True, help_text="Leave it empty if the server has only one."
    )
    key = models.CharField(max_length=500, blank=True, validators=[valid_secret])
    options = models.JSONField(
        "request options",
        default=dict,
        blank=True,
        validators=[valid_options],
        help_text='Added to every request, as in {"max_tokens": 500}. A null takes a field out.',
    )
    concurrency = models.PositiveSmallIntegerField(
        "calls at once", default=8, validators=_between(1, 512)
    )
    seconds = models.PositiveSmallIntegerField(
        "time-out in seconds", default=60, validators=_between(1, 3600)
    )
    streams = models.BooleanField("stream replies into chats", default=True)
    daily_tokens = models.PositiveBigIntegerField(
        "tokens a day", default=2_000_000, help_text="Read and written together. 0 is no limit."
    )
    input_price = models.FloatField(
        "price of a million tokens read", null=True, blank=True, validators=_between(0, 10**6)
    )
    output_price = models.FloatField(
        "price of a million tokens written", null=True, blank=True, validators=_between(0, 10**6)
    )

    class Meta(Named.Meta):
        verbose_name = "model"

    @property
    def server(self) -> Server:
        options = json.dumps(self.options or {}, sort_keys=True)
        return Server(
            *(self.name, self.url, self.model_id, self.key, self.seconds, self.concurrency),
            *(options, self.streams, self.input_price, self.output_price),
        )

    @property
    def digest(self) -> str:
        return _digest(self.url, self.model_id, self.server.options)

    def served(self, stores_replies: bool) -> ServedModel:
        """A chat's replies are not stored here, so that deleting the chat deletes them."""
        return ServedModel(self.server, _Ledger(self, stores_replies))

    def spent_today(self) -> "Spending":
        today = self.spending.filter(day=timezone.localdate()).first()
        return today or Spending(model=self, day=timezone.localdate())


class StoredReply(models.Model):
    """A reply that has been paid for, by the digest of its request."""

    model = models.ForeignKey(LanguageModel, models.CASCADE, "replies", db_index=False)
    key = models.CharField(max_length=32)
    reply = RecordField(Reply)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["model", "key"], name="one_reply_a_request"),
        )

    def __str__(self) -> str:
        return self.key


class Spending(models.Model):
    model = models.ForeignKey(LanguageModel, models.CASCADE, "spending", db_index=False)
    day = models.DateField()
    calls = models.PositiveBigIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["model", "day"], name="one_total_a_day"),)

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens in {self.calls:,} calls"

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class _Ledger:
    def __init__(self, model: LanguageModel, stores_replies: bool) -> None:
        self._model, self._stores_replies = model, stores_replies

    def recall(self, keys: Sequence[str]) -> dict[str, Reply]:
        found: dict[str, Reply] = {}
        for start in range(0, len(keys) if self._stores_replies else 0, _KEYS_AT_ONCE):
            rows = self._model.replies.filter(key__in=keys[start : start + _KEYS_AT_ONCE])
            found.update(rows.values_list("key", "reply"))
        return found

    @transaction.atomic
    def record(self, replies: dict[str, Reply]) -> None:
        model, usage = self._model, sum((reply.usage for reply in replies.values()), Usage())
        if self._stores_replies:
            sound = (
                StoredReply(model=model, key=k, reply=r)
                for k, r in replies.items()
                if not r.failure
            )
            StoredReply.objects.bulk_create(sound, ignore_conflicts=True)
        today = {"model": model, "day": timezone.localdate()}
        Spending.objects.bulk_create([Spending(**today)], ignore_conflicts=True)
        spent = {
            name: getattr(usage, name) or 0
            for name in ("calls", "input_tokens", "output_tokens", "cost")
        }
        Spending.objects.filter(**today).update(**{name: F(name) + n for name, n in spent.items()})

    def tokens_left(self) -> float:
        budget = self._model.daily_tokens
        return budget - self._model.spent_today().tokens if budget else float("inf")


class Agent(Named):
    model = models.ForeignKey(LanguageModel, models.PROTECT)
    prompt = models.TextField(
        blank=True, max_length=200_000, help_text="Leave it empty for the portal's own."
    )
    # None for the pack's services.
    tools = RecordField(tuple[OwnTool, ...], null=True)
    max_tool_calls = models.PositiveSmallIntegerField(
        "tool calls in a turn", default=agent.MAX_TOOL_CALLS, validators=_between(1, 100)
    )

    @property
    def digest(self) -> str:
        return _digest(self.model.digest, self.prompt, self.tools, self.max_tool_calls)

    def assembled(self, stores_replies: bool) -> agent.Agent:
        model = self.model.served(stores_replies)
        return agent.Agent(model, self.prompt, self.tools, self.max_tool_calls)


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]
