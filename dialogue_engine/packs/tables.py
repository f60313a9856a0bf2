"""Reading a service's table, and checking it against the schema."""

from dialogue_engine.errors import InputError
from dialogue_engine.language.times import clock
from dialogue_engine.packs.pack import CAPACITY, Row
from dialogue_engine.packs.settings import ServiceSettings
from dialogue_engine.packs.sheets.grid import Grid
from dialogue_engine.packs.sheets.layout import UNNAMED, table_of
from dialogue_engine.packs.sheets.summary import Skipped
from dialogue_engine.schema import Service
from dialogue_engine.values import normalise

_SAME = {
    spelling: group
    for group in (("yes", "true", "y", "1"), ("no", "false", "n", "0"))
    for spelling in group
}


def read_table(
    grid: Grid, service: Service, about: ServiceSettings
) -> tuple[list[Row], list[Skipped]]:
    """Return a table's rows, and the lines of its sheet that are none."""
    slots = {normalise(name) or name: name for name in (*service.slot, CAPACITY)}

    def slot_of(heading: str) -> str | None:
        return slots.get(normalise(heading.removeprefix(f"{service.name}-")) or heading)

    table = table_of(grid, lambda heading: slot_of(heading) is not None)
    columns: dict[str, list[str]] = {}
    for heading, cells in table.columns.items():
        if heading.startswith(UNNAMED):
            continue  # An index, or the owner's own notes.
        values = {"": ""}
        for at, cell in enumerate(cells):
            if cell in values:
                continue
            try:
                values[cell] = _checked(cell, slot_of(heading), service, about)
            except InputError as error:
                raise InputError(f"{table.place(at, heading)}: {error}") from None
        if (slot := slot_of(heading) or "") in columns:
            raise InputError(f"{grid.place}: two columns have the name {heading!r}")
        columns[slot] = [values[cell] for cell in cells]
    rows, key = [], about.key or "name"
    for at, own in enumerate(zip(*columns.values(), strict=True)):
        if any(map(str.isalnum, "".join(own))):
            rows.append({slot: cell for slot, cell in zip(columns, own, strict=True) if cell})
            if key in service.slot and key not in rows[-1]:
                raise InputError(f"{table.place(at, key)}: every row needs one")
    if not rows:
        raise InputError(f"{grid.place}: has no rows")
    return rows, table.skipped


def _checked(cell: str, slot: str | None, service: Service, about: ServiceSettings) -> str:
    if slot is None:
        raise InputError(
            f"the service {service.name} has no such slot; its slots are {', '.join(service.slot)}"
        )
    if slot == CAPACITY:
        if not cell.removesuffix(".0").isdecimal() or len(cell) > 12:
            raise InputError(f"{cell!r} is not a whole number")
        return cell.removesuffix(".0")
    if slot in about.slots and about.slots[slot].kind == "time":
        if time := clock(cell):
            return time
        raise InputError(f"{cell!r} is not a time such as 14:30")
    allowed = service.slot[slot].possible_values
    if not service.slot[slot].is_categorical or not allowed:
        return cell
    spellings = {normalise(value): value for value in allowed}
    key = normalise(cell.removesuffix(".0"))
    others = _SAME.get(key, ()) if not spellings.keys().isdisjoint(("yes", "true")) else ()
    if value := next(filter(None, map(spellings.get, (key, *others))), None):
        return value
    raise InputError(f"{cell!r} is not one of {', '.join(allowed)}")
