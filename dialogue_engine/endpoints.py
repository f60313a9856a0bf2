"""A system, or a tracker, that answers over HTTP. docs/systems.md describes the protocol."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.backends import waiting
from dialogue_engine.backends.secrets import HIDDEN, without_secret
from dialogue_engine.context import Context
from dialogue_engine.dialogue import ModelCall, TurnType
from dialogue_engine.errors import InputError
from dialogue_engine.files import parse_json
from dialogue_engine.packs.pack import Pack
from dialogue_engine.rows import acts_in, with_rows
from dialogue_engine.tracking import chitchat_turn, replies_in, requests_in, task_turn
from dialogue_engine.transcripts.messages import read_call, read_usage

PROTOCOL = 1
MAX_REPLY_BYTES = 256 * 1024

_AT_ONCE = 8


class Endpoint(Struct, frozen=True):
    url: str
    secret: str
    seconds: float
    # Whether it also decides and responds, or only tracks.
    is_whole: bool

    def __repr__(self) -> str:
        return "Endpoint(...)"  # So that no log or traceback holds the secret.


class _Reply(Struct):
    type: TurnType | None = None
    state: dict[str, dict[str, str | int | None]] | None = None
    intents: dict[str, str] | None = None
    user_acts: list[str] | None = None
    acts: list[str] | None = None
    response: Annotated[str, Meta(max_length=5000)] | None = None
    delexicalised: str | None = None
    tool_calls: list[dict[str, Any]] = []
    usage: dict[str, Any] | None = None


@dataclass(frozen=True)
class EndpointStage:
    """A turn that gets no usable reply records why, and the others go on."""

    endpoint: Endpoint
    pack: Pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        places, done = asyncio.Semaphore(_AT_ONCE), list(contexts)

        async def ask(context: Context) -> Context:
            async with places:
                return await self._ask(context)

        for number, context in waiting.results(map(ask, contexts)):
            waiting.watch().note(context.turn.failure)
            done[number] = context
        return done

    async def _ask(self, context: Context) -> Context:
        import httpx2  # Late, as few systems need HTTP.

        request, reply = self._request(context), ""
        try:
            async with asyncio.timeout(self.endpoint.seconds):
                reply = await self._post(request)
            done = self._read(context, parse_json(reply, _Reply, "its reply is malformed"))
        except TimeoutError:
            done = context.having(failure=f"it did not answer in {self.endpoint.seconds:g} s")
        except httpx2.HTTPError as error:
            done = context.having(failure=f"it could not be reached ({type(error).__name__})")
        except InputError as error:
            done = context.having(failure=str(error)[:150])
        # The history is in the earlier turns already, and would make each record longer.
        secret = self.endpoint.secret
        logged = reply.replace(secret, HIDDEN) if secret else reply
        return done.having(calls=(ModelCall("endpoint", context.turn.utterance, logged[:5000]),))

    def _request(self, context: Context) -> bytes:
        history = [
            {"utterance": turn.utterance, "state": turn.state, "response": turn.response}
            for turn in context.history
        ]
        return msgspec.json.encode(
            {
                "protocol": PROTOCOL,
                "dialogue": context.dialogue,
                "services": context.frames or list(self.pack.schema),
                "history": history,
                "state": context.previous_state,
                "utterance": context.turn.utterance,
            }
        )

    async def _post(self, request: bytes) -> str:
        secret = self.endpoint.secret
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        headers |= {"Authorization": f"Bearer {secret}"} if secret else {}
        async with waiting.http_client().stream(
            "POST", self.endpoint.url, content=request, headers=headers
        ) as got:
            if not got.is_success:
                raise InputError(f"it answered with status {got.status_code}")
            body = b""
            async for block in got.aiter_raw():
                if len(body := body + block) > MAX_REPLY_BYTES:
                    raise InputError(f"its reply is over {MAX_REPLY_BYTES >> 10} KiB")
        return without_secret(body.decode("utf-8-sig", "replace"), secret)

    def _read(self, context: Context, reply: _Reply) -> Context:
        needed = "response" if self.endpoint.is_whole else "state"
        if getattr(reply, needed) in (None, ""):
            raise InputError(f"its reply has no {needed}")
        calls = tuple(map(read_call, reply.tool_calls))
        context = context.having(tool_calls=calls, usage=read_usage(reply.usage))
        if reply.state is not None:
            context = self._tracked(context, reply)
        if not self.endpoint.is_whole:
            return context
        acts = (
            acts_in(reply.response or "", context, self.pack)
            if reply.acts is None
            else with_rows(list(map(Act.parse, reply.acts)), context, self.pack)
        )
        return context.having(acts=acts, response=reply.response, delexicalised=reply.delexicalised)

    def _tracked(self, context: Context, reply: _Reply) -> Context:
        """The state stays as it was given, so that the figures are the endpoint's own."""
        state = states.build(
            (service, slot, "" if value is None else str(value))
            for service, slots in (reply.state or {}).items()
            for slot, value in slots.items()
        )
        acts = list(map(Act.parse, reply.user_acts or ()))
        if reply.user_acts is None:  # The rule policy cannot go on without a yes or a no.
            requests = requests_in(context.having(state=state), self.pack)
            acts = [*(requests or ()), *replies_in(context)]
        if reply.type == "chitchat":
            return chitchat_turn(context, acts).having(state=state)
        return task_turn(context, state, acts, intents=reply.intents)
