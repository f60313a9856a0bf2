"""A study in each of the report formats. Only the list of who to pay has names."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, BinaryIO

import msgspec
from django.conf import settings

from evaluation.reports import latex, page, sheets, tables
from evaluation.reports.formats import FORMATS, Format
from evaluation.reports.workbook import Cells, write_book
from evaluation.studies import rows
from evaluation.studies.methods import methods_paragraph
from evaluation.studies.models import Study
from evaluation.studies.plans import plan_of
from evaluation.studies.quality import quality_tables
from evaluation.studies.ratings import ratings_of
from evaluation.studies.results import result_tables


class _Results:
    def __init__(self, study: Study) -> None:
        self.study, self.ratings = study, ratings_of(study)
        self.tables = tables.shown([*result_tables(self.ratings), *quality_tables(self.ratings)])

    @cached_property
    def design(self) -> dict[str, Any]:
        study = self.study
        return {
            "study": study.name,
            "kind": study.kind,
            "source": study.source,
            "sample": len(self.ratings.items),
            "overlap": study.overlap,
            "seed": study.seed,
            "instructions": study.instructions,
            "portal_version": settings.VERSION,
            "methods": methods_paragraph(self.ratings, self.tables),
        }

    def figure_rows(self) -> Iterator[Cells]:
        yield from tables.long_rows(self.tables)
        yield from (("design", name, None, value) for name, value in self.design.items())


def _write_json(study: Study, file: BinaryIO) -> None:
    results = _Results(study)
    content = {"format": 1, "design": results.design, "questions": study.asked}
    content["tables"] = {table.key: table.as_builtins() for table in results.tables}
    file.write(msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def _write_jsonl(study: Study, file: BinaryIO) -> None:
    header = {"design": _Results(study).design, "questions": study.asked}
    file.write(msgspec.json.encode(header) + b"\n")
    file.writelines(msgspec.json.encode(row) + b"\n" for row in rows.answers_of(study))


def _write_html(study: Study, file: BinaryIO) -> None:
    results = _Results(study)
    context = {"study": study, "tables": results.tables, "design": results.design}
    page.write_standalone("studies/file.html", context, file)


def _write_latex(study: Study, file: BinaryIO) -> None:
    results = _Results(study)
    notes = [f"{name}: {value}" for name, value in results.design.items()]
    latex.write_tables(results.tables, notes, file)


def _write_xlsx(study: Study, file: BinaryIO) -> None:
    results = _Results(study)
    book = {
        "Figures": results.figure_rows(),
        "Answers": rows.answer_rows(study),
        "Items": rows.item_rows(results.ratings),
    }
    write_book(book, file)


def _write_methods(study: Study, file: BinaryIO) -> None:
    file.write(f"{_Results(study).design['methods']}\n".encode())


def _write_plan(study: Study, file: BinaryIO) -> None:
    file.write(msgspec.yaml.encode(plan_of(study)))


def _like(ending: str, write: Callable[[Study, BinaryIO], None], title: str = "") -> Format[Study]:
    return Format(title or FORMATS[ending].title, FORMATS[ending].content_type, write)


def _csv(rows_of: Callable[[Study], Iterator[Cells]], title: str = "") -> Format[Study]:
    return _like("csv", lambda study, file: sheets.write_rows(rows_of(study), file), title)


STUDY_FORMATS = {
    "html": _like("html", _write_html),
    "json": _like("json", _write_json),
    "csv": _csv(lambda study: _Results(study).figure_rows()),
    "xlsx": _like("xlsx", _write_xlsx, "Figures, answers and items (Excel)"),
    "tex": _like("tex", _write_latex, "Tables (LaTeX)"),
    "jsonl": _like("jsonl", _write_jsonl, "Every answer (JSON Lines)"),
    "answers.csv": _csv(rows.answer_rows, "Every answer (CSV)"),
    "items.csv": _csv(lambda study: rows.item_rows(ratings_of(study)), "Every item (CSV)"),
    "methods.txt": Format("Methods paragraph (text)", "text/plain; charset=utf-8", _write_methods),
    "design.yaml": Format("Design (YAML)", "application/yaml", _write_plan),
    "participants.csv": _csv(rows.participant_rows, "Who to pay, with names and ids (CSV)"),
}


def formats_of(study: Study) -> dict[str, Format[Study]]:
    """The study of chats and queues has no design, and no one to pay."""
    absent = ("design.yaml", "participants.csv") if study.is_queue else ()
    return {ending: each for ending, each in STUDY_FORMATS.items() if ending not in absent}
