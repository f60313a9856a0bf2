"""A cheaper GradDST: one call for each service, with the previous state in and the changes out.

    in   day: day of the meal = friday | facts: phone | 0 book a table | known: area north | ...
         (slots, with their values)      (to ask for)   (intents)        (other services' values)
    out  0 | affirm | phone | day = sunday; people
         (intent, replies, requests)   (each slot, with its value if that changes)

Naming each slot in turn makes the model decide on each, where it would otherwise stop early.
A service that the turn is not about gives `none`, and chit-chat gives `chat` and its replies.
"""

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.methods.graddst.naming import Naming
from dialogue_engine.methods.graddst.numbering import REPLIES, plain, replies_of
from dialogue_engine.methods.patterns import choosing, framed
from dialogue_engine.methods.patterns.repeats import without_repeats
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import NO_INTENT, Service, Slot
from dialogue_engine.tracking import chitchat_turn
from dialogue_engine.values import first, unmarked

ELSEWHERE, CHITCHAT = "none", "chat"


def write_input(context: Context, naming: Naming) -> str:
    name, state = naming.service.name, context.previous_state

    def entry(slot: Slot) -> str:
        label, value = naming.label[slot.name], states.get(state, name, slot.name)
        about = plain(slot.description or slot.name)
        head = label if about == label else f"{label}: {about}"
        return head + naming.options(slot) + f" = {_value(value)}" * bool(value)

    settable = naming.service.state_slots
    slots = "; ".join(entry(slot) for slot in naming.slots if slot.name in settable)
    facts = "; ".join(entry(slot) for slot in naming.slots if slot.name not in settable)
    intents = "; ".join(
        f"{n} {text}" + " = now" * (intent.name == context.previous_intent(name))
        for n, (intent, text) in enumerate(
            zip(naming.intents, naming.intent_descriptions(), strict=True)
        )
    )
    known = "; ".join(
        f"{plain(slot)} {_value(value)}"
        for service, slot, value in states.triples(state)
        if service != name
    )
    return " | ".join([slots, f"facts: {facts}", intents, f"known: {known}", *_recent(context)])


def _recent(context: Context) -> list[str]:
    """The last two exchanges, and before them the offer that the user has been asking about."""
    history = context.history
    offer = max((n for n, turn in enumerate(history) if not turn.requested), default=len(history))
    older = [*history[offer : len(history) - 2][:1], *history[-2:-1]]
    lines = [
        *(("system", turn.response) for turn in older),
        *(line for t in history[-1:] for line in (("user", t.utterance), ("system", t.response))),
        ("user", context.turn.utterance),
    ]
    return [f"{speaker}: {unmarked(text or '', '|')}" for speaker, text in lines]


def write_inputs(context: Context, pack: Pack) -> list[str]:
    return [write_input(context, Naming(pack.schema[s])) for s in context.frames or pack.schema]


def write_target(context: Context, naming: Naming) -> str:
    turn, name, label = context.turn, naming.service.name, naming.label
    if turn.type == "chitchat":
        return " ".join([CHITCHAT, *replies_of(turn.user_acts or (), naming.service)])
    if name not in (turn.intents or context.topics()):
        return ELSEWHERE
    changed = {
        slot: f" = {_value(value) or ELSEWHERE}"
        for service, slot, value in context.changes
        if service == name
    }
    settable = filter(naming.service.state_slots.__contains__, label)
    parts = (
        naming.intent_number.get((turn.intents or {}).get(name, ""), ""),
        " ".join(replies_of(turn.user_acts or (), naming.service)),
        "; ".join(label[slot] for slot in label if (name, slot) in turn.requested),
        "; ".join(label[slot] + changed.get(slot, "") for slot in settable),
    )
    return " ".join(" | ".join(parts).split())


def read_outputs(context: Context, outputs: list[str], pack: Pack) -> Context:
    def answer(service: Service, text: str) -> choosing.Answer:
        read = _read(text, Naming(service))
        read = framed.checked(context, service, read) if context.frames else read
        return without_repeats(context, service, read)

    texts = dict(zip(context.frames or pack.schema, outputs, strict=True))
    answers = {name: answer(pack.schema[name], text) for name, text in texts.items()}
    is_chat = any(text.split()[:1] == [CHITCHAT] and "|" not in text for text in texts.values())
    if not context.frames:
        return choosing.read_turn(context, answers, is_chat, pack)
    if is_chat and not any(answer.intent for answer in answers.values()):
        return chitchat_turn(context, intents={})
    return choosing.merged(context, answers, pack)


def _read(text: str, naming: Naming) -> choosing.Answer:
    name = naming.service.name
    if "|" not in text:
        return choosing.Answer(replies=_replies(text))
    intent, replies, asked, changed, *_ = *text.split("|"), "", "", ""
    if text.count("|") < 3:  # The model ran from the requests straight into the slots.
        settable = naming.service.state_slots
        facts = (label for label in asked.split(";") if naming.slot_called(label) not in settable)
        asked, changed = ";".join(facts), asked
    pairs = (change.partition("=") for change in changed.split(";"))
    return choosing.Answer(
        [(name, naming.slot_called(label), value.strip()) for label, _, value in pairs if value],
        [slot for label in asked.split(";") if (slot := naming.slot_called(label))],
        naming.intent_name.get(intent.strip(), NO_INTENT),
        _replies(replies),
    )


def _replies(text: str) -> list[str]:
    return [reply for reply in text.split() if reply in REPLIES.values()]


def _value(value: str) -> str:
    return unmarked(first(value), ";=")
