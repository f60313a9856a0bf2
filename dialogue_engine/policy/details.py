"""A booking's details: what they are, what they lack, and whether the pack allows them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from dialogue_engine import constraints as typed
from dialogue_engine.constraints import Clause
from dialogue_engine.language.dates import days_of
from dialogue_engine.language.times import clock_at, minutes
from dialogue_engine.packs import search, stock
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.packs.reading import is_open, opening, read_value
from dialogue_engine.packs.topics import topic_of
from dialogue_engine.values import ALTERNATIVE, DONTCARE, is_single, normalise

_MOST_COMPARED = 32


def slots_of(pack: Pack, service: str) -> list[str]:
    """Return the slots that a booking can have."""
    intent = pack.schema[service].booking
    if intent is None:
        return []
    slots = [pack.key(service), *intent.required_slots, *intent.optional_slots]
    return list(dict.fromkeys(filter(None, slots)))


def given(pack: Pack, service: str, slots: dict[str, str], today: date) -> dict[str, str]:
    """Return the details that a state gives. A date is resolved, so that it cannot drift."""
    found = {}
    for slot in slots_of(pack, service):
        text = slots.get(slot) or pack.slot(service, slot).usual
        if slot in pack.columns.get(service, ()) or normalise(text) in ("", DONTCARE):
            continue
        values = [text]
        if typed.is_plain(text):
            parts = text.split(ALTERNATIVE)
            values = [read_value(pack, service, slot, part, today) or "" for part in parts]
            if pack.kind(service, slot) == "date":
                values = [str(day) for part in parts for day in days_of(part, today)]
        if text := ALTERNATIVE.join(filter(None, values)):
            found[slot] = text
    return found


def of_row(pack: Pack, service: str, row: int | None) -> dict[str, str]:
    """Return the details that a row gives, and what tells it from others of its name."""
    if row is None:
        return {}
    facts = pack.tables[service][row]
    slots = [*slots_of(pack, service), *variant_slots(pack, service, namesakes(pack, service, row))]
    return {slot: facts[slot] for slot in slots if slot in facts}


def namesakes(pack: Pack, service: str, row: int) -> Sequence[int]:
    key = pack.key(service)
    name = pack.tables[service][row].get(key)
    listed = stock.listed(pack, service)
    return search.matches(pack, service, {key: f"= {name}"}, listed) if name else [row]


def variant_slots(pack: Pack, service: str, rows: Sequence[int]) -> list[str]:
    """Return the slots that a user would tell some rows apart by, such as a size."""
    slots = [
        slot
        for slot in pack.schema[service].state_slots
        if slot in pack.columns[service]
        and pack.kind(service, slot) not in ("name", "money", "list", "description")
        and not (pack.slot(service, slot).bound and pack.kind(service, slot) != "time")
    ]
    slots.sort(key=lambda slot: not topic_of(spaced(slot)).tells_apart)
    facts = [pack.tables[service][row] for row in rows[:_MOST_COMPARED]]
    found: list[str] = []

    def kinds_by(*own: str) -> int:
        return len({tuple(map(row.get, own)) for row in facts})

    for slot in slots:
        # A teacher who goes with the day tells nothing more. A size is always worth saying.
        before = [] if topic_of(spaced(slot)).tells_apart else found
        if kinds_by(*before, slot) > kinds_by(*before):
            found.append(slot)
    return found


def assigned(pack: Pack, service: str, ref: str) -> dict[str, str]:
    slots, draw = pack.service(service).slots, sum(ref.encode())
    return {s: about.assign[draw % len(about.assign)] for s, about in slots.items() if about.assign}


def ends(pack: Pack, service: str, slots: Iterable[str]) -> list[str]:
    return [slot for slot in slots if pack.slot(service, slot).kind in ("place", "stop")]


def missing(pack: Pack, booking: Booking) -> list[str]:
    """Return the slots that do not yet have one value each."""
    service, details = booking.service, booking.details
    intent, one_of = pack.schema[service].booking, pack.service(service).one_of
    columns = pack.columns.get(service, ())
    required = intent.required_slots if intent else ()
    lacking = [
        s for s in required if s not in details and (booking.row is None or s not in columns)
    ]
    lacking += [s for s, value in details.items() if s not in columns and not is_single(value)]
    places = ends(pack, service, details)
    if len(places) > len({normalise(details[slot]) for slot in places}):
        lacking += places  # A journey to where it starts is misheard, at one end or the other.
    if one_of and details.keys().isdisjoint(one_of):
        lacking.append(one_of[0])
    return lacking


def broken_limits(
    pack: Pack, service: str, details: dict[str, str], today: date
) -> Iterator[tuple[str, str]]:
    """Yield each slot whose value the pack does not allow, with a constraint that it does."""
    for slot, value in details.items():
        if slot in pack.columns.get(service, ()) or slot not in pack.schema[service].slot:
            continue
        about, kind = pack.slot(service, slot), pack.kind(service, slot)
        if kind == "number" and value.removeprefix("-").isdecimal():
            least = 1 if about.least is None else about.least
            if int(value) < least:
                yield slot, f">= {least}"
            elif about.most is not None and int(value) > about.most:
                yield slot, f"<= {about.most}"
        elif kind == "date" and is_single(value) and value < str(today):
            yield slot, f">= {today}"
        elif (
            about.hours and (time := minutes(value)) is not None and not is_open(about.hours, time)
        ):
            for start, end in map(opening, about.hours):
                yield (
                    slot,
                    typed.spell([Clause(">=", clock_at(start)), Clause("<=", clock_at(end))]),
                )


def is_complete(pack: Pack, booking: Booking) -> bool:
    has_row = (booking.row is not None) == (booking.service in pack.tables)
    is_named = of_row(pack, booking.service, booking.row).items() <= booking.details.items()
    limits = broken_limits(pack, booking.service, booking.details, date.min)
    can_book = pack.schema[booking.service].booking is not None
    return can_book and has_row and is_named and not missing(pack, booking) and not any(limits)
