from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from evaluation.outputs import write_output
from evaluation.reports.comparison_formats import FORMATS, as_markdown
from evaluation.reports.formats import format_named
from evaluation.runs.comparison import compare_runs
from evaluation.runs.models import Run
from portal.management.base import PortalCommand
from portal.management.outputs import check_outputs


class Command(PortalCommand):
    help = "Set two or more runs in one table, with intervals and paired tests."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("runs", nargs="+", metavar="RUN", help="a run's number or name")
        about = "a metric's name, or all; repeat for several (default: the headline ones)"
        add("--metric", action="append", default=[], help=about)
        about = f"ending in .{', .'.join(FORMATS)}; repeat for several"
        add("--out", type=Path, action="append", default=[], metavar="REPORT", help=about)

    def handle(self, **options: Any) -> None:
        outputs = [(path, format_named(path.name, FORMATS)) for path in options["out"]]
        check_outputs(options["out"], [])
        runs = [Run.objects.named(name) for name in options["runs"]]
        comparison = compare_runs(runs, options["metric"])
        self.stdout.write(as_markdown(comparison))
        for path, format in outputs:
            write_output(path, partial(format.write, comparison))
