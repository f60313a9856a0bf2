"""The thesis's tracker (Šafář 2023, 3.1): the previous state in, and the whole new state out.

in   Update state [state] hotel - area : north [context] How about the Mill? [user] Book it.
out  hotel - area : north, intent : book_hotel, name : the mill, requested : phone ref
"""

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.methods.patterns.evidence import attested
from dialogue_engine.methods.reading import allowed, intent_acts, with_references
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Service
from dialogue_engine.state import State, Triple
from dialogue_engine.tracking import replies_in, task_turn
from dialogue_engine.values import first, normalise, unmarked


def write_state(turn: Turn) -> str:
    """The thesis's state also holds each service's active intent and requested slots."""
    slots = {service: dict(values) for service, values in (turn.state or {}).items()}
    for service, intent in (turn.intents or {}).items():
        slots.setdefault(service, {})["intent"] = intent
    for service, slot in sorted(turn.requested):
        own = slots.setdefault(service, {})
        own["requested"] = f"{own.get('requested', '')} {slot}".strip()
    return "; ".join(
        f"{service} - "
        + ", ".join(f"{slot} : {unmarked(first(v), ',;[]')}" for slot, v in sorted(values.items()))
        for service, values in sorted(slots.items())
    )


def write_segments(state: Turn, context: Context) -> str:
    heard, said = (unmarked(t, "[]") for t in (context.previous_response, context.turn.utterance))
    return f"[state] {write_state(state)} [context] {heard} [user] {said}"


def write_input(context: Context, pack: Pack) -> str:
    before = context.history[-1] if context.history else Turn("")
    return f"Update state {write_segments(before, context)}"


def write_target(context: Context) -> str:
    return write_state(context.turn)


def read_output(context: Context, output: str, pack: Pack) -> Context:
    if output.strip() and not any(f"{service} -" in output for service in pack.schema):
        # No state at all is not an empty one: what the user has said so far must not be lost.
        return task_turn(context, context.previous_state, (), intents={})
    items, intents, acts = [], {}, []
    for section in output.split(";"):
        service, _, pairs = (part.strip() for part in section.partition("-"))
        for pair in pairs.split(",") if service in pack.schema else ():
            slot, _, value = (part.strip() for part in pair.partition(":"))
            about = pack.schema[service]
            if slot == "requested":
                acts += [Act(service, "request", s) for s in value.split() if s in about.slot]
            elif slot == "intent" and _is_intent(value, about):
                intents[service] = value
                acts += intent_acts(context, about, value)
            else:
                items.append((service, slot, value))
    # The method has no output for yes and no, which the rules need when they take a turn.
    acts += replies_in(context)
    state = _checked_state(items, context, pack)
    return with_references(task_turn(context, state, acts, intents=intents), pack)


def _checked_state(items: list[Triple], context: Context, pack: Pack) -> State:
    """Only what is new is checked. A value that the model carried over stays as it was."""
    held = {(s, slot): first(value) for s, slot, value in states.triples(context.previous_state)}
    copied = {
        (s, slot) for s, slot, v in items if normalise(v) == normalise(held.get((s, slot), ""))
    }
    new = list(allowed((item for item in items if item[:2] not in copied), pack))
    named = {item[:2] for item in items}
    # A journey's end cannot be taken back, only replaced, so one that is left out was overlooked.
    named |= {place for place in held if pack.slot(*place).kind == "place" and pack.tables}
    kept = [(*place, value) for place, value in held.items() if place in named]
    return states.build([*kept, *attested(new, context, pack)])


def _is_intent(name: str, service: Service) -> bool:
    """MultiWOZ 2.2's dialogues have `find_taxi`, which its schema lacks."""
    return name in (f"find_{service.name}", *(intent.name for intent in service.intents))
