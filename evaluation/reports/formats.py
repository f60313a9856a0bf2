"""The formats that a run downloads in, by the ending of the file's name."""

from collections.abc import Callable
from functools import partial
from typing import BinaryIO, Generic, NamedTuple, TypeVar

import msgspec

from dialogue_engine.corpora import jsonl, predictions
from dialogue_engine.errors import InputError
from dialogue_engine.extensions import extensions
from evaluation.reports import latex, page, plots, sheets
from evaluation.reports.reading import current_report, exported_turns
from evaluation.runs.models import Run
from evaluation.runs.storage import load
from evaluation.runs.transcripts import write_messages

T = TypeVar("T")


class Format(NamedTuple, Generic[T]):
    title: str
    content_type: str
    write: Callable[[T, BinaryIO], None]


def write_json(run: Run, file: BinaryIO) -> None:
    report = msgspec.to_builtins(current_report(run))
    # A metric is its value and interval alone. How many dialogues it rests on stands apart.
    report["metric_dialogues"] = {name: f.pop("dialogues") for name, f in report["metrics"].items()}
    file.write(msgspec.json.format(msgspec.json.encode(report)) + b"\n")


def write_jsonl(run: Run, file: BinaryIO) -> None:
    corpus = run.corpus
    header = jsonl.Header(
        1, corpus.family, corpus.credit, [*corpus.schema.values()], run.report.run
    )
    file.write(msgspec.json.encode(header) + b"\n")
    for each in exported_turns(run):
        notes = {"gold": each.gold, "state_right": each.state_right, "judgements": each.judgements}
        file.write(jsonl.write_line(each.dialogue, each.number, each.turn, notes))


def write_predictions(run: Run, file: BinaryIO) -> None:
    """Write SGD's own format for SGD, and mwzeval's for all else."""
    family, pairs = run.corpus.family, (stored.pair for stored in load(run))
    file.write(
        predictions.write_sgd(pairs)
        if family == "sgd"
        else predictions.write_mwzeval(pairs, family)
    )


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

FORMATS = {
    "html": Format("Report page (HTML)", "text/html; charset=utf-8", page.write_html),
    "json": Format("Report (JSON)", "application/json", write_json),
    "csv": Format("Figures (CSV)", "text/csv; charset=utf-8", sheets.write_csv),
    "xlsx": Format("Figures and turns (Excel)", _XLSX, sheets.write_xlsx),
    "tex": Format("Table (LaTeX)", "application/x-tex", latex.write_latex),
    "jsonl": Format("Every turn (JSON Lines)", "application/jsonl", write_jsonl),
    "turns.csv": Format("Every turn (CSV)", "text/csv; charset=utf-8", sheets.write_turns_csv),
    "messages.jsonl": Format(
        "Conversations (OpenAI messages)", "application/jsonl", write_messages
    ),
    "predictions.json": Format(
        "Predictions (mwzeval or SGD)", "application/json", write_predictions
    ),
}


def _write_chart(table: str, ending: str, run: Run, file: BinaryIO) -> None:
    if table not in run.report.tables:
        raise InputError(f"the run {run} has no chart of {table}")
    plots.write_chart(table, ending, run.report, file)


FORMATS |= extensions("formats")
# As in `slots.pdf`.
CHART_FORMATS = {
    f"{table}.{ending}": Format(ending.upper(), kind, partial(_write_chart, table, ending))
    for table in plots.CHARTS
    for ending, kind in plots.IMAGE_TYPES.items()
}


def charts_of(run: Run) -> dict[str, Format[Run]]:
    tables = run.report.tables
    return {name: each for name, each in CHART_FORMATS.items() if name.partition(".")[0] in tables}


def report_format(file_name: str) -> Format[Run]:
    """Return the format that a report's name asks for."""
    reports = {ending: each for ending, each in FORMATS.items() if ending != "predictions.json"}
    return format_named(file_name, reports | CHART_FORMATS)


def format_named(file_name: str, formats: dict[str, Format[T]]) -> Format[T]:
    for ending in sorted(formats, key=len, reverse=True):
        if f".{file_name.lower()}".endswith(f".{ending}"):
            return formats[ending]
    raise InputError(f"{file_name}: a report's name must end in .{', .'.join(formats)}")
