"""How figures read on a page."""

from datetime import timedelta
from typing import Any

from django import template
from django.utils.html import format_html

from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.names import HEADLINE, OF_A_QUESTION, is_share, on_paper_scale, title_of
from evaluation.reports.report import Coverage
from evaluation.reports.tables import Best, Cell, in_words

register = template.Library()


@register.filter
def metric_title(name: str) -> str:
    return title_of(name)


@register.filter
def value(figure: Figure, name: str = "") -> str:
    return _written(figure.value, name) + ("%" if is_share(name) else "")


@register.filter
def interval(figure: Figure, name: str = "") -> str:
    return f"{_written(figure.low, name)} to {_written(figure.high, name)}"


def _written(number: float, name: str) -> str:
    places = 4 if name == "mean_cost" else 2 if name.startswith(OF_A_QUESTION) else 1
    return f"{on_paper_scale(name, number):,.{places}f}"


@register.filter
def points(number: float, name: str = "") -> str:
    return f"{on_paper_scale(name, number):+.1f}"


@register.filter
def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


@register.filter
def coverage_note(dialogues: int, of: int) -> str:
    return Coverage(dialogues, of).note()


@register.filter
def duration(time: timedelta) -> str:
    seconds = max(1, round(time.total_seconds()))
    return f"{seconds} s" if seconds < 90 else f"{round(seconds / 60)} min"


@register.filter
def lookup(mapping: dict[str, Any] | None, key: str) -> Any:
    return (mapping or {}).get(key)


@register.filter
def is_headline(name: str) -> bool:
    return name in HEADLINE


@register.filter
def table_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return format_html("<td>{}</td>", cell)
    if isinstance(cell, Best):
        return format_html("<td><strong>{}</strong> {}</td>", *cell)
    return format_html(
        '<td class="number">{} <small class="muted">{}</small></td>', *in_words(cell)
    )
