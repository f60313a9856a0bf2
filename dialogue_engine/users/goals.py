"""Drawing what a simulated user wants from a pack's own tables."""

from dataclasses import dataclass, field
from datetime import date
from itertools import compress
from random import Random

from dialogue_engine import constraints as typed
from dialogue_engine.constraints import Clause
from dialogue_engine.context import FIXED_TODAY
from dialogue_engine.language.times import clock_at, minutes
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.columns import column
from dialogue_engine.packs.pack import LIST_SEPARATOR, Pack, Row
from dialogue_engine.packs.reading import is_open, opening
from dialogue_engine.packs.search import applies, matches
from dialogue_engine.packs.stock import on_offer
from dialogue_engine.policy.details import given
from dialogue_engine.values import ALTERNATIVE, SWITCHES, normalise

_MADE_UP = (
    "silver badger|grand imperial|blue moon|the kings head|marrakesh|golden anchor|rosewood"
    "|atlantis|the savoy|paris|oxford|burger barn|the hilton|martian|london|york|the crown"
).split("|")
_DATES = ("tomorrow", "Friday", "next Monday", "Saturday", "3 March", "June 14th", "the 21st")
_HOURS = (*range(11, 22), 18, 19, 19, 20, 20)
_HOME = "home"
_KINDS = ("text", "category")
_ON, _OFF = ("yes", "true"), ("no", "false")
_ELSEWHERE = ("the station", "the airport", "the hospital", "the market", "12 mill road")


@dataclass
class Errand:
    """What a user wants from one service."""

    service: str
    wishes: dict[str, str] = field(default_factory=dict)
    # Wishes that the user starts with and then gives up: impossible ones, or a change of mind.
    first_wishes: dict[str, str] = field(default_factory=dict)
    requests: list[str] = field(default_factory=list)
    booking: dict[str, str] | None = None
    # What a search requires though the table has no column for it, such as a date.
    particulars: dict[str, str] = field(default_factory=dict)
    # Bookings that already stand beside this one, where the user carries on a conversation.
    earlier_bookings: int = 0


def draw_errands(pack: Pack, random: Random, is_plain: bool = True) -> list[Errand]:
    """Unless they are plain, some errands have a bound, an exclusion or an order."""
    services = [s for s in pack.schema if s in pack.tables or pack.schema[s].booking]
    chosen = random.sample(services, min(len(services), random.choice((1, 2, 2, 3))))
    # A service without a table, such as a taxi, ties the others together, so it comes last.
    chosen.sort(key=lambda service: service not in pack.tables)
    errands: list[Errand] = []
    for service in chosen:
        errands.append(draw_errand(pack, service, errands, random, is_plain))
    return errands


def draw_value(pack: Pack, service: str, slot: str, random: Random) -> str:
    about = pack.slot(service, slot)
    kind = about.kind
    if kind == "date" and not pack.choices(service, slot):
        return random.choice(_DATES)
    if kind == "time":
        hours = [h for h in _HOURS if not about.hours or is_open(about.hours, h * 60 + 45)]
        hours = [hour for hour in hours if not about.hours or is_open(about.hours, hour * 60)]
        if not hours:
            return clock_at(opening(about.hours[0])[0])
        return f"{random.choice(hours)}:{random.choice(('00', '00', '15', '30', '45'))}"
    if kind == "place" and random.random() < 0.3:
        return random.choice(_ELSEWHERE)
    if kind == "number":
        count = random.choice((1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12))
        return str(max(min(count, about.most or count), about.least or 1))
    return random.choice(list(pack.choices(service, slot).values()) or _MADE_UP)


def wrong_details(
    pack: Pack, booking: Booking, wanted: dict[str, str], today: date
) -> dict[str, str]:
    """Return the wanted details that a booking lacks. It may hold a date for the user's words."""
    resolved = given(pack, booking.service, wanted, today)
    return {
        slot: value
        for slot, value in wanted.items()
        if normalise(booking.details.get(slot, ""))
        not in (normalise(value), normalise(resolved.get(slot, value)))
    }


def ordered_columns(pack: Pack, service: str) -> list[str]:
    """Return the columns of amounts and sizes, of which a user can want more or less."""
    slots = (slot for slot in pack.settable(service) if slot in pack.columns[service])
    return [
        slot
        for slot in slots
        if pack.kind(service, slot) in ("text", "category", "number", "money")
        and not pack.slot(service, slot).bound
        and column(pack, service, slot).is_scale
    ]


def _typed(
    pack: Pack, service: str, row: Row, wishes: dict[str, str], random: Random
) -> dict[str, str]:
    """Return wishes of which one may be a typed constraint. Some row still meets them all."""
    scales = [slot for slot in ordered_columns(pack, service) if slot in row]
    required = pack.schema[service].required_to_search
    kinds = [s for s in wishes if s not in required and pack.kind(service, s) in _KINDS]
    kinds = [s for s in kinds if normalise(wishes[s]) not in SWITCHES and s not in scales]
    kinds = [slot for slot in kinds if not pack.slot(service, slot).bound]
    form = random.choice(("plain", "plain", "bound", "range", "order", "one of", "none of"))
    if form == "order" and (slots := [*scales, *pack.starts(service)]):
        untimed = {s: v for s, v in wishes.items() if pack.kind(service, s) != "time"}
        return untimed | {random.choice(slots): typed.spell([Clause(random.choice(typed.ORDERS))])}
    if form in ("bound", "range") and scales:
        slot = random.choice(scales)
        cells = column(pack, service, slot)
        below, above = (
            [v for v in cells.values if sign * (cells.rank(v) - cells.rank(row[slot])) >= 0]
            for sign in (-1, 1)
        )
        if below and above:
            ends = [Clause(">=", random.choice(below)), Clause("<=", random.choice(above))]
            return wishes | {slot: typed.spell(ends if form == "range" else [random.choice(ends)])}
    if form in ("one of", "none of") and kinds:
        slot = random.choice(kinds)
        if (other := draw_value(pack, service, slot, random)) != row[slot]:
            either = ALTERNATIVE.join([row[slot], other])
            return wishes | {slot: either if form == "one of" else f"{typed.EXCLUDES} {other}"}
    return wishes


