"""Reports as LaTeX tables, for the booktabs package."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from evaluation.metrics.names import TITLES, on_paper_scale
from evaluation.reports.reading import current_report
from evaluation.reports.tables import Best, Cell, Table, in_words
from evaluation.runs.models import Run

_SPELT_OUT = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def write_latex(run: Run, file: BinaryIO) -> None:
    report = current_report(run)
    rows = []
    for name, f in (report.metrics | report.human.metrics).items():
        value, low, high = (on_paper_scale(name, number) for number in (f.value, f.low, f.high))
        interval, coverage = f"[{low:.1f}, {high:.1f}]", report.coverage.label(f.dialogues)
        rows.append((TITLES.get(name, name), f"{value:.1f}", interval, coverage))
    note = "Shares are percentages; intervals come from resampling dialogues."
    table = Table("", report.caption, ("Metric", "Value", "95% interval", "Coverage"), rows, note)
    notes = [*(f"{name}: {value}" for name, value in report.run.items()), *report.warnings]
    notes += [f"Cite: {paper}" for paper in report.citations]
    write_tables([table], notes, file)


def write_tables(tables: Iterable[Table], notes: Iterable[str], file: BinaryIO) -> None:
    lines = [*(f"% {' '.join(note.split())}" for note in notes), r"% Needs \usepackage{booktabs}"]
    for table in tables:
        columns = "".join("r" if has_figures else "l" for _, has_figures in table.headings)
        caption = f"{table.title.rstrip('.')}. {table.note}"
        lines += [
            r"\begin{table}",
            r"  \centering",
            rf"  \begin{{tabular}}{{{columns}}}",
            r"    \toprule",
            _row(table.columns),
            r"    \midrule",
            *map(_row, table.rows),
            r"    \bottomrule",
            r"  \end{tabular}",
            rf"  \caption{{{_escaped(caption)}}}",
            r"\end{table}",
        ]
    file.write("\n".join([*lines, ""]).encode())


def _row(cells: Iterable[Cell]) -> str:
    # At a row's start, these would be read as options of the line break before it.
    row = re.sub(r"^(?=[\[*])", "{}", " & ".join(map(_cell, cells)))
    return rf"    {row} \\"


def _cell(cell: Cell) -> str:
    text, span = map(_escaped, in_words(cell))
    if isinstance(cell, Best):
        return rf"\textbf{{{text}}} {span}".strip()
    return f"{text} ({span})" if span else text


def _escaped(text: str) -> str:
    return re.sub(
        r"[\\~^<>|&%$#_{}]", lambda m: _SPELT_OUT.get(m[0], "\\" + m[0]), " ".join(text.split())
    )
