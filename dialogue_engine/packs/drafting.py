"""A service's schema drafted from its table, for those who bring nothing but a spreadsheet."""

from collections import defaultdict
from collections.abc import Sequence

from inflection import singularize

from dialogue_engine.errors import InputError
from dialogue_engine.language.words import words
from dialogue_engine.packs.defaults import key_column
from dialogue_engine.packs.pack import CAPACITY
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.packs.roles import role_of
from dialogue_engine.packs.sheets import Sheet
from dialogue_engine.packs.tables import UNKNOWN
from dialogue_engine.schema import Intent, Service, Slot
from dialogue_engine.values import normalise

_MOST_CATEGORIES = 8
_QUANTITY = Slot("quantity", "how many to reserve")


def draft_service(sheet: Sheet) -> Service:
    """Each column is a slot. Those whose values recur, and prices, can be searched by."""
    columns: dict[str, list[str]] = defaultdict(list)
    for _, record in sheet.records(_filled_labels):
        for heading, cell in record.items():
            if cell.strip().lower() not in UNKNOWN:
                columns[_name(heading, sheet.place)].append(" ".join(cell.split()))
    has_capacity = columns.pop(CAPACITY, None) is not None
    if not columns:
        raise InputError(f"{sheet.place}: has no rows")
    name = _name(sheet.name, sheet.place)
    key, noun = key_column(columns), singularize(spaced(name))
    slots, searched = [], [key]
    for column, values in columns.items():
        slot = Slot(column, f"{spaced(column)} of the {noun}")
        spellings = {normalise(value): value for value in reversed(values)}
        role, recurs = role_of(slot, values), len(spellings) <= max(2, len(values) * 2 / 3)
        is_bound = role in ("price", "rating", "time")
        if column != key and (recurs or is_bound or role in ("quality", "location")):
            searched.append(column)
            if recurs and not is_bound and len(spellings) <= _MOST_CATEGORIES:
                slot = Slot(column, slot.description, True, tuple(sorted(spellings.values())))
        slots.append(slot)
    details = [_QUANTITY] if has_capacity and _QUANTITY.name not in columns else []
    intents = (
        Intent(f"find_{name}", f"look for a {noun}", optional_slots=tuple(searched)),
        Intent(f"reserve_{name}", f"reserve a {noun}", True, (key, *(s.name for s in details))),
    )
    return Service(name, (*slots, *details), intents)


def _filled_labels(cells: Sequence[str]) -> int:
    """A header is the first of the rows that have the most cells with words in them."""
    return sum(any(map(str.isalpha, cell)) for cell in cells)


def _name(text: str, place: str) -> str:
    if not words(text):
        raise InputError(f"{place}: {text!r} needs a letter or a digit to serve as a name")
    return "_".join(words(text))
