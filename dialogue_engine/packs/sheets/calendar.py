"""Dates, weekdays and times as sheets write them."""

import re
from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta

from dateutil import parser

from dialogue_engine.language.dates import MONTHS, WEEKDAYS, weekday_of
from dialogue_engine.language.times import DAY, NOON, clock_at, minutes

_MONTH = "(?:{})[a-z]*".format("|".join(month[:3] for month in MONTHS))
_IN_FIGURES = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)(?:\2(\d{4}|\d\d))?(?![\d/:])")
_DATE = re.compile(
    r"\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d\d(?:\d\d)?(?!\d)|\d\d?/\d\d?(?![\d/])"
    rf"|\d\d?(?:st|nd|rd|th)?(?: ?[-\u2013] ?\d\d?(?:st|nd|rd|th)?)?(?: of)?[ -]?{_MONTH}\b\.?"
    r"(?:,? \d{4}\b|[ -]'?\d\d$)?"
    rf"|\b{_MONTH}\.? \d\d?(?:st|nd|rd|th)?\b(?:,? \d{{4}}\b)?",
    re.IGNORECASE,
)
# A date that has lost its format is a count of days.
_SERIAL, _EXCELS_EPOCH = re.compile(r"[45][0-9]{4}"), date(1899, 12, 30)
_LAST_DAY = re.compile(r"(?<=\d)(?:st|nd|rd|th)? ?[-\u2013] ?\d\d?(?:st|nd|rd|th)?(?= [a-z])", re.I)
_ONE_TIME = r"(?:\d\d?(?:[:.h]?[0-5]\d)?(?::\d\d)? ?(?:[ap]\.?m\.?)?|noon|midday|midnight)"
_TIMES = re.compile(rf"({_ONE_TIME})(?: ?(?:-|\u2013|to|till|until) ?({_ONE_TIME}))?", re.I)
_PLAINLY_A_TIME = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b|noon|midday", re.IGNORECASE)
_SPANS = {"daily": range(7), "everyday": range(7), "weekdays": range(5)}
_SPANS |= dict.fromkeys(("weekend", "weekends"), range(5, 7))
_JUST_GONE, _YEAR = timedelta(60), timedelta(365)
# With no "am" and no leading zero, an earlier time is in the afternoon.
_DAWN = 6 * 60
_MOST = 0.7

# A cell's first date, and what the cell has after it.
Dated = tuple[date | None, str]


def mostly(flags: Iterable[object]) -> bool:
    """Whether a test holds for a column, which may have a few cells such as "TBC"."""
    found = list(map(bool, flags))
    return bool(found) and sum(found) >= _MOST * len(found)


def are_dates(values: Collection[str], is_expected: bool) -> bool:
    """Unless dates are expected, 1/2 may be a half."""
    if is_expected and mostly(map(_SERIAL.fullmatch, filter(None, values))):
        return True
    found = (_DATE.search(value) if len(value) < 45 else None for value in values if value)
    return mostly(
        match and match.start() < 12 and (is_expected or not re.fullmatch(r"\d+/\d+", match[0]))
        for match in found
    )


def are_times(values: Collection[str], is_expected: bool) -> bool:
    """Unless times are expected, 7.30 may be a price."""
    known = [value for value in values if value]
    is_plain = any(map(_PLAINLY_A_TIME.search, known))
    is_likely = is_expected and mostly(re.search(r"\d\.[0-5]\d|^\d{4}$", v) for v in known)
    return (is_plain or is_likely) and mostly(_TIMES.fullmatch(v) and times_in(v) for v in known)


def day_order(values: Iterable[str]) -> tuple[bool | None, str]:
    """Return whether the day comes first, if the cells show it, and a cell that could be either."""
    orders, doubtful = set(), ""
    for value in values:
        if match := _IN_FIGURES.search(value):
            first, second = int(match[1]), int(match[3])
            if max(first, second) > 12:
                orders.add(first > 12)
            elif first != second:
                doubtful = doubtful or value
    return orders.pop() if len(orders) == 1 else None, doubtful


