"""A sheet's cells as text, and the limits on them, which are checked while they are read."""

from collections.abc import Iterable
from typing import NamedTuple

from dialogue_engine.errors import InputError

MAX_ROWS = 200_000
MAX_COLUMNS = 200
MAX_CELLS = 5_000_000
MAX_BYTES = 64 * 1024**2

# Room for titles, headings and notes beside the rows themselves.
_SPARE_LINES = 1000

# A row's number in its sheet, and its cells.
Line = tuple[int, list[str]]


class Grid(NamedTuple):
    # What the sheet and its file are called, and its place for messages.
    name: str
    file: str
    place: str
    # Only the lines that hold something.
    lines: list[Line]
    # Whether the first line is known to hold the headings, and each other line a row.
    is_plain: bool = False


def gathered(lines: Iterable[Line], place: str) -> list[Line]:
    """Return the lines that hold something, and stop as soon as a limit is passed."""
    kept, size = [], 0
    for number, cells in lines:
        size += len(cells)
        if len(cells) > MAX_COLUMNS:
            if "".join(cells[MAX_COLUMNS:]).strip():
                raise InputError(f"{place}: has more than the limit of {MAX_COLUMNS} columns")
            cells = cells[:MAX_COLUMNS]
        if "".join(cells).strip():
            kept.append((number, cells))
        if len(kept) > MAX_ROWS + _SPARE_LINES:
            check_rows(len(kept), place)
        if size > MAX_CELLS:
            raise InputError(f"{place}: has more than the limit of {MAX_CELLS:,} cells")
    return kept


def check_rows(count: int, place: str) -> None:
    if count > MAX_ROWS:
        raise InputError(f"{place}: has more than the limit of {MAX_ROWS:,} rows")


def check_lines(count: int, place: str) -> None:
    check_rows(count - _SPARE_LINES, place)
