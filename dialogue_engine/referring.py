"""Which of a conversation's bookings or listed rows a user means."""

from collections.abc import Sequence
from typing import TypeVar

from dialogue_engine.acts import GENERAL, Act
from dialogue_engine.context import Context
from dialogue_engine.language.dates import days_of
from dialogue_engine.language.times import clock_at, readings
from dialogue_engine.language.words import words
from dialogue_engine.memory import Memory
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.packs.reading import read_value
from dialogue_engine.values import ALTERNATIVE, alternatives, normalise

ALL, LAST = "all", "last"

_Thing = TypeVar("_Thing")
_OF_A_NEW_BOOKING = ("offerbook", "request", "clarify")


def at_place(things: Sequence[_Thing], place: str) -> list[_Thing]:
    """Return the thing at a place in a list, such as "2" or "last", if there is one."""
    if place == LAST:
        return list(things[-1:])
    is_place = place.isdecimal() and len(place) < 3 and int(place) > 0
    return list(things[int(place) - 1 : int(place)]) if is_place else []


def bookings_meant(context: Context, pack: Pack, memory: Memory, order: Act) -> list[Booking]:
    """Return the bookings that an order such as `cancel` can be about.

    Several come back if the user means several, or has left open which.
    """
    held = memory.held("" if order.service == GENERAL else order.service)
    # A reference is plain to see, and settles it whatever else a tracker has heard.
    said = {*words(context.turn.utterance), *words(order.value)}
    quoted = [each for each in memory.held() if each.ref.lower() in said]
    if len(quoted) > order.value.count(ALTERNATIVE):
        return quoted
    if order.value in ("", ALL):
        return held
    # A place counts in the list that the user has just been shown, if there was one.
    listed = [memory.bookings[ref] for ref in memory.named] if len(memory.named) > 1 else held
    found = [
        booking
        for which in order.value.split(ALTERNATIVE)
        for booking in at_place(listed, which) or _described(context, pack, held, which)
    ]
    return [booking for booking in memory.held() if booking in found]


def is_settled(order: Act, found: Sequence[Booking], utterance: str) -> bool:
    """Whether the user means all of the bookings that were found, and not just one of them."""
    is_quoted = all(booking.ref.lower() in words(utterance) for booking in found)
    return is_quoted or order.value == ALL or len(found) <= len(order.value.split(ALTERNATIVE))


def has_value(context: Context, pack: Pack, booking: Booking, slot: str, text: str) -> bool:
    """Whether a booking, or its row, holds what the user's words stand for."""
    row = {} if booking.row is None else pack.tables[booking.service][booking.row]
    own = booking.details.get(slot) or row.get(slot)
    if not own or slot not in pack.schema[booking.service].slot:
        return False
    if pack.kind(booking.service, slot) == "date":
        return own in map(str, days_of(text, context.today))
    if pack.kind(booking.service, slot) == "time":
        return own in map(clock_at, readings(text))
    read = read_value(pack, booking.service, slot, text, context.today) or text
    return normalise(own) in alternatives(read)


def _described(context: Context, pack: Pack, held: list[Booking], which: str) -> list[Booking]:
    """A reference or a name counts for more than a kind, and that for more than a detail."""
    said = set(words(which)) - {"the"}

    def is_named(booking: Booking) -> bool:
        name = booking.details.get(pack.key(booking.service), "")
        is_part = bool(said) and said <= set(words(f"{booking.ref} {name}"))
        return is_part or has_value(context, pack, booking, pack.key(booking.service), which)

    def is_of_kind(booking: Booking) -> bool:
        nouns = Phrases(pack, booking.service).nouns
        return normalise(which) in map(normalise, nouns)

    def has_detail(booking: Booking) -> bool:
        slots = (*booking.details, *pack.columns.get(booking.service, ()))
        return any(has_value(context, pack, booking, slot, which) for slot in slots)

    found = (list(filter(test, held)) for test in (is_named, is_of_kind, has_detail))
    return next(filter(None, found), [])


def is_under_way(pack: Pack, memory: Memory, service: str) -> bool:
    """Whether a new booking is being put together, so that details are meant for it."""
    thread = memory.threads[service]
    if (question := thread.question) is None or thread.draft:
        return thread.is_booking
    is_detail = question.row is not None or service not in pack.tables
    return thread.is_booking or (is_detail and question.intent in _OF_A_NEW_BOOKING)


def draft_of(memory: Memory, service: str) -> Booking | None:
    """Return the booking that is being changed, unless the conversation has moved on."""
    thread = memory.threads[service]
    is_in_hand = thread.deferred or (memory.question and memory.question.service == service)
    is_held = thread.draft and thread.draft.ref in memory.bookings
    return thread.draft if is_in_hand and is_held else None


def to_change(context: Context, pack: Pack, memory: Memory, order: Act) -> list[Booking] | None:
    """Return the bookings that an order to change can be about, or None if it is of a new one."""
    service = memory.topic if order.service == GENERAL else order.service
    draft, found = draft_of(memory, service), bookings_meant(context, pack, memory, order)
    if draft and draft.ref in (booking.ref for booking in found):
        return [draft]
    is_in_hand = memory.topic == service and not order.value
    if (is_in_hand or not found) and is_under_way(pack, memory, service):
        return None
    just_named = [booking for booking in found if [booking.ref] == memory.named]
    return just_named if just_named and not order.value else found
