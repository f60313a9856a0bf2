"""A cheaper GradDST: one call for each service, with the previous state in and the changes out.

    in   0 day of the meal = friday; 1 phone number | 0 book a table | known: north | user: ...
         (slots, with their values)                   (intents)        (other services' values)
    out  0 = sunday | 1 | 0 | affirm
         (changes)  (requests) (intent) (replies)

A service that the turn is not about gives `none`, and chit-chat gives `chat` and its replies.
"""

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import NO_INTENT
from dialogue_engine.trackers import choosing
from dialogue_engine.trackers.numbering import REPLIES, Numbering, replies_of
from dialogue_engine.trackers.reading import chitchat_turn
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
        return " ".join([CHITCHAT, *replies_of(turn.user_acts or (), numbering.service)])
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
        " ".join(replies_of(turn.user_acts or (), numbering.service)),
    )
    return " ".join(" | ".join(parts).split())


def read_outputs(context: Context, outputs: list[str], pack: Pack) -> Context:
    texts = dict(zip(context.frames or pack.schema, outputs, strict=True))
    answers = {name: _read(text, Numbering(pack.schema[name])) for name, text in texts.items()}
    is_chat = any(text.split()[:1] == [CHITCHAT] for text in texts.values())
    if not context.frames:
        return choosing.read_turn(context, answers, is_chat, pack)
    if is_chat and not any(answer.intent for answer in answers.values()):
        return chitchat_turn(context, intents={})
    return choosing.merged(context, answers, pack)


def _read(text: str, numbering: Numbering) -> choosing.Answer:
    name = numbering.service.name
    if text.split()[:1] in ([], [ELSEWHERE], [CHITCHAT]):
        return choosing.Answer(replies=_replies(text))
    changed, asked, intent, replies, *_ = *text.split("|"), "", "", ""
    pairs = (change.partition("=") for change in changed.split(";"))
    return choosing.Answer(
        [(name, numbering.slot_name.get(n.strip(), ""), value.strip()) for n, _, value in pairs],
        [slot for n in asked.split() if (slot := numbering.slot_name.get(n))],
        numbering.intent_name.get(intent.strip(), NO_INTENT),
        _replies(replies),
    )


def _replies(text: str) -> list[str]:
    return [reply for reply in text.split() if reply in REPLIES.values()]


def _value(value: str) -> str:
    return unmarked(first(value), ";=")
