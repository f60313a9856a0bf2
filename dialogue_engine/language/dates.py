"""The day that a user's words stand for, so that "tomorrow" and "3 March" can share a sitting."""

import re
from datetime import date, datetime, time, timedelta

from dateutil import parser

_RELATIVE = {"day after tomorrow": 2, "tomorrow": 1, "today": 0, "tonight": 0}


def day_of(text: str, today: date) -> date | None:
    """Return the next day that fits, or None if the text names none."""
    text = text.lower()
    if (ahead := next((n for words, n in _RELATIVE.items() if words in text), None)) is not None:
        return today + timedelta(ahead)
    is_iso = re.match(r"\d{4}-", text)
    try:
        start = datetime.combine(today, time())
        day = parser.parse(text, default=start, fuzzy=True, dayfirst=not is_iso).date()
        return day.replace(year=today.year + 1) if day < today else day
    except (ValueError, OverflowError):
        return None
