"""A titled table of results, which every report format can draw."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluation.metrics.bootstrap import Figure


class Share(NamedTuple):
    """A part of a whole. It is stored from 0 to 1, and shown as a percentage."""

    value: float
    low: float | None = None
    high: float | None = None


class Best(NamedTuple):
    """A figure that is already in words, and is set in bold."""

    text: str
    interval: str = ""


Cell = str | int | float | Share | Figure | Best | None


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    # Whether it is shown without rows, for the sake of its note.
    stands_empty: bool = False

    @property
    def headings(self) -> list[tuple[str, bool]]:
        """Each column, and whether it holds figures."""
        first = self.rows[0] if self.rows else self.columns
        return [
            (c, not isinstance(cell, str | Best))
            for c, cell in zip(self.columns, first, strict=True)
        ]

    def as_builtins(self) -> dict[str, Any]:
        rows = [dict(zip(self.columns, map(_as_builtins, row), strict=True)) for row in self.rows]
        return {"title": self.title, "note": self.note, "rows": rows}


def shown(tables: Iterable[Table]) -> list[Table]:
    return [table for table in tables if table.rows or table.stands_empty]


def share(figure: Figure | None) -> Share | None:
    return Share(figure.value, figure.low, figure.high) if figure else None


def number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 6)


def in_words(cell: Cell) -> tuple[str, str]:
    """Return a cell's text, and that of its interval."""
    if isinstance(cell, Best):
        return cell
    if isinstance(cell, Share):
        interval = f"{100 * cell.low:.1f} to {100 * cell.high:.1f}" if cell.high else ""  # type: ignore[operator]
        return f"{100 * cell.value:.1f}%", interval
    if isinstance(cell, Figure):
        return f"{cell.value:.2f}", f"{cell.low:.2f} to {cell.high:.2f}"
    if isinstance(cell, float):
        return f"{cell:.2f}", ""
    return "undefined" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell, ""


def long_rows(tables: Iterable[Table]) -> Iterator[tuple[Any, ...]]:
    """Yield a row for each figure, which is how one sheet holds tables of several shapes."""
    yield "table", "of", "measure", "value", "low", "high"
    for table in tables:
        for row in table.rows:
            name = " / ".join(cell for cell in row if isinstance(cell, str))
            for column, cell in zip(table.columns, row, strict=True):
                if isinstance(cell, Share | Figure):
                    yield table.key, name, column, cell.value, cell.low, cell.high
                elif not isinstance(cell, str):
                    yield table.key, name, column, cell
        if table.note:
            yield table.key, None, "note", table.note


def _as_builtins(cell: Cell) -> object:
    if isinstance(cell, Share | Figure):
        whole = {"value": cell.value, "low": cell.low, "high": cell.high}
        return cell.value if cell.low is None else whole
    return cell
