"""The cells of a table's file, as spreadsheets really save it: CSV, Excel or JSON."""

import csv
import datetime
import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from dialogue_engine.errors import InputError
from dialogue_engine.files import Files
from dialogue_engine.values import normalise

MAX_ROWS = 200_000
MAX_COLUMNS = 200
PATTERNS = ("*.csv", "*.tsv", "*.json", "*.xlsx")

_MAX_WORKBOOK_BYTES = 256 * 1024**2
_SEPARATORS = ",;\t|"
_SUMS = ("total", "totals", "subtotal", "grandtotal")
_HEADER_WITHIN = 20

# A row's number, and its cells by their headings.
Record = tuple[int, dict[str, str]]
# How much a row looks like the header; 0 if it cannot be.
Judge = Callable[[Sequence[str]], int]


class Sheet(NamedTuple):
    # What it is called, which says whose table it is, and its place for error messages.
    name: str
    place: str
    records: Callable[[Judge], Iterator[Record]]


def sheets_of(files: Files, path: str) -> list[Sheet]:
    name, ending = PurePosixPath(path).stem, PurePosixPath(path).suffix.lower()
    if ending == ".xlsx":
        grids = _workbook(files.data(path), path)
        return [_of_grid(title, f"{path}, sheet {title!r}", grid) for title, grid in grids.items()]
    if ending == ".json":
        return [Sheet(name, path, lambda _: _json_records(files, path))]
    return [Sheet(name, path, lambda judge: _csv_records(files.text(path), path, judge))]


def _json_records(files: Files, path: str) -> Iterator[Record]:
    records = files.json(path, list[dict[str, str | int | float | bool | None]])
    for number, record in enumerate(records, 1):
        yield number, {heading: _text(value) for heading, value in record.items()}


def _csv_records(text: str, path: str, judge: Judge) -> Iterator[Record]:
    """The separator is the one under which some line looks most like the header."""
    lines = io.StringIO(text, newline="").readlines()
    try:
        _, start, separator = max(
            (judge(cells), -index, separator)
            for index, line in enumerate(lines[:_HEADER_WITHIN] or [""])
            for separator in _SEPARATORS
            for cells in csv.reader([line], delimiter=separator)
        )
        rows = csv.reader(lines[-start:], delimiter=separator, skipinitialspace=True, strict=True)
        return _records([[]] * -start + list(rows), path, judge)
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV ({error})") from None


def _of_grid(title: str, place: str, grid: list[list[str]]) -> Sheet:
    return Sheet(title, place, lambda judge: _records(grid, place, judge))


def _records(grid: list[list[str]], place: str, judge: Judge) -> Iterator[Record]:
    scores = [judge(row) for row in grid[:_HEADER_WITHIN]]
    if not any(scores):
        raise InputError(f"{place}: no header row that names the service's slots")
    start = scores.index(max(scores))
    header = grid[start]
    named = [normalise(heading) or heading for heading in header if heading.strip()]
    if len(set(named)) < len(named):
        raise InputError(f"{place}, row {start + 1}: two columns have the same name")
    if len(named) > MAX_COLUMNS:
        raise InputError(f"{place}: has more than the limit of {MAX_COLUMNS} columns")
    for number, row in enumerate(grid[start + 1 :], start + 2):
        headings = [*header, *[""] * (len(row) - len(header))]
        pairs = list(zip(headings, row, strict=False))
        if any(cell.strip() and not heading.strip() for heading, cell in pairs):
            raise InputError(f"{place}, row {number}: has more cells than the header has columns")
        first = next((cell for cell in row if cell.strip()), "")
        is_sum = normalise(first) in _SUMS and not all(cell.strip() for _, cell in pairs)
        if row != header and not is_sum:
            yield number, {heading: cell for heading, cell in pairs if heading.strip()}


def _workbook(data: bytes, path: str) -> dict[str, list[list[str]]]:
    """Return the visible sheets that hold anything. A lone sheet goes by the file's name."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_WORKBOOK_BYTES:
                raise InputError(f"holds over the limit of {_MAX_WORKBOOK_BYTES >> 20} MiB")
        grids = {}
        for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True):
            sheet.reset_dimensions()  # Some programs write wrong ones.
            rows = islice(sheet.iter_rows(values_only=True), 2 * MAX_ROWS)
            grid = [[_text(cell) for cell in row[: MAX_COLUMNS + 1]] for row in rows]
            if sheet.sheet_state == "visible" and any(map(any, grid)):
                grids[sheet.title] = grid
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"{path}: cannot be read as an Excel workbook ({error})") from None
    return grids if len(grids) != 1 else {PurePosixPath(path).stem: grids.popitem()[1]}


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("minutes")
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)
