"""The one gate to the bookings: a read-back, and a plain yes to it in the very next turn."""

from collections.abc import Sequence

from dialogue_engine.acts import GENERAL, READ_BACKS, Act, general
from dialogue_engine.context import Context
from dialogue_engine.memory import Memory, Step
from dialogue_engine.packs import booking as desks
from dialogue_engine.packs import stock
from dialogue_engine.packs.booking import Booking, Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.policy import details
from dialogue_engine.values import normalise

# What the chat page's buttons send.
BUTTONS = {"Yes": "affirm", "No": "negate"}

_OFFERS = {done: offer for offer, done in READ_BACKS.items()}
_COURTESIES = ("affirm", "thank", "bye", "greet")
# "Yes, cancel it" only says the same thing twice.
_ECHOES = {"book": ("book", "rebook"), "amend": ("change", "book"), "cancel": ("cancel",)}


def with_button(context: Context, memory: Memory) -> Context:
    """A button means what it says, whatever a tracker has made of it."""
    intent = BUTTONS.get(context.turn.utterance)
    if not (intent and memory.read_back) or (intent == "affirm" and is_plain_yes(context, memory)):
        return context
    state = context.previous_state
    return context.having(type="task", user_acts=(general(intent),), state=state, findings=())


def acts_of(intent: str, booking: Booking) -> list[Act]:
    """Return the acts that state a booking, its reference first."""
    facts = ({"ref": booking.ref} if booking.ref else {}) | booking.details
    return [Act(booking.service, intent, s, value, booking.row) for s, value in facts.items()]


def read_back(steps: Sequence[Step]) -> list[Act]:
    acts = []
    for intent, booking in steps:
        acts += [Act(booking.service, "confirm", *item) for item in booking.details.items()]
        acts.append(Act(booking.service, _OFFERS[intent], value=booking.ref, row=booking.row))
    return acts


def is_plain_yes(context: Context, memory: Memory) -> bool:
    """Whether the turn agrees to the read-back just as it stands, and says nothing else."""
    acts = context.turn.user_acts or ()
    if general("affirm") not in acts or context.turn.findings or not memory.read_back:
        return False
    echoes = {*_COURTESIES, *(echo for step in memory.read_back for echo in _ECHOES[step.intent])}
    services = {GENERAL, *(step.booking.service for step in memory.read_back)}

    def was_read(service: str, slot: str, value: str) -> bool:
        own = [step.booking for step in memory.read_back if step.booking.service == service]
        read = {normalise(booking.details.get(slot, "")) for booking in own}
        return bool(value) and read == {normalise(value)}

    def adds_nothing(act: Act) -> bool:
        if act.intent == "inform":
            return not act.slot or was_read(act.service, act.slot, act.value)
        # Only the booking itself can answer "yes, and what is the reference?".
        return (act.intent, act.slot) == ("request", "ref") or (
            act.intent in echoes and not act.value
        )

    return all(act.service in services and adds_nothing(act) for act in acts) and all(
        was_read(*change) for change in context.changes
    )


def is_sound(pack: Pack, memory: Memory, step: Step) -> bool:
    """Whether a step can be taken. An edit or an older conversation may hold one that cannot."""
    intent, booking = step
    if (booking.ref in memory.bookings) == (intent == "book") or booking.service not in pack.schema:
        return False
    return intent == "cancel" or details.is_complete(pack, booking)


def has_room(context: Context, pack: Pack, desk: Desk, memory: Memory, booking: Booking) -> bool:
    """A desk that keeps nothing does not know of this conversation's other bookings."""
    if booking.row is not None and stock.reason(pack, booking.service, booking.row, context.today):
        return False
    own = [b for b in memory.held(booking.service) if b.row == booking.row and b.ref != booking.ref]
    return desks.has_room(pack, booking, own) and desk.has_room(context.dialogue, booking)


def carry_out(
    context: Context, pack: Pack, desk: Desk, memory: Memory, steps: Sequence[Step]
) -> list[Act]:
    """Take the steps, bring `memory` up to date, and return the acts that say what came of them."""
    acts = []
    for intent, booking in steps:
        if intent == "cancel":
            desk.cancel(context.dialogue, booking.ref)
            del memory.bookings[booking.ref]
            acts.append(Act(booking.service, "cancel", value=booking.ref, row=booking.row))
            continue
        ref = booking.ref or desks.reference(
            context.dialogue, len(context.history), booking.service
        )
        facts = details.assigned(pack, booking.service, ref) | booking.details
        done = Booking(ref, booking.service, booking.row, facts, context.today)
        if has_room(context, pack, desk, memory, done) and desk.book(context.dialogue, done):
            memory.bookings[ref] = done
            acts += acts_of(intent, done)
        else:
            acts += no_room(booking)
    return acts


def no_room(booking: Booking) -> list[Act]:
    return [act for act in acts_of("nobook", booking) if act.slot != "ref"]
