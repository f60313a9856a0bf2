"""Writing rows as an Excel workbook. Text stays text, and none of it is lost."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

Cells = Sequence[str | int | float | bool | None]

_SHEET_ROWS = 1_000_000
# Excel counts a cell's length in UTF-16, where a character can take two places.
_LONGEST, _PART = 32_767, 16_000
_CONTINUED = "Long cells"


def write_book(sheets: dict[str, Iterator[Cells]], file: BinaryIO) -> None:
    """Each sheet's first row is its header. A text too long for a cell goes on in a last sheet."""
    import xlsxwriter

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    rests: list[Cells] = []
    with xlsxwriter.Workbook(file, options) as book:
        for title, rows in sheets.items():
            _write_sheet(book, title, rows, rests)
        if rests:
            _write_sheet(book, _CONTINUED, iter([("sheet", "row", "column", "text"), *rests]), [])


def _write_sheet(book: Any, title: str, rows: Iterator[Cells], rests: list[Cells]) -> None:
    header = next(rows)
    sheet = _add_sheet(book, title, header)
    for number, cells in enumerate(rows):
        page, line = divmod(number, _SHEET_ROWS)
        if page and not line:
            sheet = _add_sheet(book, f"{title} {page + 1}", header)
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write(line + 1, column, cell)
                continue
            if len(cell) > _PART and len(cell.encode("utf-16-le")) > 2 * _LONGEST:
                parts = (cell[start : start + _PART] for start in range(_PART, len(cell), _PART))
                rests += ((sheet.name, line + 2, header[column], part) for part in parts)
                cell = f"{cell[:_PART]} [continued in the sheet {_CONTINUED}]"
            sheet.write_string(line + 1, column, cell)  # write() would take "{=...}" for a formula.


def _add_sheet(book: Any, title: str, header: Cells) -> Any:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    sheet.set_column(0, len(header) - 1, 22)
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(header):
        sheet.write_string(0, column, name, bold)
    return sheet
