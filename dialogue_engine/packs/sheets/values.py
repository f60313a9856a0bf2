"""Reading each column's cells, by its kind, into the one spelling that the bot works with."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from inflection import singularize

from dialogue_engine.packs import stock
from dialogue_engine.packs.pack import LIST_SEPARATOR
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.sheets import amounts, calendar
from dialogue_engine.packs.sheets.kinds import LIST_MARKS, NO, YES, Column
from dialogue_engine.packs.sheets.layout import Table
from dialogue_engine.packs.sheets.summary import Choices
from dialogue_engine.packs.topics import topic_of
from dialogue_engine.values import ALTERNATIVE

_JOINED = f"{LIST_SEPARATOR} "
_MOST_COMPARED = 60
# What a short form has lost: "Auto" lacks "matic". "Pea" and "Pear" are two things.
_LEAST_CUT = 3


@dataclass
class Read:
    """A column as the pack holds it."""

    label: str
    kind: Kind
    cells: list[str]
    unit: str = ""
    heading: str = ""


@dataclass
class Reader:
    table: Table
    columns: list[Column]
    kinds: dict[str, Kind]
    choices: Choices
    today: date
    # The columns that others hold within them, such as the time of "Tue 7pm".
    derived: list[Read] = field(default_factory=list)

    def __post_init__(self) -> None:
        priced = self._of_kind("money")
        signs = (amounts.currency_of(c.sample) or amounts.currency_in(c.heading) for c in priced)
        titled = amounts.currency_in(" ".join(each.text for each in self.table.skipped[:50]))
        self._currency = next(filter(None, signs), self.choices.currency or titled)

    def read(self, column: Column, unit: str | None) -> Read:
        """`unit` is the owner's choice, if they have made one."""
        kind = self.kinds[column.heading]
        if kind == "money":
            own = amounts.currency_of(column.sample) or amounts.currency_in(column.heading)
            unit = (own or self._currency) if unit is None else unit
        elif kind == "number" and unit is None:
            unit = column.unit or amounts.unit_of(column.sample)
        cells = _mapped(column, self._speller(column, kind, unit or ""))
        if kind == "switch" and {*cells} == {"yes", ""}:
            cells = [cell or "no" for cell in cells]  # Only those that have it are ticked.
        label = "day" if kind == "weekday" and column.label == "days" else column.label
        return Read(label, kind, cells, unit or "", column.heading)

    def _speller(self, column: Column, kind: Kind, unit: str) -> Callable[[str], str]:
        match kind:
            case "money" | "number":
                spell = amounts.money_text if kind == "money" else amounts.number_text
                decimal = self._decimal(column)
                return lambda value: "" if stock.why_gone(value) else spell(value, decimal, unit)
            case "date":
                return self._dates(column)
            case "weekday":
                self._derive_times(column, lambda value: calendar.weekdays_in(value)[1])
                return lambda value: _JOINED.join(calendar.weekdays_in(value)[0]) or value
            case "time":
                self._derive("end time", column, lambda value: _time(value, 1))
                return lambda value: _time(value, 0) or value
            case "stock":
                return self._counts(column)
            case "availability":
                return lambda value: _status(column, value)
            case "switch":
                return _switch
            case "category":
                return _spellings(column.counts, not topic_of(column.label).is_proper).__getitem__
            case "list":
                parts = Counter(p for v in column.counts for p in LIST_MARKS.split(v) if p)
                usual = _spellings(parts, False)
                return lambda value: _JOINED.join(usual[p] for p in LIST_MARKS.split(value) if p)
        return str

    def _decimal(self, column: Column) -> str:
        if self.choices.decimals:
            return "." if self.choices.decimals == "point" else ","
        sign, doubtful = amounts.decimal_sign(column.counts)
        if sign or not doubtful:
            return sign or "."
        if self.kinds[column.heading] == "money" and ("," in doubtful or self._currency == "€"):
            return "." if "," in doubtful else ","  # Hardly a sum has three decimal places.
        others = [value for c in self._of_kind("money", "number") for value in c.sample]
        if sign := amounts.decimal_sign(others)[0] or ("." if self._currency in ("£", "$") else ""):
            return sign
        taken = amounts.number_text(doubtful, ".", amounts.unit_of([doubtful]) or "")
        self._doubt(
            column, doubtful, f"may have a decimal point or a decimal comma: read as {taken}"
        )
        return "."

    def _dates(self, column: Column) -> Callable[[str], str]:
        is_day_first, doubtful = calendar.day_order(column.counts)
        if self.choices.dates:
            is_day_first = self.choices.dates == "day-first"
        elif is_day_first is None:
            others = [value for c in self._of_kind("date") for value in c.sample]
            is_day_first = calendar.day_order(others)[0]
        is_guess = is_day_first is None
        is_day_first = self._currency != "$" if is_day_first is None else is_day_first
        found = calendar.dates_in(list(column.counts), is_day_first, self.today)
        found |= {v: (self.today, "") for v in found if v.lower() in ("now", "immediately")}
        if is_guess and doubtful and (day := found[doubtful][0]):
            taken = f"{day.day} {day:%B %Y}"
            self._doubt(column, doubtful, f"may have the day or the month first: read as {taken}")
        if unread := next((value for value, (day, _) in found.items() if not day), ""):
            self._doubt(column, unread, "is no date, so no search by date finds its row")
        self._derive_times(column, lambda value: found[value][1])
        return lambda value: str(found[value][0] or value)

    def _counts(self, column: Column) -> Callable[[str], str]:
        counts = {value: stock.count_in(value) for value in column.counts}
        if unread := next((value for value, count in counts.items() if count is None), ""):
            self._doubt(column, unread, "is no count, so its row has no limit")
        return lambda value: "" if counts[value] is None else str(counts[value])

    def _derive_times(self, column: Column, rest_of: Callable[[str], str]) -> None:
        rests = [rest for rest in map(rest_of, column.sample) if rest]
        if calendar.are_times([rest.removeprefix("at ") for rest in rests], True):
            self._derive("time", column, lambda value: _time(rest_of(value), 0))
            self._derive("end time", column, lambda value: _time(rest_of(value), 1))

    def _derive(self, label: str, column: Column, spell: Callable[[str], str]) -> None:
        if any(cells := _mapped(column, spell)):
            self.derived.append(Read(label, "time", cells))

    def _doubt(self, column: Column, value: str, problem: str) -> None:
        number = self.table.numbers[column.cells.index(value)]
        self.table.notes.append(f"Row {number}, column {column.heading!r}: {value!r} {problem}.")

    def _of_kind(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if self.kinds[column.heading] in kinds]


