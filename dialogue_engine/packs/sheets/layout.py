"""Finding the table in a sheet: its headings and rows, among titles, sections and notes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import median_low

from dialogue_engine.errors import InputError
from dialogue_engine.packs.sheets.grid import Grid, Line, check_rows
from dialogue_engine.packs.sheets.summary import Skipped

SECTION = "Section"
UNNAMED = "Unnamed column"

_UNKNOWN = {"", "?", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "null"}
# "Nan" is a name.
_NOT_A_NUMBER = {"NaN", "nan", "NAN"}
_DITTO = {'"', "''", "\u201d", "\u3003", "ditto"}
_HEADER_WITHIN = 30
_LONGEST_SECTION = 6
_SUM = re.compile(r"\W*(sub|grand)?[ -]?totals?\b( (stock|value|items|\w+:))?\W*$", re.IGNORECASE)
_AMOUNT = re.compile(r"[£$€] ?\d[\d.,]*|\d+[.,]\d\d")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_FOOTNOTE_MARKS = "*\u2020\u2021"


@dataclass
class Table:
    grid: Grid
    # Each row's number in the sheet, and by heading each row's cell, "" where it is unknown.
    numbers: list[int]
    columns: dict[str, list[str]]
    title: str = ""
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def place(self, at: int, heading: str) -> str:
        return f"{self.grid.place}, row {self.numbers[at]}, column {heading!r}"

    def add(self, heading: str, cells: list[str]) -> str:
        """Add a column, and return the heading that it got."""
        self.columns[heading := unused(heading, self.columns)] = cells
        return heading

    def skip(self, reasons: dict[int, str]) -> None:
        """Leave out the rows at some places, each for its reason."""
        if not reasons:
            return
        for at, reason in reasons.items():
            text = _shown([cells[at] for cells in self.columns.values()])
            self.skipped.append(Skipped(self.numbers[at], text, reason))
        kept = [at for at in range(len(self.numbers)) if at not in reasons]
        self.numbers = [self.numbers[at] for at in kept]
        self.columns = {h: [cells[at] for at in kept] for h, cells in self.columns.items()}


def unused(name: str, taken: Collection[str], space: str = " ") -> str:
    """Return a name, with a number after it if it is taken."""
    numbered = (f"{name}{space}{n}" for n in range(2, len(taken) + 3))
    return next(each for each in numbered if each not in taken) if name in taken else name


def is_table(grid: Grid) -> bool:
    """Whether a sheet has at least a row under its headings, and more than one column."""
    return sum(_filled(cells) > 1 for _, cells in grid.lines[: 2 * _HEADER_WITHIN]) > 1


def table_of(
    grid: Grid, is_slot: Callable[[str], bool] | None = None, kept: Collection[str] = ()
) -> Table:
    """Return a sheet's table. `is_slot` knows a schema's headings, and `kept` rows are rows."""
    if not grid.lines:
        raise InputError(f"{grid.place}: has no rows")
    start = 0 if grid.is_plain else _header_at(grid, is_slot)
    header, body = grid.lines[start][1], grid.lines[start + 1 :]
    table = Table(grid, [], {}, _shown(grid.lines[0][1]) if start else "")
    # Where each section has headings of its own, the first section's name stands above them.
    is_repeated = any(cells == header for _, cells in body[:200])
    above = start - 1 if start and is_repeated and not is_slot else start
    table.skipped += [Skipped(n, _shown(c), "above the headings") for n, c in grid.lines[:above]]
    rows, sections = _sorted_out(table, header, grid.lines[above:start] + body, kept, is_slot)
    check_rows(len(rows), grid.place)
    if not rows:
        raise InputError(f"{grid.place}: has no rows under its headings")
    _check_widths(table, header, rows, is_strict=is_slot is not None)
    columns = list(zip_longest(*rows, fillvalue=""))
    for heading, cells in zip_longest(header, columns, fillvalue=""):
        if any(cleaned := _cleaned(cells)):
            table.add(_tidy(heading).rstrip(_FOOTNOTE_MARKS) or UNNAMED, cleaned)
    if any(sections) and not is_slot:
        table.add(SECTION, sections)
    return table


def records(grid: Grid, start: int) -> list[tuple[int, dict[str, str]]]:
    """Return each row under the headings at `start`, with its number and its cells unaltered."""
    found = []
    for number, cells in grid.lines[start + 1 :]:
        header = grid.lines[start][1]
        if "".join(cells[len(header) :]).strip():
            raise InputError(
                f"{grid.place}, row {number}: has more cells than the header has columns"
            )
        if cells != header:
            found.append((number, {h: c for h, c in zip(header, cells, strict=False) if h.strip()}))
    return found


def _header_at(grid: Grid, is_slot: Callable[[str], bool] | None) -> int:
    top = [cells for _, cells in grid.lines[:_HEADER_WITHIN]]
    if is_slot:
        known = [sum(map(is_slot, set(cells))) for cells in top]
        if not any(known):
            raise InputError(f"{grid.place}: no header row that names the service's slots")
        return known.index(max(known))
    widths = [_filled(cells) for cells in top]
    usual = median_low([width for width in widths if width > 1] or [1])
    at = next(at for at, width in enumerate(widths) if width >= 0.6 * usual)
    # A title or a row of group headings has gaps, where the headings below it have words.
    while at + 2 < len(top) and _is_above_headings(top[at], top[at + 1], top[at + 2]):
        at += 1
    if sum(bool(_AMOUNT.fullmatch(cell.strip())) for cell in top[at]) == 1:
        raise InputError(
            f"{grid.place}, row {grid.lines[at][0]}: this looks like a row of the table. "
            "Add a row above it with a heading for each column"
        )
    return at


def _is_above_headings(cells: list[str], below: list[str], row: list[str]) -> bool:
    def has_figures(line: list[str]) -> bool:
        return any(re.match(r"\W*\d", cell) for cell in line)

    return _filled(below) > _filled(cells) and not has_figures(below) and has_figures(row)


def _sorted_out(
    table: Table, header: list[str], lines: list[Line], kept: Collection[str], has_schema: object
) -> tuple[list[list[str]], list[str]]:
    """Return the lines that are rows, with the section that each stands in."""
    rows, sections, section = list[list[str]](), [], ""
    width = _filled(header)
    for at, (number, cells) in enumerate(lines):
        reason = ""
        if cells == header:
            reason = "repeats the headings"
        elif not table.grid.is_plain and (len(cells) < width or "" in cells or " " in cells):
            reason = _why_no_row(lines, at, width, bool(section) or not rows, bool(has_schema))
        if reason and _shown(cells) not in kept:
            table.skipped.append(Skipped(number, _shown(cells), reason, can_keep=True))
            section = _shown(cells).strip("-=*:# ") if reason == "a heading" else section
        else:
            rows.append(cells)
            sections.append(section)
            table.numbers.append(number)
    return rows, sections


def _why_no_row(lines: list[Line], at: int, width: int, has_sections: bool, is_strict: bool) -> str:
    number, cells = lines[at]
    first, *others = filter(None, map(str.strip, cells))
    if _SUM.match(first) and len(others) < width - 1:
        return "a total"
    is_set_apart = at > 0 and number > lines[at - 1][0] + 1
    is_wordy = len(first.split()) > _LONGEST_SECTION or first[0] in _FOOTNOTE_MARKS
    if width == 1 or len(others) > 1:
        return ""
    if others:  # "Last updated:" and its date.
        is_last = all(_filled(below) <= 2 for _, below in lines[at : at + _HEADER_WITHIN])
        return "a note" if width > 3 and is_last and (is_set_apart or first[-1] == ":") else ""
    has_rows_below = any(_filled(below) > 1 for _, below in lines[at + 1 : at + 3])
    is_marked = first.isupper() or first[-1] in ":-=*"
    if is_wordy and not (is_marked and has_rows_below):
        return "a note"
    if has_rows_below:
        is_heading = is_marked or (not is_strict and (has_sections or is_set_apart))
        return "a heading" if is_heading else ""
    is_sentence = len(first.split()) > 3 or first[-1] in ".!"
    return "a note" if is_sentence or (not is_strict and (is_set_apart or width > 3)) else ""


def _check_widths(table: Table, header: list[str], rows: list[list[str]], is_strict: bool) -> None:
    """A cell past the last heading is a note, unless a stray separator has pushed it there."""
    width = len(header)

    def has_figures(cells: list[str], at: int) -> bool:
        return any(map(str.isdigit, "".join(cells[at : at + 1])))

    usual = Counter(has_figures(cells, width - 1) for cells in rows[:200] if len(cells) <= width)
    for number, cells in zip(table.numbers, rows, strict=True):
        if len(cells) > width and (extra := "".join(cells[width:]).strip()):
            is_odd = cells[width - 1] and usual and not usual[has_figures(cells, width - 1)]
            if is_strict or is_odd or extra[0].isdigit():
                raise InputError(
                    f"{table.grid.place}, row {number}: has more cells than the header has "
                    "columns. Add a heading, or put quotation marks around a cell with a comma"
                )


def _cleaned(cells: Sequence[str]) -> list[str]:
    tidied = {}
    for cell in dict.fromkeys(cells):
        text = _tidy(cell)
        is_unknown = text.lower() in _UNKNOWN or text in _NOT_A_NUMBER
        # "4*" is a rating, and no footnote.
        unmarked = text.rstrip(_FOOTNOTE_MARKS + " ") if len(text) > 2 else text
        tidied[cell] = "" if is_unknown else unmarked or text
    cleaned = list(map(tidied.__getitem__, cells))
    if not _DITTO.isdisjoint(tidied.values()):
        for at in range(1, len(cleaned)):
            cleaned[at] = cleaned[at - 1] if cleaned[at] in _DITTO else cleaned[at]
    return cleaned


def _tidy(cell: str) -> str:
    text = cell if cell.isprintable() else _CONTROLS.sub("", cell)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _shown(cells: list[str]) -> str:
    return ", ".join(filter(None, map(_tidy, cells)))[:120]
