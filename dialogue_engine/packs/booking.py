"""The booking interface. A policy books at a desk; only a chat's desk uses up real capacity."""

import hashlib
from datetime import date, timedelta
from typing import Protocol

from msgspec import Struct, field

from dialogue_engine.language.dates import day_of
from dialogue_engine.packs import stock
from dialogue_engine.packs.pack import Pack
from dialogue_engine.values import normalise

# No 0, O, 1 or I: references are read aloud.
_REFERENCE_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
_LONGEST_STAY = 366


class Booking(Struct, frozen=True):
    ref: str
    service: str
    row: int | None
    details: dict[str, str]
    # The day on which its details were given, which "tomorrow" counts from.
    made: date = field(default_factory=date.today)


class Demand(Struct, frozen=True):
    """How much of a row's capacity a booking takes, and in which sittings."""

    units: int
    sittings: frozenset[str]


class Desk(Protocol):
    def has_room(self, dialogue: str, booking: Booking) -> bool: ...

    def book(self, dialogue: str, booking: Booking) -> bool:
        """Make the booking, or change the one with its reference. False if there is no room."""

    def cancel(self, dialogue: str, ref: str) -> None: ...

    def taken(self, dialogue: str, service: str) -> dict[int, int]:
        """Return how much of each row the bookings of other dialogues hold."""


class RehearsalDesk:
    """Books against an empty diary and keeps nothing: for runs, simulations and replays."""

    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def has_room(self, dialogue: str, booking: Booking) -> bool:
        return has_room(self._pack, booking, [])

    def book(self, dialogue: str, booking: Booking) -> bool:
        return self.has_room(dialogue, booking)

    def cancel(self, dialogue: str, ref: str) -> None:
        """Nothing was kept, so there is nothing to free."""

    def taken(self, dialogue: str, service: str) -> dict[int, int]:
        return {}


def reference(dialogue: str, turn: int, service: str) -> str:
    """Return the same reference however often a turn is worked on."""
    digest = hashlib.sha256(f"{dialogue}/{turn}/{service}".encode()).digest()
    return "".join(_REFERENCE_LETTERS[byte % len(_REFERENCE_LETTERS)] for byte in digest[:8])


def capacity(pack: Pack, booking: Booking) -> int | None:
    return None if booking.row is None else stock.limit(pack, booking.service, booking.row)


def units_of(pack: Pack, booking: Booking) -> int:
    return _count(booking, pack.service(booking.service).party)


def has_room(pack: Pack, booking: Booking, others: list[Booking]) -> bool:
    """Whether a booking fits beside the others on its row."""
    limit = capacity(pack, booking)
    if limit is None:
        return True
    wanted, *taken = (_demand(pack, each) for each in (booking, *others))
    return all(
        wanted.units + sum(other.units for other in taken if sitting in other.sittings) <= limit
        for sitting in wanted.sittings
    )


def _count(booking: Booking, slot: str) -> int:
    number = normalise(booking.details.get(slot, ""))
    return int(number) if number.isdecimal() else 1


def _demand(pack: Pack, booking: Booking) -> Demand:
    about, details = pack.service(booking.service), booking.details
    sitting = [normalise(details.get(slot, "")) for slot in about.sitting]
    days = (
        _days(pack, booking, about.sitting[0], _count(booking, about.length)) if sitting else [""]
    )
    return Demand(units_of(pack, booking), frozenset("/".join([day, *sitting[1:]]) for day in days))


def _days(pack: Pack, booking: Booking, slot: str, length: int) -> list[str]:
    """A stay fills the days after its first: by the calendar, or as the schema lists them."""
    first = booking.details.get(slot, "")
    listed = [normalise(day) for day in pack.schema[booking.service].slot[slot].possible_values]
    if pack.slot(booking.service, slot).kind == "date" and (day := day_of(first, booking.made)):
        return [str(day + timedelta(n)) for n in range(min(length, _LONGEST_STAY))]
    if normalise(first) in listed:
        start = listed.index(normalise(first))
        return [listed[(start + n) % len(listed)] for n in range(min(length, len(listed)))]
    return [normalise(first)]