def draw_errand(
    pack: Pack, service: str, earlier: list[Errand], random: Random, is_plain: bool
) -> Errand:
    errand, about = Errand(service), pack.schema[service]
    # People often want the same day, area or party size twice.
    known = {
        slot.removeprefix("book"): value
        for other in earlier
        for slot, value in (other.wishes | (other.booking or {})).items()
        if slot != pack.key(other.service) and random.random() < 0.5
    }
    if service in pack.tables:
        shared = {slot: known[slot] for slot in pack.columns[service] if slot in known}
        table = list(compress(pack.tables[service], on_offer(pack, service, FIXED_TODAY)))
        rows = [row for row in table if shared.items() <= row.items()]
        row = random.choice(rows or table or pack.tables[service])
        errand.wishes = _wishes(pack, service, row, random)
        errand.first_wishes = _first_wishes(pack, service, errand.wishes, random)
        if not (is_plain or errand.first_wishes or pack.key(service) in errand.wishes):
            errand.wishes = _typed(pack, service, row, errand.wishes, random)
        facts = [s for s in row if s in about.slot and s not in (*errand.wishes, pack.key(service))]
        errand.particulars = {
            slot: draw_value(pack, service, slot, random)
            for slot in about.required_to_search
            if slot not in pack.columns[service]
        }
        errand.requests = random.sample(facts, min(len(facts), random.choice((0, 1, 1, 2, 3))))
    else:
        assigned = [slot for slot in about.slot if pack.slot(service, slot).assign]
        errand.requests = [slot for slot in assigned if random.random() < 0.2]
    if about.booking and (service not in pack.tables or random.random() < 0.7):
        one_of = pack.service(service).one_of
        slots = [*about.booking.required_slots, *random.sample(one_of, bool(one_of))]
        errand.booking = {}
        for slot in slots:
            if slot not in pack.columns.get(service, ()):
                value = errand.particulars.get(slot) or draw_value(pack, service, slot, random)
                if pack.slot(service, slot).kind != "place":
                    again = known.get(slot.removeprefix("book"), value)
                    fits = slot not in errand.particulars and pack.snap(service, slot, again)
                    value = again if fits else value
                elif value in errand.booking.values():
                    value = _HOME
                errand.booking[slot] = value
    return errand


def _wishes(pack: Pack, service: str, row: Row, random: Random) -> dict[str, str]:
    about, key = pack.schema[service], pack.key(service)
    if key in about.state_slots and key in row and random.random() < 0.28:
        return {key: row[key]}
    required = about.required_to_search
    wishes = {slot: row[slot] for slot in required if slot in row}
    free = [s for s in about.state_slots if s in row and s not in (key, *required)]
    bounds = [slot for slot in free if pack.slot(service, slot).bound]
    if usable := [slot for slot in bounds if applies(pack, service, slot, row[slot])]:
        slot = random.choice(usable)
        if pack.service(service).one_of or random.random() < 0.4:
            wishes[slot] = _loosened(pack, service, slot, row[slot], random)
    # Nobody goes looking for the lack of something.
    free = [slot for slot in free if slot not in bounds and row[slot].lower() not in _OFF]
    if pack.has_kinds(service):  # Nor for a whole list, or for an exact mileage.
        free = [s for s in free if LIST_SEPARATOR not in row[s] and not pack.slot(service, s).unit]
    count = min(len(free), random.choice((1, 2, 2, 3, 4)))
    return wishes | {slot: row[slot] for slot in random.sample(free, count)}


def _loosened(pack: Pack, service: str, slot: str, value: str, random: Random) -> str:
    time = minutes(value) if pack.slot(service, slot).kind == "time" else None
    if time is None:
        return value
    step = random.choice((15, 30, 60))
    time = (
        time // step * step
        if pack.slot(service, slot).bound == "lower"
        else -(-time // step) * step
    )
    return clock_at(time) if time < 24 * 60 else value


def _first_wishes(
    pack: Pack, service: str, wishes: dict[str, str], random: Random
) -> dict[str, str]:
    if not wishes or random.random() > 0.3:
        return {}
    slot = random.choice([s for s in wishes if wishes[s].lower() not in _ON] or [*wishes])
    is_free = not pack.schema[service].slot[slot].is_categorical
    about = pack.slot(service, slot)
    if is_free and about.kind in ("text", "stop") and not about.is_noun and random.random() < 0.4:
        return {slot: random.choice(_MADE_UP)}
    others = [
        v for v in (draw_value(pack, service, slot, random) for _ in range(6)) if v != wishes[slot]
    ]
    others = [value for value in others if value.lower() not in _OFF]
    # Half of these are meant to fail, and half to be a change of mind.
    failing = [value for value in others if not matches(pack, service, wishes | {slot: value})]
    pool = failing if failing and random.random() < 0.5 else others
    return {slot: pool[0]} if pool else {}
