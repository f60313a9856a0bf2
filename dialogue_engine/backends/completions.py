"""Chat completions over the wire, through the `openai` library."""

import asyncio
import time
from collections import defaultdict
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import httpx2
import msgspec
import openai
from msgspec import Struct

from dialogue_engine.backends.secrets import HIDDEN, without_secret
from dialogue_engine.backends.served import Call, Reply, Request, Server
from dialogue_engine.backends.waiting import close_at_exit
from dialogue_engine.dialogue import Usage
from dialogue_engine.transcripts.messages import as_text, read_usage, text_of

MAX_REPLY_CHARACTERS = 100_000

_RETRIES = 3
_LONGEST_REASON = 300
# A server that counts no tokens still has to be held to a budget.
_CHARACTERS_A_TOKEN = 4

_deadline: ContextVar[tuple[asyncio.Timeout, float]] = ContextVar("deadline")


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function | None = None
    index: int | None = None


class _Message(Struct):
    content: Any = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    usage: dict[str, Any] | None = None


class _FailedError(Exception):
    """The server answered, but not with a reply that can be used."""


class Batch:
    """Requests to one server that share what is left of its budget."""

    def __init__(self, server: Server, tokens_left: float, streams: bool) -> None:
        self._server, self._tokens_left, self._streams = server, tokens_left, streams
        self._options = msgspec.json.decode(server.options)
        # By dialogue, the replies that are being written.
        self.drafts: dict[str, str] = {}

    async def ask(self, request: Request) -> Reply | None:
        """Return a request's reply, or None if the budget ran out before its turn."""
        server = self._server
        async with _places(server):
            if self._tokens_left <= 0:
                return None
            try:
                async with asyncio.timeout(None) as deadline:
                    _deadline.set((deadline, server.seconds))
                    reply = await self._post(request)
            except TimeoutError:
                reason = f"it did not answer in {server.seconds:g} s"
            except (openai.OpenAIError, httpx2.HTTPError, _FailedError) as error:
                reason = describe(error, server.key)
            except (ValueError, RecursionError):
                reason = "its reply is not a chat completion"
            else:
                self._tokens_left -= reply.usage.input_tokens + reply.usage.output_tokens
                return reply
        return Reply(failure=reason, usage=Usage(calls=1))

    async def _post(self, request: Request) -> Reply:
        server, started = self._server, time.perf_counter()
        streams = self._streams and request.is_shown and server.streams
        body = {"model": server.model, **request.body}
        body |= {"stream": True, "stream_options": {"include_usage": True}} if streams else {}
        sent = msgspec.json.encode(
            {k: v for k, v in (body | self._options).items() if v is not None}
        )
        if streams:
            completion = await self._streamed(sent, request.dialogue)
        else:
            # Not `chat.completions.create`, whose typed layers cost more than the request does.
            got = await client(server).post(_PATH, cast_to=httpx2.Response, content=sent)
            completion = msgspec.json.decode(got.content, type=_Completion)
        if not completion.choices or (message := completion.choices[0].message) is None:
            raise _FailedError("its reply has no message")
        text = without_secret(text_of(message.content) or message.refusal or "", server.key)
        calls = tuple(
            Call(each.function.name or "", as_text(each.function.arguments))
            for each in message.tool_calls or ()
            if each.function
        )
        size = len(text) + sum(len(call.arguments) for call in calls)
        counted = read_usage(completion.usage) or Usage(
            1, len(sent) // _CHARACTERS_A_TOKEN, size // _CHARACTERS_A_TOKEN
        )
        usage = self._priced(counted, (time.perf_counter() - started) * 1000)
        if size > MAX_REPLY_CHARACTERS:
            return Reply(
                usage=usage, failure=f"its reply is over {MAX_REPLY_CHARACTERS:,} characters"
            )
        if not (text.strip() or calls):
            why = completion.choices[0].finish_reason
            return Reply(usage=usage, failure=f"its reply is empty (finish reason: {why})")
        return Reply(text, calls, usage)

    async def _streamed(self, sent: bytes, dialogue: str) -> _Completion:
        stream = await client(self._server).post(
            _PATH, cast_to=object, content=sent, stream=True, stream_cls=openai.AsyncStream[object]
        )
        text, usage, ending = "", None, None
        calls: dict[int, _Function] = defaultdict(lambda: _Function("", ""))
        async with stream:
            async for event in stream:
                chunk = msgspec.convert(event, _Completion)
                usage = chunk.usage or usage
                for choice in (chunk.choices or [])[:1]:
                    delta, ending = choice.delta or _Message(), choice.finish_reason or ending
                    text += text_of(delta.content) or delta.refusal or ""
                    for piece in delta.tool_calls or ():
                        part = piece.function or _Function()
                        call = calls[len(calls) if piece.index is None else piece.index]
                        call.name = part.name or call.name
                        call.arguments += as_text(part.arguments)
                if len(text) + sum(len(c.arguments) for c in calls.values()) > MAX_REPLY_CHARACTERS:
                    ending = "length"
                    break
                if text:
                    self.drafts[dialogue] = without_secret(text, self._server.key)
        if ending is None:
            raise _FailedError("its reply was cut off")
        message = _Message(text, tool_calls=list(map(_ToolCall, calls.values())))
        return _Completion([_Choice(message, finish_reason=ending)], usage)

    def _priced(self, usage: Usage, ms: float) -> Usage:
        prices, tokens = (
            (self._server.input_price, self._server.output_price),
            (
                usage.input_tokens,
                usage.output_tokens,
            ),
        )
        cost = sum((price or 0) * count for price, count in zip(prices, tokens, strict=True)) / 1e6
        return Usage(1, *tokens, round(ms, 1), None if prices == (None, None) else cost)


