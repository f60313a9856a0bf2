"""The files that tables come in: separated text, JSON and workbooks."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import msgspec

from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, parse_json
from dialogue_engine.packs.pack import LIST_SEPARATOR
from dialogue_engine.packs.sheets import workbooks
from dialogue_engine.packs.sheets.grid import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    Grid,
    Line,
    check_rows,
    gathered,
)

PATTERNS = ("*.csv", "*.tsv", "*.txt", "*.json", "*.xlsx", "*.xlsm")

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 60
_LONGEST_LINE = 1_000_000
# A sheet that is saved with all its empty rows has just over a million.
_MOST_LINES = 1_500_000
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_DECLARED = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_NO_TABLE = "a table in JSON is a list of rows, each like " + '{"name": "Fern", "price": 12}'


def grids_of(files: Files, paths: list[str]) -> Iterator[Grid]:
    if sum(map(files.size, paths)) > MAX_BYTES:
        raise InputError(f"{files.name}: its tables exceed the limit of {MAX_BYTES >> 20} MiB")
    for path in paths:
        name, ending = PurePosixPath(path).stem, PurePosixPath(path).suffix.lower()
        if ending in (".xlsx", ".xlsm"):
            yield from workbooks.grids_of(files.data(path), path)
        elif ending == ".json":
            yield from _json_grids(files.text(path), name, path)
        else:
            yield Grid(name, name, path, gathered(_separated(files.text(path), path), path))


def _separated(text: str, path: str) -> Iterator[Line]:
    if max(text.count("\n"), text.count("\r")) > _MOST_LINES:
        check_rows(_MOST_LINES, path)
    sample = list(islice(filter(str.strip, _lines(text, path)), _SAMPLE_LINES))
    declared = _DECLARED.match(sample[0]) if sample else None
    number = 0
    try:
        separator = declared[1] if declared else max(_SEPARATORS, key=lambda s: _fit(sample, s))
        rows = csv.reader(
            _lines(text, path), delimiter=separator, skipinitialspace=True, strict=True
        )
        for number, cells in enumerate(rows, 1):
            if number > 1 or not declared:
                yield number, cells
    except (csv.Error, ValueError) as error:
        cause = 'a cell opens with a quotation mark (") and does not end with one'
        cause = "a cell is too long" if "limit" in str(error) else cause
        raise InputError(f"{path}, row {number + 1}: not valid CSV, as {cause}") from None


def _lines(text: str, path: str) -> Iterator[str]:
    """One at a time, so that a file past a limit is never held twice."""
    for match in _LINE.finditer(text):
        if len(line := match[0]) > _LONGEST_LINE:
            raise InputError(f"{path}: a line is over the limit of {_LONGEST_LINE:,} characters")
        yield line


def _fit(sample: list[str], separator: str) -> tuple[int, int, int]:
    """The right separator splits the most lines, and splits them alike."""
    rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    [(width, alike)] = widths.most_common(1) or [(0, 0)]
    return widths.total() + alike, alike, width


def _json_grids(text: str, name: str, path: str) -> Iterator[Grid]:
    """The file is one list of rows, or a map of such lists by their names."""
    if text.count(",") > MAX_CELLS:
        raise InputError(f"{path}: has more than the limit of {MAX_CELLS:,} cells")
    whole = parse_json(text, msgspec.Raw, path)
    if not text.lstrip().startswith("{"):
        yield Grid(name, name, path, _json_lines(whole, path), is_plain=True)
        return
    parts = parse_json(whole, dict[str, msgspec.Raw], path)
    lists = {key: raw for key, raw in parts.items() if re.match(rb"\[\s*\{", raw)}
    if not lists:
        raise InputError(f"{path}: {_NO_TABLE}")
    for key, raw in lists.items():
        place = f"{path}, table {key!r}"
        yield Grid(key, name, place, _json_lines(raw, place), is_plain=True)


def _json_lines(raw: msgspec.Raw, place: str) -> list[Line]:
    if not re.match(rb"\s*\[", raw):
        raise InputError(f"{place}: {_NO_TABLE}")
    items = parse_json(raw, list[msgspec.Raw], place)
    check_rows(len(items), place)
    records = []
    for number, record in enumerate(parse_json(raw, list[Any], place), 1):
        if not isinstance(record, dict):
            raise InputError(f"{place}, row {number}: {_NO_TABLE}")
        records.append(dict(_flattened(record)))
    headings = list(dict.fromkeys(key for record in records for key in record))[: MAX_COLUMNS + 1]
    rows = ([record.get(heading, "") for heading in headings] for record in records)
    return gathered([(0, headings)], place) + gathered(enumerate(rows, 1), place)


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """An object in a row gives a column for each of its fields."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key} {inner}", _text(each)) for inner, each in value.items())
        else:
            yield key, _text(value)


def _text(value: object) -> str:
    if isinstance(value, list) and not any(isinstance(each, list | dict) for each in value):
        return f"{LIST_SEPARATOR} ".join(map(workbooks.cell_text, value))
    if isinstance(value, list | dict):
        return msgspec.json.encode(value).decode()
    return workbooks.cell_text(value)