def _mapped(column: Column, spell: Callable[[str], str]) -> list[str]:
    # A bar would be taken for the sign between a constraint's alternatives.
    spelt = {value: spell(value).replace(ALTERNATIVE, "/") for value in column.counts} | {"": ""}
    return list(map(spelt.__getitem__, column.cells))


def _time(value: str, at: int) -> str:
    return "".join(calendar.times_in(value)[at : at + 1])


def _switch(value: str) -> str:
    return "yes" if value.lower() in YES else "no" if value.lower() in NO else value


def _status(column: Column, value: str) -> str:
    """Under "Sold?" a yes means that the row has gone, and under "In stock?" a no does."""
    answer, heading = _switch(value), stock.why_gone(column.label)
    if heading and not stock.is_status(value):
        return stock.AVAILABLE if answer == "no" else heading
    if answer == "no":
        return "out of stock" if column.says("stock") else "not available"
    return stock.AVAILABLE if answer == "yes" else stock.why_gone(value) or value.lower()


def _spellings(counts: Counter[str], has_short_forms: bool) -> dict[str, str]:
    """Return one spelling for each group such as "Auto", "auto" and "Automatic"."""
    groups: dict[str, list[str]] = defaultdict(list)
    for value in counts:
        key = unicodedata.normalize("NFKC", value).lower()
        groups[re.sub(r"[ .'-]", "", key) if key[0].isalpha() else key].append(value)
    for short in list(groups) if len(groups) <= _MOST_COMPARED and has_short_forms else ():
        longer = [key for key in groups if groups[key][0].isalpha() and _is_short_for(short, key)]
        if len(longer) == 1:
            groups[longer[0]] += groups.pop(short)

    def fitness(value: str) -> tuple[int, bool, int, bool]:
        is_shouted = value.isupper() and len(value) > 3
        return sum(map(str.isalnum, value)), not is_shouted, counts[value], value[0].isupper()

    return {value: max(values, key=fitness) for values in groups.values() for value in values}


def _is_short_for(short: str, whole: str) -> bool:
    if not (short.isalpha() and len(short) > 2 and whole.startswith(short)) or short == whole:
        return False
    return singularize(whole) == short or (len(short) < 5 and len(whole) >= len(short) + _LEAST_CUT)
