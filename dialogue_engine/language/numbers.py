"""Numbers, sums and amounts, from figures or from words."""

import re

from text_to_num import alpha2digit

_AMOUNT = re.compile(r"((?:(?<![\w.])-)?(?:\d[\d,]*)?\.?\d+)(?: ?([a-z]+)\b)?")
_SCALES = {"k": 1e3, "grand": 1e3, "thousand": 1e3, "million": 1e6, "lakh": 1e5, "lakhs": 1e5}
_SCALES |= {"crore": 1e7, "dozen": 12}
_NAMED = {"free": 0, "dozen": 12, "couple": 2, "pair": 2, "fiver": 5, "tenner": 10, "grand": 1000}
_LETTER = re.compile(r"[^\W\d]")
_SIGN = re.compile(r" ([+-]) ")
_MINUTES = {"min": 1, "hour": 60, "hr": 60, "day": 1440, "night": 1440, "week": 10080}
_MINUTES |= {"fortnight": 20160}
_HOURS_IN_SHORT = re.compile(r"(\d) ?h(?:rs?)? ?(?:(\d\d?) ?(?:m|mins?)?)?\b")
_LONGEST_COUNT = 9


def in_figures(text: str) -> str:
    """Return lower-case text with its numbers in figures: "half past seven" has "7"."""
    return str(alpha2digit(text.lower(), "en", 0)) if _LETTER.search(text) else text


def amount(text: str) -> float | None:
    """Return the first number in text such as "£1,250", "15k" or "fifteen grand"."""
    text = in_figures(text)
    if match := _AMOUNT.search(text):
        return float(match[1].replace(",", "")) * _SCALES.get(match[2], 1)
    return _NAMED.get(text.strip().removeprefix("a ").removesuffix(" of"))


def unit_of(text: str) -> str | None:
    """Return what stands beside a text's one number, or None if it has not exactly one."""
    if len(_AMOUNT.findall(text.lower())) != 1:
        return "" if text.lower() in _NAMED else None
    return "".join(filter(str.isalpha, text.lower())).removesuffix("s")


def count(text: str) -> int | None:
    """Return the whole number that a text or a sum, such as "2 + 3", comes to."""
    first, *rest = _SIGN.split(text)
    total = 0
    for sign, term in zip(["+", *rest[::2]], [first, *rest[1::2]], strict=True):
        number = amount(term)
        if number is None or abs(number) >= 10**_LONGEST_COUNT or number != int(number):
            return None
        total += int(number) if sign == "+" else -int(number)
    return total


def is_sum(text: str) -> bool:
    terms = _SIGN.split(text)
    return len(terms) > 1 and all(term.isdecimal() for term in terms[::2])


def duration(text: str) -> int | None:
    """Return "90 minutes", "half an hour" or "1 hour 15 minutes" in minutes."""
    text = in_figures(text).replace("half an ", "0.5 ").replace("an hour", "1 hour")
    text = _HOURS_IN_SHORT.sub(lambda match: f"{match[1]} hours {match[2] or 0} minutes", text)
    parts = [
        float(figures.replace(",", "")) * size
        for figures, unit in _AMOUNT.findall(text)
        for name, size in _MINUTES.items()
        if unit.startswith(name)
    ]
    return round(sum(parts)) if parts and sum(parts) < 10**_LONGEST_COUNT else None


def spelt(number: float) -> str:
    """Return a number as the state spells it: 15000, or 12.5."""
    return f"{number:f}".rstrip("0").rstrip(".")
