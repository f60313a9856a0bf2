"""An Excel workbook's sheets, with each cell as the sheet shows it."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from dialogue_engine.errors import InputError
from dialogue_engine.packs.sheets.grid import MAX_CELLS, Grid, Line, check_lines, gathered

_MAX_UNPACKED = 256 * 1024**2
_FILLED_ROW = re.compile(rb"</(?:v|is)></c>(?:<c [^>]*/>)*</row>")
# The parts of a number format: a currency, other brackets, quoted text, an escaped sign,
# padding, the figures, and any other sign.
_FORMAT = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|\\(.)|[_*].|([#0?][#0?,.]*)|(.)')
_LARGEST_SHOWN = 1e15


def grids_of(data: bytes, path: str) -> list[Grid]:
    """Return the visible sheets that hold anything."""
    from openpyxl import load_workbook

    file, grids = PurePosixPath(path).stem, []
    try:
        _check_size(data, path)
        with warnings.catch_warnings(action="ignore"):  # Of features that openpyxl would not save.
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                place = f"{path}, sheet {sheet.title!r}"
                if sheet.sheet_state == "visible" and (lines := _lines(sheet, place)):
                    grids.append(Grid(sheet.title, file, place, lines))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(
            f"{path}: cannot be read as an Excel workbook, as it is damaged, has a password "
            f"or is another kind of file ({error})"
        ) from None
    return grids


def cell_text(value: object, number_format: str = "General") -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("minutes")
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 60:.0f} minutes"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number_text(value, number_format)
    return "" if value is None else str(value)


def _check_size(data: bytes, path: str) -> None:
    """Parsing is slow, so the rows are first counted in the bare XML."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
            raise InputError(f"{path}: holds over the limit of {_MAX_UNPACKED >> 20} MiB unpacked")
        for name in archive.namelist():
            rows = cells = 0
            with archive.open(name) as member:
                while block := member.read(1 << 20):
                    rows += len(_FILLED_ROW.findall(block))
                    cells += block.count(b"<c ") + block.count(b"<si>")
                    check_lines(rows, path)
                    if cells > MAX_CELLS:
                        raise InputError(f"{path}: has more than the limit of {MAX_CELLS:,} cells")


def _lines(sheet: Any, place: str) -> list[Line]:
    # A read-only sheet's own rows leave out the merged cells, and pad each gap with empty rows.
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent

    @lru_cache(maxsize=1024)
    def format_of(style: int) -> str:
        return str(ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format)

    def rows() -> Iterator[Line]:
        for number, cells in parser.parse():
            filled = [
                cell for cell in cells if cell["value"] is not None and cell["data_type"] != "e"
            ]
            texts = [""] * max((cell["column"] for cell in filled), default=0)
            for cell in filled:
                texts[cell["column"] - 1] = cell_text(cell["value"], format_of(cell["style_id"]))
            yield number, texts

    with sheet._get_source() as source:
        dates = (book.epoch, book._date_formats, book._timedelta_formats)
        parser = WorkSheetParser(source, sheet._shared_strings, True, *dates)
        lines = gathered(rows(), place)
    width = max((len(cells) for _, cells in lines), default=0)
    for _, cells in lines:
        cells += [""] * (width - len(cells))
    _fill_merged(lines, parser.merged_cells.mergeCell if parser.merged_cells else ())
    return lines


def _fill_merged(lines: list[Line], merged: Any) -> None:
    """Give the rows under a merged cell its value. One that is merged sideways stays one cell."""
    places = {number: at for at, (number, _) in enumerate(lines)}
    for span in merged:
        top, column = places.get(span.min_row), span.min_col - 1
        if top is None or column >= len(lines[top][1]):
            continue
        for at in range(top + 1, len(lines)):
            number, cells = lines[at]
            if number > span.max_row or cells[column]:
                break
            cells[column] = lines[top][1][column]


def _number_text(value: float, number_format: str) -> str:
    before, figures, after = _parts(number_format)
    if not figures or not abs(value) < _LARGEST_SHOWN:
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    whole, _, fraction = figures.partition(".")
    number = Decimal(f"{value:.15g}") * (100 if "%" in before + after else 1)
    places = min(len(fraction.rstrip(",")), 9)
    number = number.quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    width = whole.count("0") + (places + 1 if places else 0)
    # No thousands are marked, and 1.250 is 1.25, so that no reader can take one for the other.
    text = f"{number:0{width}f}"
    text = text.removesuffix("0") if places == 3 else text
    return f"{before}{text}{after}".strip()


@lru_cache(maxsize=1024)
def _parts(number_format: str) -> tuple[str, str, str]:
    """Return what a format puts before a number, its figures, and what it puts after them."""
    before = figures = after = ""
    for currency, quoted, escaped, own, sign in _FORMAT.findall(number_format.split(";")[0]):
        if own and figures:  # A fraction, an exponent or a telephone number.
            return "", "", ""
        figures = figures or own
        if figures:
            after += currency + quoted + escaped + sign
        else:
            before += currency + quoted + escaped + sign
    return before, figures, after
