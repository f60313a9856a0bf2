"""Charts as image files for a paper, drawn by Matplotlib."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.names import on_paper_scale, title_of
from evaluation.reports.comparison import Comparison
from evaluation.reports.report import Report

IMAGE_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
# The tables of a report that have a chart: the measure drawn, and what it is called.
CHARTS = {
    "turns": ("accuracy", "Joint goal accuracy (%)"),
    "domains": ("accuracy", "Accuracy (%)"),
    "slots": ("f1", "F1 (%)"),
    "actions": ("f1", "F1 (%)"),
    "policy": ("f1", "Action F1 (%)"),
    "goals": ("success", "Success (%)"),
    "failures": ("share", "Share of all dialogues (%)"),
}

_COLOUR = "#00705a"
_WIDTH = 5.5
_MOST_BARS = 150
# Users' text is no formula, and publishers refuse Type 3 fonts.
_STYLE = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False}
# Matplotlib's settings belong to the whole process.
_drawing = threading.Lock()


def write_chart(table: str, ending: str, report: Report, file: BinaryIO) -> None:
    measure, label = CHARTS[table]
    rows = [row for row in report.tables[table] if row.support and measure in row.figures]
    figures = {row.name: row.figures[measure] for row in rows[:_MOST_BARS]}
    with _picture(ending, file, 3 if table == "turns" else _height(len(figures))) as picture:
        axes = picture.subplots()
        if table == "turns":
            values, lows, highs = _scaled(measure, figures)
            axes.fill_between(list(figures), lows, highs, color=_COLOUR, alpha=0.2, linewidth=0)
            axes.plot(list(figures), values, color=_COLOUR, marker="o")
            axes.set(xlabel="Turn", ylabel=label, ylim=(0, 102))
        else:
            _bars(axes, measure, dict(sorted(figures.items(), key=lambda each: each[1].value)))
            axes.set(xlabel=label, xlim=(0, 100))


def write_comparison(ending: str, comparison: Comparison, file: BinaryIO) -> None:
    count = max(len(comparison.metrics), 1)
    with _picture(ending, file, count * _height(len(comparison.systems))) as picture:
        for number, (metric, figures) in enumerate(comparison.metrics.items(), 1):
            axes = picture.add_subplot(count, 1, number)
            _bars(axes, metric, figures)
            axes.set(xlabel=title_of(metric))


def write_losses(ending: str, losses: dict[str, Sequence[Sequence[float]]], file: BinaryIO) -> None:
    """Draw named series of (step, loss)."""
    with _picture(ending, file, 3) as picture:
        axes = picture.subplots()
        for name, points in losses.items():
            axes.plot([step for step, _ in points], [loss for _, loss in points], label=name)
        axes.set(xlabel="Step", ylabel="Loss", yscale="log")
        axes.legend()


def _height(bars: int) -> float:
    return 0.7 + 0.22 * bars


def _scaled(metric: str, figures: dict[str, Figure]) -> list[list[float]]:
    return [
        [on_paper_scale(metric, getattr(each, part)) for each in figures.values()]
        for part in ("value", "low", "high")
    ]


def _bars(axes: Any, metric: str, figures: dict[str, Figure]) -> None:
    values, lows, highs = _scaled(metric, figures)
    axes.barh(list(figures), values, color=_COLOUR, alpha=0.6)
    axes.hlines(list(figures), lows, highs, color="black", linewidth=1)
    axes.set_ylim(len(figures) - 0.4, -0.6)


@contextmanager
def _picture(ending: str, file: BinaryIO, height: float) -> Iterator[Any]:
    # Imported here, as it takes longer than scoring a whole split.
    import matplotlib.figure

    with _drawing, matplotlib.rc_context(_STYLE):
        picture = matplotlib.figure.Figure((_WIDTH, height), layout="constrained")
        yield picture
        picture.savefig(file, format=ending, dpi=200)
