"""The layouts that transcripts come in as JSON, each turned into OpenAI's messages."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from dialogue_engine.errors import InputError
from dialogue_engine.transcripts.messages import Message, as_text, text_of

_ROLES = {
    **dict.fromkeys(("user", "human", "customer", "usr", "client", "caller", "visitor"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "agent", "gpt", "model", "chatbot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    "system": "system",
    "developer": "developer",
}
_MESSAGES = ("messages", "traj", "conversation", "conversations")


class Transcript(NamedTuple):
    layout: str
    messages: list[Message]
    # All else that the record holds.
    fields: dict[str, Any]


def role_of(speaker: object) -> str:
    if (role := _ROLES.get(as_text(speaker).strip().lower())) is None:
        raise InputError(f"the speaker {as_text(speaker)!r} is not user, assistant, system or tool")
    return role


def is_message(record: object) -> bool:
    return isinstance(record, dict) and "role" in record


def transcripts(records: list[Any]) -> Iterator[Transcript]:
    """Yield the conversations of a file's records, in whichever layout they are."""
    if all(map(is_message, records)):
        records = [records]
    if all(isinstance(r, dict) and "input" in r and "messages" not in r for r in records):
        yield from _langfuse(records)
        return
    for number, record in enumerate(records, 1):
        try:
            yield _transcript({"messages": record} if isinstance(record, list) else record)
        except InputError as error:
            raise InputError(f"conversation {number}: {error}") from None


def _transcript(record: object) -> Transcript:
    if not isinstance(record, dict):
        raise InputError("it is not an object with messages")
    fields = dict(record)
    if isinstance(record.get("events"), list):
        return Transcript("Rasa", list(_rasa(fields.pop("events"))), fields)
    if (key := next((k for k in _MESSAGES if isinstance(record.get(k), list)), None)) is None:
        raise InputError(
            f"it has no list of messages; its fields are {', '.join(record) or 'none'}"
        )
    messages = _messages(fields.pop(key))
    if isinstance(fields.get("system"), str | list):  # Anthropic's prompt stands apart.
        messages.insert(0, {"role": "system", "content": fields.pop("system")})
    return Transcript("tau-bench" if key == "traj" else "messages", messages, fields)


def _messages(listed: list[Any]) -> list[Message]:
    found: list[Message] = []
    for number, message in enumerate(listed, 1):
        try:
            if not is_message(message):
                raise InputError("it has no role")
            found += _without_blocks(message | {"role": role_of(message["role"])})
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
    return found


def _without_blocks(message: Message) -> Iterator[Message]:
    """Anthropic's calls and results are blocks of content, and its results are the user's."""
    calls = message.get("tool_calls") or list(filter(None, [message.get("function_call")]))
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise InputError("its tool calls are not a list of objects")
    content = message.get("content")
    blocks = [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []
    uses = [block for block in blocks if block.get("type") == "tool_use"]
    results = [block for block in blocks if block.get("type") == "tool_result"]
    for result in results:
        yield {
            "role": "tool",
            "tool_call_id": result.get("tool_use_id"),
            "content": result.get("content"),
        }
    rest = [block for block in blocks if block.get("type") not in ("tool_use", "tool_result")]
    if uses:
        made = [_call(use.get("id"), use.get("name"), use.get("input")) for use in uses]
        yield message | {"content": rest or None, "tool_calls": made}
    elif rest or not results:
        yield message | {"content": rest} if results else message


def _call(key: object, name: object, arguments: object) -> dict[str, Any]:
    return {
        "id": key,
        "type": "function",
        "function": {"name": name, "arguments": as_text(arguments)},
    }


def _rasa(events: list[Any]) -> Iterator[Message]:
    """Rasa's own bookkeeping is left out, and any other action shows as a call."""
    for event in (event for event in events if isinstance(event, dict)):
        kind, name = event.get("event"), as_text(event.get("name"))
        if kind in ("user", "bot"):
            data = event.get("data") if isinstance(event.get("data"), dict) else None
            extras = {key: value for key, value in (data or {}).items() if value}
            content = "\n".join(filter(None, [as_text(event.get("text")), as_text(extras or None)]))
            yield {"role": role_of(kind), "content": content}
        elif kind == "action" and not name.startswith(
            ("utter_", "action_listen", "action_session")
        ):
            yield {"role": "assistant", "content": None, "tool_calls": [_call(None, name, "{}")]}


def _langfuse(traces: list[dict[str, Any]]) -> Iterator[Transcript]:
    """A session is a conversation. Each trace may hold one turn, or all the turns so far."""
    sessions: dict[object, list[dict[str, Any]]] = defaultdict(list)
    for number, trace in enumerate(traces, 1):
        own = (trace.get(key) for key in ("sessionId", "session_id", "traceId", "trace_id", "id"))
        sessions[as_text(next(filter(None, own), number))].append(trace)
    for session, own_traces in sessions.items():
        messages: list[Message] = []
        own_traces.sort(key=lambda t: as_text(t.get("timestamp") or t.get("startTime")))
        for trace in own_traces:
            given = _side(trace["input"], "user")
            messages += [
                *_unsaid(given, messages),
                *_unsaid(_side(trace.get("output"), "assistant"), given),
            ]
        fields = {
            k: v
            for k, v in own_traces[-1].items()
            if k not in ("input", "output") and v is not None
        }
        yield Transcript("Langfuse", messages, fields | {"id": session})


def _side(value: Any, role: str) -> list[Message]:
    if isinstance(value, str) and value[:1] in '[{"':  # Some exports hold JSON as text.
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict) and isinstance(value.get("choices"), list):
        value = [c.get("message") for c in value["choices"][:1] if isinstance(c, dict)]
    if isinstance(value, dict):
        value = [value] if is_message(value) else value.get("messages", value)
    if isinstance(value, list) and all(map(is_message, value)):
        return _messages(value)
    return [{"role": role, "content": as_text(value)}] if value not in (None, "") else []


def _unsaid(given: list[Message], known: list[Message]) -> list[Message]:
    """Return messages without those that only repeat the history."""

    def gist(messages: list[Message]) -> list[tuple[str, str]]:
        return [(m["role"], text_of(m.get("content"))) for m in messages if m["role"] != "system"]

    new, old = gist(given), gist(known)
    overlap = next((n for n in range(min(len(new), len(old)), 0, -1) if new[:n] == old[-n:]), 0)
    prompts = [m for m in given if m["role"] == "system" and m not in known]
    return prompts + [m for m in given if m["role"] != "system"][overlap:]
