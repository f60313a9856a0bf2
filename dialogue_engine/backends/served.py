"""A language model behind an OpenAI-compatible server: a list of requests in, their replies out."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from dialogue_engine.backends import waiting
from dialogue_engine.dialogue import Usage
from dialogue_engine.errors import InputError

Message = dict[str, Any]


class Server(Struct, frozen=True):
    name: str
    url: str
    model: str
    key: str = ""
    seconds: float = 120
    concurrency: int = 8
    # JSON that is laid over every request. A null takes a field out, for a server that refuses it.
    options: str = "{}"
    streams: bool = True
    # For a million tokens.
    input_price: float | None = None
    output_price: float | None = None

    def __repr__(self) -> str:
        return f"Server({self.name})"  # So that no log or traceback holds the key.


class Request(Struct, frozen=True):
    # The fields of a chat completion, all but the model.
    body: dict[str, Any]
    # Equal requests are one call, unless they belong to different dialogues or trials.
    dialogue: str = ""
    is_shown: bool = False


class Call(Struct, frozen=True):
    name: str
    arguments: str


class Reply(Struct, frozen=True, omit_defaults=True):
    text: str = ""
    calls: tuple[Call, ...] = ()
    usage: Usage = Usage()
    failure: str = ""


class SpentError(InputError):
    """The model's tokens for today are used up."""


class Ledger(Protocol):
    """Where a model's replies and its spending are kept."""

    def recall(self, keys: Sequence[str]) -> dict[str, Reply]: ...

    def record(self, replies: dict[str, Reply]) -> None: ...

    def tokens_left(self) -> float: ...


class NoLedger:
    def recall(self, keys: Sequence[str]) -> dict[str, Reply]:
        return {}

    def record(self, replies: dict[str, Reply]) -> None:
        """Nothing is kept."""

    def tokens_left(self) -> float:
        return float("inf")


@dataclass(frozen=True)
class ServedModel:
    server: Server
    ledger: Ledger = field(default_factory=NoLedger)

    def complete(self, requests: Iterable[Request]) -> list[Reply]:
        """Return each request's reply. One that fails says why, and the others go on."""
        by_key = [(self._key(request), request) for request in requests]
        replies = self.ledger.recall([key for key, _ in by_key])
        if replies:
            waiting.watch().note("")
        if wanted := {key: request for key, request in by_key if key not in replies}:
            replies |= self._ask(wanted)
        return [replies[key] for key, _ in by_key]

    def _key(self, request: Request) -> str:
        server = self.server
        about = (server.url, server.model, server.options, request.dialogue, request.body)
        return hashlib.blake2b(msgspec.json.encode(about), digest_size=16).hexdigest()

    def _ask(self, wanted: dict[str, Request]) -> dict[str, Reply]:
        from dialogue_engine.backends.completions import Batch  # Late, as `openai` loads slowly.

        watch, keys = waiting.watch(), list(wanted)
        batch = Batch(self.server, self.ledger.tokens_left(), watch.streams)
        replies: dict[str, Reply] = {}
        unrecorded: dict[str, Reply] = {}

        def catch_up() -> None:
            if unrecorded:
                self.ledger.record(dict(unrecorded))
                unrecorded.clear()
            while batch.drafts:
                watch.wrote(*batch.drafts.popitem())

        try:
            with closing(waiting.results(map(batch.ask, wanted.values()), catch_up)) as ended:
                for number, reply in ended:
                    if reply is not None:
                        replies[keys[number]] = unrecorded[keys[number]] = reply
                        watch.note(reply.failure)
        finally:  # What has been paid for is kept, even if the rest is abandoned.
            batch.drafts.clear()
            catch_up()
        if len(replies) < len(wanted):
            raise SpentError(f"the model {self.server.name} has used up its tokens for today")
        return replies


def structured(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Return the field of a request that holds its reply to a JSON schema."""
    described = {"name": name, "schema": schema, "strict": True}
    return {"response_format": {"type": "json_schema", "json_schema": described}}


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    """Return an object's schema as strict servers want it: closed, with every field required."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def json_in(text: str) -> dict[str, Any] | None:
    """Return the object in a reply. A server that enforces no schema may wrap it in prose."""
    text = text.rpartition("</think>")[2]
    try:
        return msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None