def dates_in(values: list[str], is_day_first: bool, today: date) -> dict[str, Dated]:
    """Read a column's dates. Those without a year are the next such days, or have just gone by."""
    found = {value: _date_in(value, is_day_first, today - _JUST_GONE) for value in values}
    if len(values) > _YEAR.days:
        return found
    # A column that is in order shows its years: it is the run that has not yet ended.
    for start in (today - _YEAR, today):
        run, last = dict[str, Dated](), start
        for value in values:
            run[value] = _date_in(value, is_day_first, last)
            last = run[value][0] or last
        days = [day for day, _ in run.values() if day]
        if len(days) > 2 and last >= today and max(days) - min(days) < _YEAR - _JUST_GONE / 3:
            return run
    return found


def _date_in(value: str, is_day_first: bool, earliest: date) -> Dated:
    if _SERIAL.fullmatch(value):
        return _EXCELS_EPOCH + timedelta(int(value)), ""
    if not (match := _DATE.search(value)):
        return None, ""
    text, rest = _LAST_DAY.sub("", match[0]), value[match.end() :].lstrip("T ,@").strip()
    named = weekday_of(value[: match.start()].strip(" ,"))
    is_day_first = is_day_first and not text[:4].isdecimal()
    days = []
    for year in (earliest.year, earliest.year + 1, earliest.year + 2):
        try:
            day = parser.parse(text, default=datetime(year, 1, 1), dayfirst=is_day_first).date()
        except (ValueError, OverflowError):
            continue
        if day.year != year:  # The cell has a year of its own.
            return day, rest
        days.append(day)
    days.sort(key=lambda day: (named not in (None, day.weekday()), day < earliest, day))
    return next(iter(days), None), rest


def weekdays_in(value: str) -> tuple[list[str], str]:
    """Return the days of "Tue", "Mon & Wed" or "Mon-Fri", and what the cell has after them."""
    head, rest = re.fullmatch(r"(\D*)(.*)", value.lower()).groups()  # type: ignore[union-attr]
    days, is_range = list[int](), False
    for word in re.findall(r"[^\W\d]+|[-\u2013]", head.replace("every day", "daily")):
        if (day := weekday_of(word)) is not None:
            start = days[-1] + 1 if is_range and days else day
            days += [(start + n) % 7 for n in range((day - start) % 7 + 1)]
        elif word in _SPANS:
            days += _SPANS[word]
        elif word not in ("-", "\u2013", "to", "and", "or", "every", "at", "only", "s"):
            return [], ""
        is_range = word in ("-", "\u2013", "to")
    return [WEEKDAYS[day].title() for day in dict.fromkeys(days)], rest


def times_in(value: str) -> list[str]:
    """Return the time of "7pm", or the start and the end of "6.30-7.30pm", as HH:MM."""
    if not (match := _TIMES.search(value)):
        return []
    texts = [text.lower().strip() for text in match.groups() if text]
    found = [_minutes(text) for text in texts]
    times = [time for time in found if time is not None]
    if len(times) < len(found):
        return []
    if times[1:]:
        start, end = times
        if not texts[0].endswith(("m", ".")) and start < NOON and start + NOON < end:
            start += NOON
        times = [start, end + NOON if end < start and end + NOON > start else end]
    return [clock_at(time % DAY) for time in times]


def _minutes(text: str) -> int | None:
    spelt = re.sub(r"^(\d\d?)h?(\d\d)\b", r"\1:\2", re.sub(r"(:\d\d):\d\d", r"\1", text))
    time = minutes(f"{spelt}:00" if spelt.isdecimal() else spelt)
    is_bare = text[-1].isdigit() and not text.startswith("0")
    return time + NOON if time is not None and is_bare and time < _DAWN else time
