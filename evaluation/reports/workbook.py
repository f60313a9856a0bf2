"""Writing rows as an Excel workbook. Text stays text, and none of it is lost.

It writes the XML itself (ECMA-376, part 1, chapter 18), as a library that is called for each
cell needs many times as long for a run's turns.
"""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from io import TextIOWrapper
from itertools import chain, count, islice
from typing import BinaryIO

Cells = Sequence[str | int | float | bool | None]

_SHEET_ROWS = 1_000_000
# Excel counts a cell's length in UTF-16, where a character can take two places.
_LONGEST, _PART = 32_767, 16_000
_CONTINUED = "Long cells"

# What XML cannot hold is written as _x0007_, and so text of that shape needs escaping too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# The second style is the header's, in bold.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="2"><xf/><xf fontId="1" applyFont="1"/></cellXfs><cellStyles count="1">'
    '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
    'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)


def write_book(sheets: dict[str, Iterator[Cells]], file: BinaryIO) -> None:
    """Each sheet's first row is its header. A text too long for a cell goes on in a last sheet."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        book = _Book(archive)
        for title, rows in sheets.items():
            book.add(title, next(rows), rows)
        if book.rests:
            book.add(_CONTINUED, ("sheet", "row", "column", "text"), iter(book.rests))
        for name, content in _other_parts(book.titles).items():
            archive.writestr(name, content)


class _Book:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.titles: list[str] = []
        self.rests: list[Cells] = []

    def add(self, title: str, header: Cells, rows: Iterator[Cells]) -> None:
        """Add a sheet, or several if it has more rows than one can hold."""
        self._add_sheet(title, header, islice(rows, _SHEET_ROWS))
        for page in count(2):
            if (first := next(rows, None)) is None:
                return
            rest = islice(rows, _SHEET_ROWS - 1)
            self._add_sheet(f"{title} {page}", header, chain([first], rest))

    def _add_sheet(self, title: str, header: Cells, rows: Iterable[Cells]) -> None:
        self.titles.append(title)
        columns = [_column(number) for number in range(len(header))]
        widths = f'<cols><col min="1" max="{len(header)}" width="22" customWidth="1"/></cols>'
        part = self._archive.open(f"xl/sheet{len(self.titles)}.xml", "w")
        with TextIOWrapper(part, "utf-8", newline="") as sheet:
            sheet.write(f"<worksheet {_MAIN}>{_FROZEN_HEADER}{widths}<sheetData>")
            for line, cells in enumerate(chain([header], rows), 1):
                after = f'{line}" s="1"' if line == 1 else f'{line}"'
                written = [
                    f'<c r="{column}{after}{self._content(cell, line, name)}</c>'
                    for column, name, cell in zip(columns, header, cells, strict=False)
                    if cell is not None
                ]
                sheet.write(f'<row r="{line}">{"".join(written)}</row>')
            sheet.write("</sheetData></worksheet>")

    def _content(self, cell: str | float, line: int, name: str | float | None) -> str:
        if isinstance(cell, bool):
            return f' t="b"><v>{cell:d}</v>'
        if not isinstance(cell, str):
            return f"><v>{cell}</v>" if math.isfinite(cell) else ">"
        if len(cell) > _PART and len(cell.encode("utf-16-le", "replace")) > 2 * _LONGEST:
            parts = (cell[start : start + _PART] for start in range(_PART, len(cell), _PART))
            self.rests += ((self.titles[-1], line, name, part) for part in parts)
            cell = f"{cell[:_PART]} [continued in the sheet {_CONTINUED}]"
        if "_x" in cell or not cell.isprintable():
            cell = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell)
        text = cell.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _column(number: int) -> str:
    """Return A for 0, Z for 25 and AA for 26."""
    before, letter = divmod(number, 26)
    return (_column(before - 1) if before else "") + chr(ord("A") + letter)


def _other_parts(titles: Sequence[str]) -> dict[str, str]:
    sheets = [(f"sheet{number}.xml", "worksheet") for number in range(1, len(titles) + 1)]
    parts = [*sheets, ("styles.xml", "styles")]
    listed = "".join(
        f'<sheet name="{escape(title)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, title in enumerate(titles, 1)
    )
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in (*parts, ("workbook.xml", "sheet.main"))
    )
    return {
        "xl/styles.xml": _STYLES,
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">'
        f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "_rels/.rels": _relations([("xl/workbook.xml", "officeDocument")]),
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
    }


def _relations(targets: Sequence[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
