"""Previous states with a tracker's own kind of mistakes, so that it learns to mend them."""

from random import Random

from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.schema import Service
from dialogue_engine.state import Triple
from dialogue_engine.values import first

_FORGOTTEN, _MISPLACED = 0.25, 0.35


def with_slips(context: Context, service: Service, random: Random) -> Context:
    """Forget or misplace some of the values that the last exchange is enough to put right."""
    name = service.name
    if not context.history or context.turn.type == "chitchat" or name not in context.frames:
        return context
    held, plain = context.previous_state.get(name, {}), _in_view(context, name)
    slips: dict[str, str] = {}
    for slot in filter(plain.__contains__, held):
        if random.random() < _FORGOTTEN:
            slips.setdefault(slot, "")
            others = [
                other
                for other in service.state_slots
                if other != slot and (other in plain or other not in held)
                if not (service.slot[other].is_categorical or service.slot[slot].is_categorical)
            ]
            if others and random.random() < _MISPLACED:
                slips[random.choice(others)] = held[slot]
    return _after(context, [(name, slot, value) for slot, value in slips.items()])


def without_unseen(context: Context, service: str, source: str) -> Context:
    """Take as known the values that were said too long ago: asking for them teaches making up."""
    shown = source.lower()
    said = " ".join(f"{turn.utterance} {turn.response}" for turn in context.history).lower()
    unseen = [
        (name, slot, value)
        for name, slot, value in context.changes
        if name == service and not value.isdecimal()
        if first(value).lower() in said and first(value).lower() not in shown
    ]
    return _after(context, unseen)


def _in_view(context: Context, service: str) -> set[str]:
    """Return the slots that the user has just given, or has heard read back and agreed to."""
    earlier = context.earlier()
    said = earlier.turn.utterance.lower()
    given = {slot for s, slot, v in earlier.changes if s == service and v and v.lower() in said}
    if not any(act.intent == "affirm" for act in context.turn.user_acts or ()):
        return given
    read_back = (act for act in earlier.turn.acts or () if act.intent == "confirm")
    return given | {act.slot for act in read_back if act.service == service}


def _after(context: Context, changes: list[Triple]) -> Context:
    if not changes:
        return context
    last = replace(context.history[-1], state=states.update(context.previous_state, changes))
    return replace(context.having(state=context.state), history=(*context.history[:-1], last))
