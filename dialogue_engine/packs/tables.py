"""Reading a service's table, and checking it against the schema."""

from dialogue_engine.errors import InputError
from dialogue_engine.language.times import clock
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import CAPACITY, Row
from dialogue_engine.packs.settings import ServiceSettings
from dialogue_engine.packs.sheets import MAX_ROWS, Sheet
from dialogue_engine.schema import Service
from dialogue_engine.values import normalise

UNKNOWN = {"", "?", "n/a", "nan", "-"}

_SAME = {
    spelling: group
    for group in (("yes", "true", "y", "1"), ("no", "false", "n", "0"))
    for spelling in group
}


def read_table(sheet: Sheet, service: Service, about: ServiceSettings) -> list[Row]:
    columns = {normalise(name) or name: name for name in (*service.slot, CAPACITY)}

    def slot_of(heading: str) -> str | None:
        return columns.get(normalise(heading.removeprefix(f"{service.name}-")) or heading)

    rows, key = [], about.key or "name"
    for number, record in sheet.records(lambda cells: len(set(map(slot_of, cells)) - {None})):
        row = {}
        for heading, cell in record.items():
            place = f"{sheet.place}, row {number}, column {heading.strip()!r}"
            if cell.strip().lower() in UNKNOWN:
                continue
            if (slot := slot_of(heading)) is None:
                raise InputError(
                    f"{place}: the service {service.name} has no such slot; "
                    f"its slots are {', '.join(service.slot)}"
                )
            row[slot] = _checked(" ".join(cell.split()), slot, service, about, place)
        if any(map(words, row.values())):
            if key in service.slot and key not in row:
                raise InputError(
                    f"{sheet.place}, row {number}, column {key!r}: every row needs one"
                )
            rows.append(row)
        if len(rows) > MAX_ROWS:
            raise InputError(f"{sheet.place}: has more than the limit of {MAX_ROWS:,} rows")
    if not rows:
        raise InputError(f"{sheet.place}: has no rows")
    return rows


def _checked(cell: str, slot: str, service: Service, about: ServiceSettings, place: str) -> str:
    if slot == CAPACITY:
        if not cell.removesuffix(".0").isdecimal() or len(cell) > 12:
            raise InputError(f"{place}: {cell!r} is not a whole number")
        return cell.removesuffix(".0")
    if slot in about.slots and about.slots[slot].kind == "time":
        if time := clock(cell):
            return time
        raise InputError(f"{place}: {cell!r} is not a time such as 14:30")
    allowed = service.slot[slot].possible_values
    if not service.slot[slot].is_categorical or not allowed:
        return cell
    spellings = {normalise(value): value for value in allowed}
    key = normalise(cell.removesuffix(".0"))
    others = _SAME.get(key, ()) if not spellings.keys().isdisjoint(("yes", "true")) else ()
    if value := next(filter(None, map(spellings.get, (key, *others))), None):
        return value
    raise InputError(f"{place}: {cell!r} is not one of {', '.join(allowed)}")
