"""OpenAI's chat messages, into turns and out of them. Every transcript is read by way of these."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from dialogue_engine.dialogue import ToolCall, Turn, Usage

Message = dict[str, Any]

_INSTRUCTS = ("system", "developer")
_PARAGRAPH = "\n\n"


def as_text(value: object) -> str:
    """Return a text as it is, and anything else as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def text_of(content: object) -> str:
    """Return a message's content as text. A part that is none, such as a picture, is named."""
    if not isinstance(content, list) or not all(
        isinstance(p, dict) and "type" in p for p in content
    ):
        return as_text(content)
    parts = (part.get("text", part.get("refusal", f"[{part['type']}]")) for part in content)
    return "\n".join(map(as_text, parts))


def read_call(call: dict[str, Any]) -> ToolCall:
    """Read a call in OpenAI's shape, or a flat one that may hold its result."""
    own = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = next((own[key] for key in ("arguments", "args", "input") if key in own), "")
    result = call.get("result")
    return ToolCall(
        as_text(own.get("name")), as_text(arguments), None if result is None else as_text(result)
    )


def read_usage(usage: object) -> Usage | None:
    """Read token counts under OpenAI's names or Anthropic's."""
    given = usage if isinstance(usage, dict) else {}

    def number(*names: str) -> float | None:
        found = (given[n] for n in names if isinstance(given.get(n), int | float))
        return next((each for each in found if 0 <= each < 1e12), None)

    tokens = number("prompt_tokens", "input_tokens"), number("completion_tokens", "output_tokens")
    if tokens == (None, None):
        return None
    return Usage(1, int(tokens[0] or 0), int(tokens[1] or 0), cost=number("cost"))


def prompt_of(messages: Iterable[Message]) -> str:
    return _PARAGRAPH.join(text_of(m.get("content")) for m in messages if m["role"] in _INSTRUCTS)


def turns_of(messages: Iterable[Message]) -> list[Turn]:
    """A turn is a user's message and all that answers it. An opening greeting has no utterance."""
    exchanges: list[list[Message]] = []
    for message in messages:
        if message["role"] == "user":
            exchanges.append([message])
        elif message["role"] not in _INSTRUCTS:
            exchanges = exchanges or [[{}]]
            exchanges[-1].append(message)
    return [_turn(text_of(first.get("content")), rest) for first, *rest in exchanges]


def _turn(utterance: str, answers: list[Message]) -> Turn:
    calls: list[ToolCall] = []
    unanswered: list[tuple[object, int]] = []
    texts: list[str] = []
    for message in answers:
        text = text_of(message.get("content") or message.get("refusal"))
        if message["role"] != "assistant":
            # Results of parallel calls can come in any order, and ids can repeat.
            own = [each for each in unanswered if each[0] == message.get("tool_call_id")]
            if waiting := own or unanswered:
                unanswered.remove(waiting[0])
                calls[waiting[0][1]] = replace(calls[waiting[0][1]], result=text)
            else:
                calls.append(ToolCall(as_text(message.get("name")), result=text))
            continue
        texts += filter(None, [text])
        for call in message.get("tool_calls") or filter(None, [message.get("function_call")]):
            unanswered.append((call.get("id"), len(calls)))
            calls.append(replace(read_call(call), said=_PARAGRAPH.join(texts)))
            texts = []
    usages = list(filter(None, (read_usage(message.get("usage")) for message in answers)))
    return Turn(
        utterance,
        response=_PARAGRAPH.join(texts) or None,
        tool_calls=tuple(calls),
        usage=sum(usages, Usage()) if usages else None,
    )


def messages_of(turns: Sequence[Turn]) -> Iterator[Message]:
    numbers = count(1)
    for turn in turns:
        if turn.utterance:
            yield {"role": "user", "content": turn.utterance}
        for call in turn.tool_calls:
            key = f"call{next(numbers):05}"  # Mistral's templates insist on nine characters.
            function = {"name": call.name, "arguments": call.arguments}
            made = [{"id": key, "type": "function", "function": function}]
            yield {"role": "assistant", "content": call.said, "tool_calls": made}
            yield {"role": "tool", "tool_call_id": key, "content": call.result or ""}
        if turn.response:
            yield {"role": "assistant", "content": turn.response}
