"""The formats that a comparison downloads in."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import BinaryIO

import msgspec

from evaluation.metrics.names import title_of
from evaluation.reports import latex, plots
from evaluation.reports.comparison import Comparison, in_print
from evaluation.reports.formats import Format
from evaluation.reports.sheets import write_rows
from evaluation.reports.tables import Best, Cell, Table
from evaluation.reports.workbook import Cells

TESTS_NOTE = (
    "Each difference is the first less the second, from a paired bootstrap over dialogues. "
    "Holm's method corrects each p for the number of tests."
)


def tables_of(comparison: Comparison) -> list[Table]:
    def row(system: str) -> list[Cell]:
        return [
            system,
            *(
                Best(value, interval) if is_best else f"{value} {interval}".strip()
                for value, interval, is_best in comparison.cells(system)
            ),
        ]

    columns = ["System", *map(title_of, comparison.metrics)]
    tests = [
        (
            title_of(test.metric),
            test.first,
            test.second,
            " ".join(in_print(test.metric, test.difference)),
            test.printed_p[0],
            Best(test.printed_p[1]) if test.is_significant else test.printed_p[1],
        )
        for test in comparison.tests
    ]
    rows = [row(system) for system in comparison.systems]
    headings = ("Metric", "First", "Second", "Difference", "p", "Corrected p")
    return [
        Table("systems", comparison.caption, columns, rows, " ".join(comparison.notes)),
        Table("tests", "Paired tests", headings, tests, TESTS_NOTE),
    ]


def as_markdown(comparison: Comparison) -> str:
    def line(cells: Sequence[Cell]) -> str:
        texts = (
            f"**{cell.text}** {cell.interval}".strip() if isinstance(cell, Best) else _plain(cell)
            for cell in cells
        )
        return f"| {' | '.join(texts)} |"

    blocks = []
    for table in tables_of(comparison):
        lines = [line(table.columns), "|---" * len(table.columns) + "|", *map(line, table.rows)]
        blocks += ["\n".join(lines), _plain(f"{table.title.rstrip('.')}. {table.note}")]
    return "\n\n".join(blocks) + "\n"


def _plain(text: object) -> str:
    """A bracket alone is no link, so an interval stays easy to read."""
    return re.sub(r"[\\`*_|&~]|<(?!\d)|(?<=\])[(\[]", r"\\\g<0>", " ".join(str(text).split()))


def _write_markdown(comparison: Comparison, file: BinaryIO) -> None:
    file.write(as_markdown(comparison).encode())


def _write_latex(comparison: Comparison, file: BinaryIO) -> None:
    latex.write_tables(tables_of(comparison), (), file)


def _write_json(comparison: Comparison, file: BinaryIO) -> None:
    file.write(msgspec.json.format(msgspec.json.encode(comparison)) + b"\n")


def _write_csv(comparison: Comparison, file: BinaryIO) -> None:
    write_rows(_csv_rows(comparison), file)


def _csv_rows(comparison: Comparison) -> Iterator[Cells]:
    yield "system", "metric", "value", "low", "high", "best", "less", "p", "corrected_p", "note"
    for row in comparison.rows():
        yield [row[key] for key in ("system", "metric", "value", "low", "high", "best")]
    for test in comparison.tests:
        gap = test.difference
        p_values = test.p_value, test.corrected_p_value
        yield test.first, test.metric, gap.value, gap.low, gap.high, None, test.second, *p_values
    yield from ([*[None] * 9, note] for note in comparison.notes)


FORMATS: dict[str, Format[Comparison]] = {
    "tex": Format("LaTeX", "application/x-tex", _write_latex),
    "md": Format("Markdown", "text/markdown; charset=utf-8", _write_markdown),
    "csv": Format("CSV", "text/csv; charset=utf-8", _write_csv),
    "json": Format("JSON", "application/json", _write_json),
    **{
        ending: Format(f"Chart ({ending.upper()})", kind, partial(plots.write_comparison, ending))
        for ending, kind in plots.IMAGE_TYPES.items()
    },
}
