"""Reports for spreadsheets: CSV and XLSX. Users' text stays text in both."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from dialogue_engine.dialogue import Turn
from evaluation.reports.reading import current_report, exported_turns
from evaluation.reports.report import Report
from evaluation.reports.workbook import Cells, write_book
from evaluation.runs.models import Run

# A spreadsheet skips blanks before a formula's sign, and in some languages takes its wide form.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\u200b\ufeff]*[-=+@\uff0d\uff1d\uff0b\uff20]")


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
        *(("citations", None, paper) for paper in report.citations),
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


def write_rows(rows: Iterable[Cells], file: BinaryIO) -> None:
    # The byte order mark makes Excel read UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text).writerows(map(_as_text, cells) for cells in rows)
    text.detach()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell)
    return f"'{cell}" if is_formula else cell


def _labels(turn: Turn) -> Cells:
    acts = None if turn.acts is None else "; ".join(map(str, turn.acts))
    return as_json(turn.state), acts, turn.response or turn.delexicalised


def as_json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()
