"""Numbers and sums of money as sheets write them, with one convention for a whole column."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from price_parser.parser import extract_currency_symbol, parse_number

from dialogue_engine.language import units
from dialogue_engine.language.numbers import duration, spelt

_AMOUNT = re.compile(
    r"(\D{0,14}?)(-?(?:\d+(?:[ '\u2019]\d{3}(?!\d))*(?:[.,]\d+)*|\.\d+))(k\b)? ?(\D{0,24})", re.I
)
_EXPONENT = re.compile(r"-?[0-9](\.[0-9]+)?[eE][+-](0?[0-9]|1[0-4])")
_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})(?![\d,.])|\d\.\d{3}[.,]\d|(?<!\d)0,\d")
_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})(?![\d,.])|\d,\d\d\d?[.,]\d|(?<!\d)0\.\d")
_EITHER = re.compile(r"\d[.,]\d{3}(?!\d)")
_CURRENCIES = {"gbp": "£", "pound": "£", "pounds": "£", "eur": "€", "euro": "€", "euros": "€"}
_CURRENCIES |= {"usd": "$", "dollar": "$", "dollars": "$", "inr": "₹", "rupees": "₹", "p": "£"}
_CURRENCY = re.compile(
    r"[£€₹¥₩₦₱]|(?:\b[A-Z]{1,2})?\$|\b(?:gbp|eur|euros?|usd|dollars?|inr|rupees)\b"
    r"|\b(?:aud|cad|nzd|chf|sek|nok|dkk|zar|aed|kr|rs|zł)\b",
    re.IGNORECASE,
)
_LONGEST = 15


class Amount(NamedTuple):
    before: str
    number: float
    after: str


def amount_in(value: str, decimal: str = ".") -> Amount | None:
    """Return a cell's one number, with the words around it."""
    if value.isascii() and value.isdecimal() and len(value) < _LONGEST:
        return Amount("", int(value), "")
    if _EXPONENT.fullmatch(value):
        return Amount("", float(value), "")
    if not (match := _AMOUNT.fullmatch(value)) or len(match[2]) > _LONGEST:
        return None
    before, figures, thousands, after = match.groups()
    figures = re.sub(r"[-'\u2019]", "", figures)
    own = "," if _COMMA.search(figures) else "." if _POINT.search(figures) else decimal
    if (number := parse_number(figures, own)) is None:
        return None
    scale = (1000 if thousands else 1) * (-1 if match[2][0] == "-" else 1)
    return Amount(before.strip(), float(number * scale), after.strip())


def decimal_sign(values: Iterable[str]) -> tuple[str, str]:
    """Return the decimal sign, if the cells show it, and a cell that could be read either way."""
    signs, doubtful = set(), ""
    for value in values:
        if _COMMA.search(value):
            signs.add(",")
        elif _POINT.search(value):
            signs.add(".")
        elif not doubtful and _EITHER.search(value):
            doubtful = value
    return signs.pop() if len(signs) == 1 else "", doubtful


def currency_in(text: str) -> str:
    match = _CURRENCY.search(text)
    return _CURRENCIES.get(match[0].lower(), match[0]) if match else ""


def without_currency(text: str) -> str:
    return _CURRENCY.sub("", text)


def currency_of(values: Iterable[str]) -> str:
    """Return the sign that most of a column of money has."""
    signs = Counter(_sign(amount) for amount in map(amount_in, values) if amount)
    del signs[""]
    return max(signs, key=signs.__getitem__, default="")


def money_text(value: str, decimal: str, currency: str) -> str:
    """Return a sum as the bot says it. A cell such as "POA" stays as it is."""
    if not (amount := amount_in(value, decimal)):
        return value
    before, number, after = amount
    if before != currency or after:
        currency = _sign(amount) or currency
        number /= 100 if after == "p" else 1
        before, after = (_without_sign(text, currency) for text in (before, after))
    else:
        before = ""
    after = after.replace("/", "per ", 1) if after.startswith("/") else after
    return " ".join(f"{before.lower()} {units.money(number, currency)} {after}".split())


def unit_of(values: Collection[str]) -> str | None:
    """Return the unit that a column's numbers share, or None if they cannot be compared."""
    found = Counter(units.named(a.after) for a in map(amount_in, values) if a and a.after)
    if all(map(duration, values)) and (len(found) != 1 or not all(map(amount_in, values))):
        return "minutes" if found.keys() <= {"minutes", "hours"} else "days"
    unit = max(found, key=found.__getitem__, default="")
    return unit if all(units.converted(1, own, unit) for own in found) else None


def number_text(value: str, decimal: str, unit: str) -> str:
    """Return a number in the column's unit. A cell with more to say stays as it is."""
    amount = amount_in(value, decimal)
    if amount is None or amount.before:
        in_unit = units.converted(duration(value) or 0, "minutes", unit)
        return spelt(in_unit) if in_unit and amount is None else value
    number = units.converted(amount.number, units.named(amount.after) or unit, unit)
    if number is None:
        return value
    return spelt(round(number, 4)) + ("%" if unit == "%" else "")


def _sign(amount: Amount) -> str:
    known = currency_in(f"{amount.before} {amount.after}") or _CURRENCIES.get(amount.after.lower())
    return known or extract_currency_symbol(amount.before, amount.before) or ""


def _without_sign(text: str, sign: str) -> str:
    text = without_currency(text).replace(sign, "").strip(" .,-")
    return "" if text.lower() in _CURRENCIES else text
