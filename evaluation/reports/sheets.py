"""Reports for spreadsheets: CSV and XLSX. Users' text stays text in both."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

import msgspec

from dialogue_engine.dialogue import Turn
from evaluation.reports.reading import current_report, exported_turns
from evaluation.reports.report import Report
from evaluation.runs.models import Run

Cells = Sequence[str | int | float | bool | None]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS = 1_000_000


def figure_rows(report: Report) -> Iterator[Cells]:
    yield "metric", "value", "low", "high", "coverage", "section", "of", "support", "note"
    for section, figures in (("metrics", report.metrics), ("human", report.human.metrics)):
        for name, f in figures.items():
            coverage = report.coverage.label(f.dialogues)
            yield name, f.value, f.low, f.high, coverage, section, None, f.dialogues, None
    for section, rows in report.tables.items():
        for row in rows:
            for name, f in row.figures.items():
                coverage = report.coverage.label()
                yield name, f.value, f.low, f.high, coverage, section, row.name, row.support, None
    notes: list[tuple[str, str | None, str | int | None]] = [
        *(("unavailable", name, reason) for name, reason in report.unavailable.items()),
        *(("warnings", None, warning) for warning in report.warnings),
        *(("invented slots", name, turns) for name, turns in report.invented_slots.items()),
        *(("run", name, value) for name, value in report.run.items()),
    ]
    for section, about, note in notes:
        yield None, None, None, None, None, section, about, None, note


def turn_rows(run: Run) -> Iterator[Cells]:
    sides = [f"{side}{label}" for side in ("", "gold_") for label in ("state", "acts", "response")]
    yield "dialogue", "turn", "utterance", "state_right", *sides, "judgements"
    for each in exported_turns(run):
        place = (each.dialogue.id, each.number, each.turn.utterance, each.state_right)
        yield *place, *_labels(each.turn), *_labels(each.gold), as_json(each.judgements or None)


def write_csv(run: Run, file: BinaryIO) -> None:
    write_rows(figure_rows(current_report(run)), file)


def write_turns_csv(run: Run, file: BinaryIO) -> None:
    write_rows(turn_rows(run), file)


def write_xlsx(run: Run, file: BinaryIO) -> None:
    write_book({"Figures": figure_rows(current_report(run)), "Turns": turn_rows(run)}, file)


def write_book(sheets: dict[str, Iterator[Cells]], file: BinaryIO) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        for title, rows in sheets.items():
            header = next(rows)
            for number, cells in enumerate(rows):
                page, line = divmod(number, _SHEET_ROWS)
                if not line:
                    sheet = book.add_worksheet(f"{title} {page + 1}" if page else title)
                    sheet.set_column(0, len(header) - 1, 22)
                    sheet.freeze_panes(1, 0)
                    sheet.write_row(0, 0, header, bold)
                for column, cell in enumerate(cells):
                    # write() would still take "{=...}" for a formula.
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(line + 1, column, cell)


def write_rows(rows: Iterable[Cells], file: BinaryIO) -> None:
    # The byte order mark makes Excel read UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text).writerows(map(_as_text, cells) for cells in rows)
    text.detach()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _labels(turn: Turn) -> Cells:
    acts = None if turn.acts is None else "; ".join(map(str, turn.acts))
    return as_json(turn.state), acts, turn.response or turn.delexicalised


def as_json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()
