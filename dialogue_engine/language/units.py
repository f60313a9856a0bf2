"""Units of measure: their spellings, converting between them, and saying an amount."""

from dialogue_engine.language.numbers import amount, duration, spelt, unit_of

# Each unit's name, its size, and its other spellings.
_MEASURES = (
    {
        "minutes": (1, "min mins minute mn"),
        "hours": (60, "h hr hrs hour"),
        "days": (1440, "day"),
        "nights": (1440, "night nts"),
        "weeks": (10080, "wk wks week"),
    },
    {"months": (1, "mth mths month mo"), "years": (12, "yr yrs year")},
    {
        "mm": (0.001, "millimetre millimetres"),
        "cm": (0.01, "cms centimetre centimetres"),
        "inches": (0.0254, 'in inch "'),
        "ft": (0.3048, "foot feet"),
        "m": (1, "metre metres meter meters"),
        "km": (1000, "kms kilometre kilometres"),
        "miles": (1609.344, "mi mile mls"),
    },
    {"g": (1, "gram grams"), "kg": (1000, "kgs kilo kilos"), "lb": (453.592, "lbs")},
    {"ml": (1, ""), "cl": (10, ""), "litres": (1000, "l ltr litre liter liters")},
    {"GB": (1, "gb"), "TB": (1000, "tb")},
)
_NAMES = {
    spelling: name
    for measure in _MEASURES
    for name, (_, others) in measure.items()
    for spelling in (name, *others.split())
}


def is_unit(word: str) -> bool:
    return word.lower() in _NAMES


def named(unit: str) -> str:
    """Return a unit's usual name: "minutes" for "mins"."""
    return _NAMES.get(unit.lower().rstrip("."), unit)


def converted(number: float, unit: str, to: str) -> float | None:
    """Return a number in another unit, or None if the two measure different things."""
    if unit.lower().removesuffix("s") == to.lower().removesuffix("s"):
        return number
    sizes = ((m[unit][0], m[to][0]) for m in _MEASURES if unit in m and to in m)
    return next((number * own / other for own, other in sizes), None)


def amount_in(text: str, unit: str) -> float | None:
    """Return a user's amount in a column's unit: "an hour" is 60 minutes."""
    if (span := duration(text)) and (number := converted(span, "minutes", named(unit))):
        return number
    if (number := amount(text)) is None:
        return None
    own = converted(number, named(unit_of(text) or unit), named(unit))
    return number if own is None else round(own, 4)


def measure(number: float, unit: str) -> str:
    """Return "78,000 miles", "1 night" or "15%". A bare 2015 may be a year, so it has no comma."""
    figures = spelt(number)
    if abs(number) >= (1000 if unit else 10_000):
        figures = f"{number:,f}".rstrip("0").rstrip(".")
    if number == 1 and len(unit) > 3:
        unit = {"inches": "inch", "people": "person"}.get(unit, unit.removesuffix("s"))
    return f"{figures} {unit}".strip() if unit[:1].isalpha() else figures + unit


def money(number: float, sign: str) -> str:
    """Return "£3,995" or "£7.50". Without a sign, the pence show that a small sum is money."""
    is_whole = number == int(number) and (sign or number >= 1000)
    figures = f"{abs(number):,.0f}" if is_whole else f"{abs(number):,.2f}"
    minus = "-" if number < 0 else ""
    return f"{sign} {minus}{figures}" if sign[-1:].isalpha() else f"{minus}{sign}{figures}"
