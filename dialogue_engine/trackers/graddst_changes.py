"""A cheaper GradDST: one call for each service, with the previous state in and the changes out.

    in   0 day of the meal = friday; 1 phone number | 0 book a table | known: north | user: ...
         (slots, with their values)                   (intents)        (other services' values)
    out  0 = sunday | 1 | 0 | affirm
         (changes)  (requests) (intent) (replies)

A service that the turn is not about gives `none`, and chit-chat gives `chat`.
"""

from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack
from dialogue_engine.trackers.numbering import REPLIES, Numbering, replies_of
from dialogue_engine.trackers.reading import allowed, chitchat_turn, intent_acts, task_turn
from dialogue_engine.values import first, unmarked

ELSEWHERE, CHITCHAT = "none", "chat"

# A user often accepts an offer a turn or two after it was made.
_EXCHANGES = 3


def write_input(context: Context, numbering: Numbering) -> str:
    name, state = numbering.service.name, context.previous_state
    slots = "; ".join(
        f"{n} {text}" + (f" = {_value(v)}" if (v := states.get(state, name, slot.name)) else "")
        for n, (slot, text) in enumerate(
            zip(numbering.slots, numbering.slot_descriptions(), strict=True)
        )
    )
    intents = "; ".join(
        f"{n} {text}" + " = now" * (intent.name == context.previous_intent(name))
        for n, (intent, text) in enumerate(
            zip(numbering.intents, numbering.intent_descriptions(), strict=True)
        )
    )
    known = "; ".join(
        f"{slot.replace('_', ' ')} {_value(value)}"
        for service, slot, value in states.triples(state)
        if service != name
    )
    lines = [
        f"{speaker}: {unmarked(text or '', '|')}"
        for turn in (*context.history[-_EXCHANGES:], context.turn)
        for speaker, text in (("user", turn.utterance), ("system", turn.response))
    ][:-1]
    # Only the system's side of the older exchanges: the user's is in the state.
    recent = [line for line in lines[:-3] if line.startswith("system")] + lines[-3:]
    return " | ".join([slots, intents, f"known: {known}", *recent])


def write_inputs(context: Context, pack: Pack) -> list[str]:
    return [write_input(context, Numbering(pack.schema[s])) for s in context.frames or pack.schema]


def write_target(context: Context, numbering: Numbering) -> str:
    turn, name = context.turn, numbering.service.name
    if turn.type == "chitchat":
        return CHITCHAT
    if name not in (turn.intents or context.topics()):
        return ELSEWHERE
    number = numbering.slot_number
    changed = sorted(
        (int(number[slot]), _value(value) or ELSEWHERE)
        for service, slot, value in context.changes
        if service == name and slot in number
    )
    parts = (
        "; ".join(f"{n} = {value}" for n, value in changed),
        " ".join(
            sorted(number[slot] for s, slot in turn.requested if s == name and slot in number)
        ),
        numbering.intent_number.get((turn.intents or {}).get(name, ""), ""),
        " ".join(replies_of(turn.user_acts or (), name)),
    )
    return " ".join(" | ".join(parts).split())


def read_outputs(context: Context, outputs: list[str], pack: Pack) -> Context:
    answers = dict(zip(context.frames or pack.schema, map(str.strip, outputs), strict=True))
    about = {name: text for name, text in answers.items() if text not in (ELSEWHERE, CHITCHAT)}
    if not about and CHITCHAT in answers.values():
        return chitchat_turn(context, intents={})
    items, intents, acts = [], {}, []
    for name, text in about.items():
        numbering = Numbering(pack.schema[name])
        changed, asked, intent, replies, *_ = *text.split("|"), "", "", ""
        for change in changed.split(";"):
            number, _, value = change.partition("=")
            items.append((name, numbering.slot_name.get(number.strip(), ""), value.strip()))
        acts += [
            Act(name, "request", s) for n in asked.split() if (s := numbering.slot_name.get(n))
        ]
        if intent.strip() in numbering.intent_name:
            intents[name] = numbering.intent_name[intent.strip()]
            acts += intent_acts(context, numbering.service, intents[name])
        acts += [general(reply) for reply in replies.split() if reply in REPLIES.values()]
    state = states.update(context.previous_state, allowed(items, pack))
    return task_turn(context, state, acts, intents=intents)


def _value(value: str) -> str:
    return unmarked(first(value), ";=")
