"""A report as a page: inside the site, or as one self-contained HTML file."""

from pathlib import Path
from typing import Any, BinaryIO

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from evaluation.metrics.names import HEADLINE
from evaluation.reports.charts import line_chart
from evaluation.reports.reading import current_report
from evaluation.runs.models import Run

_STYLES = ("vendor/pico.jade.min.css", "site.css", "report.css")
_CARDS = 4


def page_context(run: Run) -> dict[str, Any]:
    report = current_report(run)
    headline = [name for name in HEADLINE if name in report.metrics][:_CARDS]
    tables = report.tables
    return {
        "run": run,
        "report": report,
        "headline": {name: report.metrics[name] for name in headline},
        "by_turn": line_chart(tables.get("turns", []), "accuracy"),
        "slots": sorted(
            (r for r in tables.get("slots", ()) if r.support), key=lambda r: r.figures["f1"].value
        ),
        "actions": sorted(tables.get("actions", ()), key=lambda row: -row.support),
    }


def write_html(run: Run, file: BinaryIO) -> None:
    write_standalone("reports/run_file.html", page_context(run), file)


def write_standalone(template: str, context: dict[str, Any], file: BinaryIO) -> None:
    styles = "\n".join(Path(str(finders.find(name))).read_text("utf-8") for name in _STYLES)
    file.write(render_to_string(template, context | {"styles": styles}).encode())
