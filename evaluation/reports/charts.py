"""The geometry of a report's charts. Templates draw them as SVG."""

import math
from typing import NamedTuple

from evaluation.reports.report import Row

WIDTH, HEIGHT = 420, 200

_LEAST_LOSS = 1e-4
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 16, 10, 26


class Point(NamedTuple):
    x: float
    y: float
    row: Row


class LineChart(NamedTuple):
    points: list[Point]
    line: str
    # The outline of the 95% intervals.
    band: str
    ticks: list[tuple[float, str]]
    left: int = _LEFT
    right: int = WIDTH - _RIGHT
    width: int = WIDTH
    height: int = HEIGHT


def line_chart(rows: list[Row], measure: str) -> LineChart:
    """Plot a share from 0 to 1 against the rows, in order."""
    step = (WIDTH - _LEFT - _RIGHT) / max(len(rows), 1)
    points = [
        Point(round(_LEFT + (i + 0.5) * step, 1), _y(row.figures[measure].value), row)
        for i, row in enumerate(rows)
    ]
    highs = [f"{p.x},{_y(p.row.figures[measure].high)}" for p in points]
    lows = [f"{p.x},{_y(p.row.figures[measure].low)}" for p in reversed(points)]
    return LineChart(
        points,
        line=" ".join(f"{p.x},{p.y}" for p in points),
        band=" ".join([*highs, *lows]),
        ticks=[(_y(percent / 100), f"{percent}%") for percent in range(0, 101, 25)],
    )


class LossChart(NamedTuple):
    line: str
    dots: list[tuple[float, float]]
    ticks: list[tuple[float, str]]
    left: int = _LEFT
    right: int = WIDTH - _RIGHT
    width: int = WIDTH
    height: int = HEIGHT


def loss_chart(losses: list[list[float]], dev_losses: list[list[float]], steps: int) -> LossChart:
    """Plot (step, loss) pairs. The scale is logarithmic, or the first steps would hide the rest."""
    logs = [math.log10(max(loss, _LEAST_LOSS)) for _, loss in (*losses, *dev_losses)] or [0]
    low, span = min(logs), max(max(logs) - min(logs), 0.01)

    def point(step: float, loss: float) -> tuple[float, float]:
        x = _LEFT + step / steps * (WIDTH - _LEFT - _RIGHT)
        return round(x, 1), _y((math.log10(max(loss, _LEAST_LOSS)) - low) / span)

    return LossChart(
        line=" ".join("{},{}".format(*point(*each)) for each in losses),
        dots=[point(*each) for each in dev_losses],
        ticks=[(_y(n / 4), f"{10 ** (low + span * n / 4):.3g}") for n in range(5)],
    )


def _y(share: float) -> float:
    return round(_TOP + (1 - share) * (HEIGHT - _TOP - _BOTTOM), 1)
