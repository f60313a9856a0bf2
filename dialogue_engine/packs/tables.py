"""Reading a service's table as spreadsheets really save it."""

import csv
import io
from collections.abc import Iterator

from dialogue_engine.errors import InputError
from dialogue_engine.files import Files
from dialogue_engine.packs.pack import CAPACITY, Row
from dialogue_engine.packs.settings import ServiceSettings
from dialogue_engine.schema import Service
from dialogue_engine.values import clock, normalise, words

MAX_ROWS = 200_000

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_UNKNOWN = {"", "?", "n/a", "nan", "-"}
_SAME = {"true": "yes", "false": "no", "y": "yes", "n": "no", "yes": "true", "no": "false"}


def read_table(files: Files, path: str, service: Service, about: ServiceSettings) -> list[Row]:
    columns = {normalise(name) or name: name for name in (*service.slot, CAPACITY)}
    cells: Iterator[tuple[int, dict[str, str]]]
    if path.lower().endswith(".json"):
        records = files.json(path, list[dict[str, str | int | float | bool | None]])
        cells = (
            (number, {k: "" if v is None else str(v) for k, v in record.items()})
            for number, record in enumerate(records, 1)
        )
    else:
        cells = _csv_cells(files.text(path), path, set(columns))
    rows, key = [], about.key or "name"
    for number, record in cells:
        row = {}
        for heading, cell in record.items():
            place = f"{path}, row {number}, column {heading.strip()!r}"
            if cell.strip().lower() in _UNKNOWN:
                continue
            slot = columns.get(normalise(heading.removeprefix(f"{service.name}-")) or heading)
            if slot is None:
                raise InputError(
                    f"{place}: the service {service.name} has no such slot; "
                    f"its slots are {', '.join(service.slot)}"
                )
            row[slot] = _checked(" ".join(cell.split()), slot, service, about, place)
        if any(map(words, row.values())):
            if key in service.slot and key not in row:
                raise InputError(f"{path}, row {number}, column {key!r}: every row needs one")
            rows.append(row)
        if len(rows) > MAX_ROWS:
            raise InputError(f"{path}: has more than the limit of {MAX_ROWS:,} rows")
    if not rows:
        raise InputError(f"{path}: has no rows")
    return rows


def _csv_cells(text: str, path: str, columns: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The header is the line, under whichever separator, that names the most slots."""
    lines = io.StringIO(text, newline="").readlines()
    try:
        known, _, separator, start = max(
            (sum(normalise(cell) in columns for cell in cells), -index, separator, index)
            for index, line in enumerate(lines[:_HEADER_WITHIN] or [""])
            for separator in _SEPARATORS
            for cells in csv.reader([line], delimiter=separator)
        )
        if not known:
            raise InputError(f"{path}: no header row that names the service's slots")
        header, *records = csv.reader(
            lines[start:], delimiter=separator, skipinitialspace=True, strict=True
        )
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV ({error})") from None
    named = [normalise(heading) for heading in header if heading.strip()]
    if len(set(named)) < len(named):
        raise InputError(f"{path}, row {start + 1}: two columns have the same name")
    for number, record in enumerate(records, start + 2):
        if any(map(str.strip, record[len(header) :])):
            raise InputError(f"{path}, row {number}: has more cells than the header has columns")
        if record != header:
            yield number, dict(zip(header, record, strict=False))


def _checked(cell: str, slot: str, service: Service, about: ServiceSettings, place: str) -> str:
    if slot == CAPACITY:
        if not cell.removesuffix(".0").isdecimal():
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
    if value := spellings.get(key) or spellings.get(_SAME.get(key, "")):
        return value
    raise InputError(f"{place}: {cell!r} is not one of {', '.join(allowed)}")
