"""Telling a column's kind from its heading and its values together."""

import re
from collections import Counter
from functools import cached_property

from inflection import singularize

from dialogue_engine.language import units
from dialogue_engine.language.numbers import duration
from dialogue_engine.packs import stock
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.sheets import amounts, calendar
from dialogue_engine.packs.sheets.calendar import mostly
from dialogue_engine.packs.sheets.layout import UNNAMED
from dialogue_engine.packs.topics import topic_of

YES = {"yes", "y", "true", "1", "x", "\u2713", "\u2714", "\u2705"}
NO = {"no", "n", "false", "0", "\u2717", "\u2718", "\u274c"}
LIST_MARKS = re.compile(r" ?[,;|] ?| / | \+ ")

TAKEN = r"\b(booked|sold|taken|enrolled|reserved|signed up)\b"

_SAMPLE = 400
_LONG_TEXT = 45
_SIGNS = {"#": "number", "%": "percent", "£": "price", "$": "price", "€": "price"}
_SHORT = {"ht": "height", "wt": "weight", "qty": "quantity", "yr": "year", "desc": "description"}
_SHORT |= {"dur": "duration", "avail": "available", "color": "colour"}
_DIETS = {"v": "vegetarian", "veg": "vegetarian", "vg": "vegan", "ve": "vegan"}
_DIETS |= {"gf": "gluten free", "df": "dairy free"}
_NO_UNITS = ("in", "day", "night", "week", "month", "year", "l", "m")
_PRIVATE = (
    r"\b(ids?|sku|code|ref|reference|barcode|ean|upc|isbn|vin|plu|handle|slug|index|uuid|reg"
    r"|registration|plate|images?|img|photos?|pictures?|thumbnail|seo|meta|supplier|margin|markup"
    r"|profit|commission|internal|private|bin|reorder|taxable|tax|published|updated|modified|created"
    r"|added|password|paid)\b|^(no|number|row|line)$|^(stock|item|part|lot|cat|serial) (no|number)$"
    r"|^(sold to|booked by|bought|buyer|customer|client|landlord|tenant|seller|staff notes?)\b"
    r"|^owner (name|phone|email|contact)"
)
_OUR_COST = r"\b(cost|trade|wholesale|buy|buying|purchase)\b"
_MONEY = (
    r"\b(price|prices|cost|fee|fees|fare|rent|rate|deposit|charge|rrp|msrp|salary|pcm|offer|sale"
    r"|per (day|night|week|month|hour|person|head))\b|^(was|now)$"
)
_STOCK = (
    r"\b(stock|inventory|left|remaining|available|availability|on hand|spaces|places|spots"
    r"|vacancies|copies|free places)\b|^(quantity|capacity|count|units|tickets)$"
)
_VENUE = r"^(room|hall|venue|space|suite|boat|vehicle|marquee)( name)?$"
_STATUS = r"\b(status|available|availability|in stock|sold|booked|reserved|taken)\b|^(full|stock)$"
_PROSE = r"\b(description|notes?|comments?|details|about|summary|info|remarks|blurb|bio)\b"
_LISTS = (
    r"\b(tags|features|extras|amenities|facilities|allergens|ingredients|includes|toppings"
    r"|languages|subjects|skills|colours|sizes|flavours|options|categories|dietary)\b"
)
_LINK = re.compile(r"\.(jpe?g|png|gif|webp)\b", re.IGNORECASE)


