"""How figures read on a page."""

from datetime import timedelta
from typing import Any

from django import template
from django.utils.html import format_html

from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.names import HEADLINE, TITLES, is_share, on_paper_scale
from evaluation.reports.report import Coverage
from evaluation.reports.tables import Cell, in_words

register = template.Library()


@register.filter
def metric_title(name: str) -> str:
    return TITLES.get(name, name)


@register.filter
def value(figure: Figure, name: str = "") -> str:
    return f"{on_paper_scale(name, figure.value):.1f}{'%' * is_share(name)}"


@register.filter
def interval(figure: Figure, name: str = "") -> str:
    return f"{on_paper_scale(name, figure.low):.1f} to {on_paper_scale(name, figure.high):.1f}"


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
    return format_html(
        '<td class="number">{} <small class="muted">{}</small></td>', *in_words(cell)
    )
