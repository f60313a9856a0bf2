"""The days that a user's words stand for, counted from today."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from dialogue_engine.language.numbers import duration, in_figures
from dialogue_engine.language.times import DAY
from dialogue_engine.language.words import words

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = tuple(
    "january february march april may june july august september october november december".split()
)

_RELATIVE = {"day after tomorrow": 2, "today": 0, "tonight": 0, "tonite": 0, "now": 0}
_RELATIVE |= dict.fromkeys(("tomorrow", "tomorow", "tommorow", "tommorrow", "tmrw", "tmr"), 1)
_RELATIVE |= dict.fromkeys(("this morning", "this afternoon", "this evening"), 0)
_SPANS = {"weekend": range(5, 7), "weekends": range(5, 7), "week": range(7)}
_SPANS |= dict.fromkeys(("weekday", "weekdays"), range(5))
_ISO = re.compile(r"\d{4}-")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def weekday_of(text: str) -> int | None:
    """Return the weekday that "Tue", "tues" or "Tuesdays" is, from 0 for Monday."""
    word = text.strip(" .").lower().removesuffix("s")
    fits = (n for n, day in enumerate(WEEKDAYS) if len(word) > 2 and day.startswith(word))
    return next(fits, None)


def days_of(text: str, today: date) -> list[date]:
    """Return the next day that fits, or the several of "this weekend", or none."""
    if _ISO_DAY.fullmatch(text):
        with suppress(ValueError):
            return [date.fromisoformat(text)]
    said = words(in_figures(text))
    ahead = duration(text.replace("a week", "1 week"))
    weekday = next((n for n in map(weekday_of, said) if n is not None), None)
    try:
        if month := _whole_month(said, today):
            return month
        if ahead and ahead % DAY == 0:  # "In 3 days", or "a week on Friday".
            start = today if weekday is None else _next(weekday, today)
            return [start + timedelta(ahead // DAY)]
        if any(word[0].isdigit() for word in said):
            return [_by_calendar(in_figures(text), today)]
    except (ValueError, OverflowError):
        return []
    for phrase, days in _RELATIVE.items():
        if f" {phrase} " in f" {' '.join(said)} ":
            return [today + timedelta(days)]
    monday = today - timedelta(today.weekday()) + timedelta(weeks="next" in said)
    if weekday is not None:
        # "Next Friday" is the coming one, unless the week is named.
        start = monday if "week" in said else today + timedelta("next" in said)
        return [_next(weekday, max(start, today))]
    span = next((_SPANS[word] for word in said if word in _SPANS), ())
    return [day for n in span if (day := monday + timedelta(n)) >= today] or [
        monday + timedelta(n + 7) for n in span
    ]


def day_of(text: str, today: date) -> date | None:
    """Return the one day that a text names, or None."""
    days = days_of(text, today)
    return days[0] if len(days) == 1 else None


def _whole_month(said: list[str], today: date) -> list[date]:
    """Return what is left of "March" or "next month", if the words name no day in it."""
    months = (n for n, month in enumerate(MONTHS, 1) for w in said if w in (month, month[:3]))
    years = [int(word) for word in said if word.isdecimal() and len(word) == 4]
    if sum(word[0].isdigit() or weekday_of(word) is not None for word in said) > len(years):
        return []
    start = today.replace(day=1)
    if month := next(months, 0):
        start = date(years[0] if years else today.year + (month < today.month), month, 1)
    elif "month" in said:
        start += relativedelta(months="next" in said)
    else:
        return []
    days = (start + timedelta(n) for n in range(31))
    return [day for day in days if day.month == start.month and day >= today]


def _next(weekday: int, start: date) -> date:
    return start + timedelta((weekday - start.weekday()) % 7)


def _by_calendar(text: str, today: date) -> date:
    """What the text leaves out, the month or the year, is the next that makes it no past day."""
    for ahead in (relativedelta(), relativedelta(months=1), relativedelta(years=1)):
        start = today + ahead + relativedelta(months="next month" in text)
        day = parser.parse(
            text, default=datetime.combine(start, time()), fuzzy=True, dayfirst=not _ISO.match(text)
        ).date()
        if day >= today:
            break
    return day
