"""A served model as one stage of the portal's own pipeline: its tracker, policy or responder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dialogue_engine import meaning as meanings
from dialogue_engine.acts import Act
from dialogue_engine.backends.served import Request, ServedModel, json_in, object_of, structured
from dialogue_engine.context import Context
from dialogue_engine.dialogue import ModelCall, Usage
from dialogue_engine.errors import InputError
from dialogue_engine.meaning import Item
from dialogue_engine.methods.gradres.format import read_output as checked_response
from dialogue_engine.packs.pack import Pack
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import interpret
from dialogue_engine.transcripts.messages import as_text

_RECENT_TURNS, _MOST_EXAMPLES = 4, 12
_TEXT = {"type": "string"}
_OPERATORS = (*meanings.VALUE_VERBS, *meanings.SETTING_WORDS)
_COMMANDS = [c for c in (*meanings.GENERAL_COMMANDS, *meanings.SERVICE_COMMANDS) if c != "intent"]
_CHOSEN = ("inform", "request", "recommend", "nooffer", "offerbook", "book")

_TRACK = """You read the user's last message in a dialogue, and say what it adds, as JSON.
"changes": the slots that it sets. The operator is = for a value (a|b for one of several), != to \
exclude, < <= > >= for a bound, += or -= for a change such as "2" or "30 minutes", lowest or \
highest for an order, more or less for beyond the row on offer, any for no preference, unset \
to take it back. Keep the user's words for dates and times, and write a sum as 2 + 1.
"questions": the slots that it asks about.
"commands": yes is agreement without a condition, terms is a question about cancelling, chat is \
small talk and beyond is a request for something else. pick, change and cancel may say which.
Example: {{"changes": [{{"slot": "{slot}", "operator": "=", "value": "..."}}], "questions": [], \
"commands": [{{"command": "book", "which": ""}}]}}
Slots:
{slots}"""
_CHOOSE = """You choose what a dialogue system does next, as JSON such as {{"acts": ["{act}"]}}.
An act is service-intent(slot), with the intents {intents}; or general-reqmore or general-bye.
inform(choice) says how many rows match. The values are filled in from the table.
Slots:
{slots}"""
_RESPOND = (
    "You word the reply of a booking assistant. Rewrite the draft so that it follows on naturally. "
    "Keep every fact, number and question, and add none. Answer with the reply alone."
)


@dataclass(frozen=True)
class ServedStage:
    stage: str
    model: ServedModel
    pack: Pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        write, read = _ROLES[self.stage]
        bodies = [write(context, self.pack) for context in contexts]
        requests = (Request(body, c.dialogue) for body, c in zip(bodies, contexts, strict=True))
        done = []
        for context, body, reply in zip(
            contexts, bodies, self.model.complete(requests), strict=True
        ):
            call = ModelCall(self.stage, body["messages"][-1]["content"], reply.text)
            usage = (context.turn.usage or Usage()) + reply.usage
            noted = context.having(
                calls=(*context.turn.calls, call), usage=usage, failure=reply.failure
            )
            done.append(noted if reply.failure else read(noted, reply.text, self.pack))
        return done


def _messages(instruction: str, context: Context, **known: object) -> dict[str, Any]:
    lines = [f"{name}: {as_text(value)}" for name, value in known.items()]
    for turn in context.history[-_RECENT_TURNS:]:
        lines += [f"User: {as_text([turn.utterance])[1:-1]}", f"System: {turn.response or ''}"]
    lines.append(f"User: {as_text([context.turn.utterance])[1:-1]}")
    given = "\n".join(lines)
    return {
        "messages": [{"role": "system", "content": instruction}, {"role": "user", "content": given}]
    }


def _places(context: Context, pack: Pack) -> dict[str, tuple[str, str]]:
    return {
        f"{s}-{slot}": (s, slot)
        for s in context.frames or pack.schema
        for slot in pack.schema[s].slot
    }


def _described(context: Context, pack: Pack) -> str:
    lines = []
    for name, (service, slot) in _places(context, pack).items():
        values = list(pack.choices(service, slot).values())
        is_few = 0 < len(values) <= _MOST_EXAMPLES and slot in pack.settable(service)
        about = pack.schema[service].slot[slot].description
        lines.append(f"{name}: {about}" + (f" ({', '.join(values)})" if is_few else ""))
    return "\n".join(lines)


def _list_of(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item, "maxItems": 12}


def _write_tracking(context: Context, pack: Pack) -> dict[str, Any]:
    places = _places(context, pack)
    settable = [name for name, (service, slot) in places.items() if slot in pack.settable(service)]
    change = object_of(
        slot=_TEXT | {"enum": settable}, operator=_TEXT | {"enum": _OPERATORS}, value=_TEXT
    )
    schema = object_of(
        changes=_list_of(change),
        questions=_list_of(_TEXT | {"enum": list(places)}),
        commands=_list_of(object_of(command=_TEXT | {"enum": _COMMANDS}, which=_TEXT)),
    )
    instruction = _TRACK.format(slot=next(iter(settable), ""), slots=_described(context, pack))
    return _messages(instruction, context, State=context.previous_state) | structured(
        "meaning", schema
    )


def _read_tracking(context: Context, text: str, pack: Pack) -> Context:
    if (said := json_in(text)) is None:
        return context.having(failure="its reply is not the JSON that was asked for")
    return interpret(context, tuple(_items(said, _places(context, pack))), pack)


def _items(said: dict[str, Any], places: dict[str, tuple[str, str]]) -> Iterator[Item]:
    """What is outside the schema is left out, as not every server enforces it."""
    for change in _listed(said, "changes", dict):
        verb, value = as_text(change.get("operator")) or "=", as_text(change.get("value")).strip()
        takes_value = verb in meanings.VALUE_VERBS
        place = places.get(as_text(change.get("slot")))
        if place and verb in _OPERATORS and (value or not takes_value):
            yield Item(place[0], verb, place[1], value if takes_value else "")
    for name in filter(places.__contains__, _listed(said, "questions", str)):
        yield Item(places[name][0], meanings.QUESTION, places[name][1])
    for each in _listed(said, "commands", dict):
        verb, which = as_text(each.get("command")), as_text(each.get("which")).strip()
        takes_value = verb in (*meanings.MAY_TAKE_VALUE, *meanings.MUST_TAKE_VALUE)
        if verb in _COMMANDS and (which or verb not in meanings.MUST_TAKE_VALUE):
            yield Item("", verb, value=which if takes_value else "")


def _listed(said: dict[str, Any], key: str, kind: type) -> list[Any]:
    found = said.get(key)
    return [each for each in found if isinstance(each, kind)] if isinstance(found, list) else []


def _write_choosing(context: Context, pack: Pack) -> dict[str, Any]:
    service, slot = next(iter(_places(context, pack).values()))
    instruction = _CHOOSE.format(
        act=f"{service}-request({slot})",
        intents=", ".join(_CHOSEN),
        slots=_described(context, pack),
    )
    counts = {lookup.service: lookup.count for lookup in context.turn.lookups}
    body = _messages(instruction, context, State=context.state, Matches=counts)
    return body | structured("acts", object_of(acts=_list_of(_TEXT)))


def _read_choosing(context: Context, text: str, pack: Pack) -> Context:
    chosen = []
    for written in _listed(json_in(text) or {}, "acts", str):
        with suppress(InputError):
            act = Act.parse(written)
            chosen.append(Act(act.service, act.intent, act.slot))
    return context.having(chosen=tuple(chosen))


def _write_responding(context: Context, pack: Pack) -> dict[str, Any]:
    [draft] = TemplateResponder(pack)([context])
    return _messages(_RESPOND, context, Draft=draft.turn.response)


_ROLES: dict[
    str, tuple[Callable[[Context, Pack], dict[str, Any]], Callable[[Context, str, Pack], Context]]
] = {
    "tracker": (_write_tracking, _read_tracking),
    "policy": (_write_choosing, _read_choosing),
    "responder": (_write_responding, checked_response),
}
