"""A report as a LaTeX table, for the booktabs package."""

import re
from typing import BinaryIO

from evaluation.metrics.names import TITLES, on_paper_scale
from evaluation.reports.reading import current_report
from evaluation.runs.models import Run

_SPELT_OUT = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}


def write_latex(run: Run, file: BinaryIO) -> None:
    report = current_report(run)
    notes = [*(f"{name}: {value}" for name, value in report.run.items()), *report.warnings]
    rows = []
    for name, f in (report.metrics | report.human.metrics).items():
        value, low, high = (on_paper_scale(name, number) for number in (f.value, f.low, f.high))
        coverage = _escaped(report.coverage.label(f.dialogues))
        title = _escaped(TITLES.get(name, name))
        rows.append(rf"    {title} & {value:.1f} & [{low:.1f}, {high:.1f}] & {coverage} \\")
    caption = f"{report.caption} Shares are percentages; intervals come from resampling dialogues."
    lines = [
        *(f"% {' '.join(note.split())}" for note in notes),
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"  \centering",
        r"  \begin{tabular}{lrcl}",
        r"    \toprule",
        r"    Metric & Value & 95\% interval & Coverage \\",
        r"    \midrule",
        *rows,
        r"    \bottomrule",
        r"  \end{tabular}",
        rf"  \caption{{{_escaped(caption)}}}",
        r"\end{table}",
    ]
    file.write("\n".join([*lines, ""]).encode())


def _escaped(text: str) -> str:
    return re.sub(
        r"[\\~^<>&%$#_{}]", lambda m: _SPELT_OUT.get(m[0], "\\" + m[0]), " ".join(text.split())
    )