_PATH = "/chat/completions"


def describe(error: Exception, key: str) -> str:
    """Return why a request failed, in the server's own words where it gave any."""
    if isinstance(error, openai.APIStatusError):
        body = error.body
        said = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
        reason = f"it answered with status {error.status_code}: {said or 'no reason given'}"
    elif isinstance(error, openai.APIConnectionError):
        reason = f"it could not be reached ({error.__cause__ or error})"
    elif isinstance(error, httpx2.HTTPError):
        reason = "its reply was cut off"
    else:
        reason = str(error)
    reason = " ".join((reason.replace(key, HIDDEN) if key else reason).split())
    return reason[:_LONGEST_REASON].rstrip(".")


@lru_cache(maxsize=64)
def _places(server: Server) -> asyncio.Semaphore:
    return asyncio.Semaphore(server.concurrency)


@lru_cache(maxsize=64)
def client(server: Server) -> openai.AsyncOpenAI:
    """The library retries, and honours Retry-After. It is given nothing from the environment."""
    hooks: dict[str, Any] = {"request": [_start_clock], "response": [_stop_clock_for_a_retry]}
    unsent = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
    made = openai.AsyncOpenAI(
        base_url=server.url,
        api_key=server.key or "none",
        max_retries=_RETRIES,
        timeout=None,
        default_headers={"Content-Type": "application/json", **unsent},  # type: ignore[dict-item]
        http_client=openai.DefaultAioHttpClient(
            trust_env=False, follow_redirects=False, event_hooks=hooks
        ),
    )
    close_at_exit(made.close)
    return made


async def _start_clock(request: httpx2.Request) -> None:
    """The time-out is ours, for each try, as the library would try a hanging server again."""
    if found := _deadline.get(None):
        deadline, seconds = found
        deadline.reschedule(asyncio.get_running_loop().time() + seconds)


async def _stop_clock_for_a_retry(response: httpx2.Response) -> None:
    if response.is_error and (found := _deadline.get(None)):
        await response.aread()
        found[0].reschedule(None)


async def model_ids(server: Server) -> list[str] | str:
    """Return the models that a server offers, or why it would not say."""
    try:
        async with asyncio.timeout(server.seconds):
            got = await client(server).get("/models", cast_to=httpx2.Response)
        return [str(each["id"]) for each in got.json()["data"]]
    except TimeoutError:
        return f"it did not answer in {server.seconds:g} s"
    except openai.OpenAIError as error:
        return describe(error, server.key)
    except (ValueError, LookupError, TypeError):
        return "its list of models could not be read"
