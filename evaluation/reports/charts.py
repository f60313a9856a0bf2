"""The geometry of a report's charts. Templates draw them as SVG."""

from typing import NamedTuple

from evaluation.reports.report import Row

WIDTH, HEIGHT = 420, 200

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

    def y(share: float) -> float:
        return round(_TOP + (1 - share) * (HEIGHT - _TOP - _BOTTOM), 1)

    step = (WIDTH - _LEFT - _RIGHT) / max(len(rows), 1)
    points = [
        Point(round(_LEFT + (i + 0.5) * step, 1), y(row.figures[measure].value), row)
        for i, row in enumerate(rows)
    ]
    highs = [f"{p.x},{y(p.row.figures[measure].high)}" for p in points]
    lows = [f"{p.x},{y(p.row.figures[measure].low)}" for p in reversed(points)]
    return LineChart(
        points,
        line=" ".join(f"{p.x},{p.y}" for p in points),
        band=" ".join([*highs, *lows]),
        ticks=[(y(percent / 100), f"{percent}%") for percent in range(0, 101, 25)],
    )
