"""The booking interface. A policy books at a desk; only a chat's desk uses up real capacity."""

import hashlib
from typing import Protocol

from msgspec import Struct

from dialogue_engine.packs.pack import CAPACITY, Pack
from dialogue_engine.values import normalise

# No 0, O, 1 or I: references are read aloud.
_REFERENCE_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


class Booking(Struct, frozen=True):
    ref: str
    service: str
    row: int | None
    details: dict[str, str]


class Demand(Struct, frozen=True):
    """How much of a row's capacity a booking takes, and in which sittings."""

    units: int
    sittings: frozenset[str]


class Desk(Protocol):
    def book(self, dialogue: str, booking: Booking) -> bool:
        """Make the booking, or change the one with its reference. False if there is no room."""

    def cancel(self, dialogue: str, ref: str) -> None: ...


class RehearsalDesk:
    """Books against an empty diary and keeps nothing: for runs, simulations and replays."""

    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def book(self, dialogue: str, booking: Booking) -> bool:
        return has_room(self._pack, booking, [])

    def cancel(self, dialogue: str, ref: str) -> None:
        """Nothing was kept, so there is nothing to free."""


def reference(dialogue: str, turn: int, service: str) -> str:
    """Return the same reference however often a turn is worked on."""
    digest = hashlib.sha256(f"{dialogue}/{turn}/{service}".encode()).digest()
    return "".join(_REFERENCE_LETTERS[byte % len(_REFERENCE_LETTERS)] for byte in digest[:8])


def capacity(pack: Pack, booking: Booking) -> int | None:
    row = {} if booking.row is None else pack.tables[booking.service][booking.row]
    return int(row[CAPACITY]) if CAPACITY in row else None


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


def _demand(pack: Pack, booking: Booking) -> Demand:
    about, details = pack.service(booking.service), booking.details

    def count(slot: str) -> int:
        number = normalise(details.get(slot, ""))
        return int(number) if number.isdecimal() else 1

    sitting = [normalise(details.get(slot, "")) for slot in about.sitting]
    sittings = {"/".join(sitting)}
    if about.length and sitting:
        # A stay fills the days that follow its first, in the order that the schema lists them.
        listed = pack.schema[booking.service].slot[about.sitting[0]].possible_values
        days = [normalise(day) for day in listed]
        if sitting[0] in days:
            start, length = days.index(sitting[0]), min(count(about.length), len(days))
            sittings = {
                "/".join([days[(start + n) % len(days)], *sitting[1:]]) for n in range(length)
            }
    return Demand(count(about.party), frozenset(sittings))