class Column:
    """A column of a sheet, before it is read."""

    def __init__(self, heading: str, cells: list[str]) -> None:
        self.heading, self.cells = heading, cells
        self.counts = Counter(cells)
        del self.counts[""]
        values = list(self.counts)
        self.sample = values[:: len(values) // _SAMPLE + 1]
        self.label, self.unit = _label_and_unit(heading)

    def says(self, cue: str) -> bool:
        return re.search(cue, self.label) is not None

    @cached_property
    def variety(self) -> float:
        """The share of its filled cells that differ."""
        top = [cell.lower() for cell in self.cells[: 10 * _SAMPLE] if cell]
        return len(set(top)) / max(len(top), 1)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds amounts. An address or a code such as A103 holds a number too."""
        known = [value for value in self.sample if not _is_placeholder(value)]
        found = [amounts.amount_in(value) for value in known]
        return mostly(
            amount and (not amount.before or _is_priced(amount.before)) for amount in found
        )


def kind_of(column: Column, others: list[Column]) -> Kind:
    """Return a column's kind. Which columns name the rows is settled later, among the text."""
    lowered = {value.lower() for value in column.sample}
    if _is_private(column, others):
        return "bookkeeping"
    is_switch = lowered <= YES | NO
    if _is_stock(column, others):
        return "stock"
    has_statuses = is_switch or (not column.is_numeric and any(map(stock.is_status, lowered)))
    if column.says(_STATUS) and has_statuses:
        return "availability"
    if all(map(stock.is_status, lowered)) and any(map(stock.why_gone, lowered - {"full"})):
        return "availability"
    # A few cells may say more, as "part" does under "Furnished".
    is_switch = is_switch or ({"yes", "no"} <= lowered and len(lowered - YES - NO) <= 2)
    if is_switch and (lowered - {"0", "1"} or column.says("^(is|has) ") or "?" in column.heading):
        return "switch"
    return _of_calendar(column) or _of_amounts(column) or _of_words(column)


def _is_stock(column: Column, others: list[Column]) -> bool:
    if column.says("^capacity$") and any(other.says(_VENUE) for other in others[:2]):
        # A hall's capacity is how many it holds, unless a class is held there.
        return any(topic_of(other.label) == "when" for other in others)
    is_room = column.says(r"^(max|maximum|limit|class size)\b")
    if not (column.says(_STOCK) or (is_room and any(other.says(TAKEN) for other in others))):
        return False
    sample = column.sample
    is_flag = {*sample} <= {"0", "1"} and (
        column.heading.endswith("?") or column.says("^available$")
    )
    has_counts = mostly(stock.count_in(value) is not None for value in sample)
    has_figures = any(map(str.isdigit, "".join(sample)))
    return (
        has_counts
        and has_figures
        and not (is_flag or column.unit or calendar.are_dates(sample, False))
    )


def _is_private(column: Column, others: list[Column]) -> bool:
    if column.heading.startswith(UNNAMED) or column.says("^unnamed"):
        # An unnamed first column may hold the names, and any other holds the owner's own notes.
        return column is not others[0] or column.is_numeric
    if column.says(_OUR_COST) and column.is_numeric:
        prices = (o for o in others if o.says(r"\b(price|retail|rrp|sell|selling)\b"))
        if any(not other.says(_OUR_COST) for other in prices):
            return True
    is_public = column.says(r"\b(post|zip|dress) code\b|\b(price|year)\b")
    return (column.says(_PRIVATE) and not is_public) or mostly(map(_LINK.search, column.sample))


def _of_calendar(column: Column) -> Kind | None:
    topic = topic_of(column.label)
    if calendar.are_dates(column.sample, topic == "when" or column.says(r"\b(due|until)\b")):
        return "date"
    days = [calendar.weekdays_in(value)[0] for value in column.sample]
    # "Sun" is also where a plant stands.
    if mostly(days) and (topic == "when" or len({day for own in days for day in own}) > 1):
        return "weekday"
    is_expected = topic == "when" or column.says(r"\b(end|ends|finish|until|to)\b")
    if topic != "duration" and calendar.are_times(column.sample, is_expected):
        return "time"
    return None


def _of_amounts(column: Column) -> Kind | None:
    if column.says(r"\b(phone|tel|telephone|mobile|postcode|address)\b"):
        return "text"
    if mostly(map(duration, column.sample)) and not column.says(_MONEY):
        is_short = all(len(value.split()) < 5 and value[0].isdigit() for value in column.sample)
        if is_short and amounts.unit_of(column.sample):
            return "number"
    has_sign = any(map(amounts.currency_in, column.sample))
    is_priced = has_sign or amounts.currency_in(column.heading) or column.says(_MONEY)
    if not column.is_numeric:
        is_range = has_sign and mostly(re.search(r"\d", value) for value in column.sample)
        return "money" if is_range and column.says(_MONEY) else None
    unit = amounts.unit_of(column.sample)
    if is_priced and "%" not in (unit, column.unit):
        return "money"
    if any(re.match(r"0\d+$", value) for value in column.sample):
        return "text"
    if unit is None or (topic_of(column.label) == "size" and not (unit or column.unit)):
        return None
    has_units = sum(not value[-1].isdigit() for value in column.sample) > 1
    return "number" if has_units or units.is_unit(unit) or not unit.isalpha() else None


def _of_words(column: Column) -> Kind:
    sample = column.sample
    if column.says(_PROSE) or sum(map(len, sample)) > _LONG_TEXT * len(sample):
        return "list" if column.says(_LISTS) else "description"
    parts = Counter(part for value in sample for part in LIST_MARKS.split(value.lower()))
    has_several = parts.total() > 1.25 * len(sample)
    is_shared = has_several and len(parts) < 0.7 * parts.total() and not column.says("address|name")
    if is_shared or (
        column.says(_LISTS) and (has_several or singularize(column.label) != column.label)
    ):
        return "list"
    return "category" if column.variety <= 0.75 or topic_of(column.label) else "text"


def _label_and_unit(heading: str) -> tuple[str, str]:
    """Split "Ht (cm)" or "length mins" into "height" and "cm", or "length" and "minutes"."""
    text, unit = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", heading), ""
    if aside := re.search(r"[(\[]([^)\]]*)[)\]]", text):
        inside = aside[1].strip()
        if units.is_unit(inside) or inside.lower() in ("%", "html", "cc", "kw", "sq ft", "sqm"):
            text, unit = text.replace(aside[0], " "), inside.replace("HTML", "")
    if amounts.currency_in(text):
        text = amounts.without_currency(text.replace("/", " per "))
    said = [_SHORT.get(word, word) for word in re.findall(r"[^\W_]+", text.lower())]
    said = said[1:] if said[1:] and said[0] in ("variant", "regular") else said
    # The last word of "price per day" or of "check in" is no unit.
    is_measure = said[1:] and said[-2] not in ("per", "of", "a", "no") and said[-1] not in _NO_UNITS
    if is_measure and units.is_unit(said[-1]):
        unit = said.pop()
        said = said[:-1] if said[1:] and said[-1] == "in" else said
    if "%" in heading:
        unit = "%"
    said = ["description"] if "(HTML)" in heading else said
    signs = (word for sign, word in _SIGNS.items() if sign in heading)
    label = " ".join(said) or next(signs, "price" if amounts.currency_in(heading) else "column")
    label = _DIETS.get(label, label)
    if label in ("miles", "mileage", "km", "kms", "odometer"):
        return "mileage", units.named(unit or ("km" if label[0] == "k" else "miles"))
    if not unit and units.named(label) in ("minutes", "hours") and label != "hours":
        return "length", units.named(label)
    return label, units.named(unit)


def _is_placeholder(value: str) -> bool:
    return value.lower().strip(".") in ("poa", "free", "tbc", "tba", "ask", "call") or bool(
        stock.why_gone(value)
    )


def _is_priced(before: str) -> bool:
    rest = amounts.without_currency(before).lower().strip(" .")
    return rest in ("", "from", "approx", "c", "~", "up to") or before == "R"
