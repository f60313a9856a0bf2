"""Reading a user's words for a slot into the value that the slot holds."""

from datetime import date, timedelta
from functools import lru_cache

from dialogue_engine.constraints import EQUALS, Clause
from dialogue_engine.language import numbers, times, units
from dialogue_engine.language.dates import WEEKDAYS, day_of, days_of
from dialogue_engine.language.times import DAY, clock_at
from dialogue_engine.packs.columns import column
from dialogue_engine.packs.pack import Pack
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise

# Where a slot says nothing of its hours, "at five" is not before dawn.
_USUAL_FROM = "06:00"


def read_value(pack: Pack, service: str, slot: str, text: str, today: date) -> str | None:
    """Return a value as the state holds it, or None if the slot cannot take it."""
    kind = pack.kind(service, slot)
    if normalise(text) == DONTCARE:
        return DONTCARE
    if kind == "time":
        return next(iter(time_readings(pack, service, slot, text)), None)
    if numbers.is_sum(text):
        text = str(numbers.count(text))
    if kind in ("number", "money"):
        is_count = kind == "number" and slot not in pack.columns.get(service, ())
        unit = pack.slot(service, slot).unit
        number = numbers.count(text) if is_count else units.amount_in(text, unit)
        return None if number is None else numbers.spelt(number)
    if kind == "weekday":
        names = [WEEKDAYS[day.weekday()] for day in days_of(text, today)] or [text]
        snapped = [pack.choices(service, slot).get(name, name) for name in names]
        return pack.snap(service, slot, text) if names == [text] else ALTERNATIVE.join(snapped)
    if kind == "date" and not pack.schema[service].slot[slot].is_categorical:
        return text
    if kind == "text" and not pack.choices(service, slot):
        return text
    if kind in ("name", "category", "list", "description") and pack.has_kinds(service):
        return _of_column(pack, service, slot, text)
    return pack.snap(service, slot, text)


@lru_cache(maxsize=1024)
def _of_column(pack: Pack, service: str, slot: str, text: str) -> str | None:
    """A word that several cells share stays open, and one that none has is a search for nothing."""
    if slot not in pack.columns.get(service, ()):
        return pack.snap(service, slot, text)
    if pack.kind(service, slot) == "list" and (
        own := pack.choices(service, slot).get(normalise(text))
    ):
        return own
    cells = column(pack, service, slot)
    holding = cells.codes[cells.having(text)]
    if not len(holding):
        return pack.snap(service, slot, text) or text
    is_one = holding.min() == holding.max() and pack.kind(service, slot) in ("name", "category")
    return cells.values[holding[0]] if is_one else text


def read_clause(pack: Pack, service: str, slot: str, clause: Clause, today: date) -> list[Clause]:
    """Return a clause with its values read. Where one cannot be, it keeps the user's words."""
    operator, text = clause
    is_time = pack.kind(service, slot) == "time"
    if is_time and not times.readings(text) and (hours := times.part_of_day(text)):
        start, end = Clause(">=", hours[0]), Clause("<=", hours[1])
        around = {EQUALS: [start, end], ">=": [start], "<=": [end]}
        around |= {">": [Clause(">", hours[1])], "<": [Clause("<", hours[0])]}
        return around.get(operator, [clause])
    parts = filter(None, text.split(ALTERNATIVE))
    values = [read_value(pack, service, slot, part, today) or part for part in parts]
    return [Clause(operator, ALTERNATIVE.join(dict.fromkeys(values)))]


def time_readings(pack: Pack, service: str, slot: str, text: str) -> list[str]:
    """Return what a time can mean: two readings only where the slot's hours allow both."""
    about, both = pack.slot(service, slot), times.readings(text)
    earliest = times.minutes(about.usual_from or _USUAL_FROM) or 0
    usual = [time for time in both if time >= earliest] or both
    open_then = [time for time in both if about.hours and is_open(about.hours, time)]
    if both[1:] and pack.has_kinds(service) and slot in pack.columns[service]:
        # A timetable shows which seven o'clock can be meant.
        held = column(pack, service, slot).ranks
        within = [time for time in both if (held <= time).any() and (held >= time).any()]
        open_then = [time for time in both if (held == time).any()] or within
    return [clock_at(time) for time in open_then or usual]


def opening(hours: str) -> tuple[int, int]:
    """Return "12:00-22:30" in minutes after midnight."""
    start, end = (
        times.minutes(part) for part in hours.replace("\u2013", "-").replace(" to ", "-").split("-")
    )
    if start is None or end is None:
        raise ValueError(hours)
    return start, end


def is_open(hours: tuple[str, ...], time: int) -> bool:
    spans = map(opening, hours)
    return any((time - start) % DAY <= ((end - start) % DAY or DAY) for start, end in spans)


def shifted(
    pack: Pack, service: str, slot: str, value: str, change: str, today: date
) -> str | None:
    """Return a value after a change such as "+ 2" or "- 15 minutes", or None if there is none."""
    kind, sign = pack.kind(service, slot), -1 if change.startswith("-") else 1
    size, span = numbers.amount(change[1:]), numbers.duration(change[1:])
    if (time := times.minutes(value)) is not None and kind not in ("number", "money"):
        step = span or round(size or 0)
        return clock_at((time + sign * step) % DAY) if step else None
    if kind in ("weekday", "date"):
        day, days = day_of(value, today), span // DAY if span else size
        if not day or not days or days > 3650:
            return None
        later = (day + timedelta(sign * days)).isoformat()
        return read_value(pack, service, slot, later, today)
    number = numbers.amount(value)
    if span and "week" in change and "week" not in slot:
        size = span // DAY
    return None if number is None or size is None else numbers.spelt(number + sign * size)


def days_between(start: str, end: str, today: date) -> int | None:
    """Return the nights from one day to the next one that `end` can mean."""
    first = day_of(start, today)
    last = first and day_of(end, first + timedelta(1))
    return (last - first).days if first and last else None
