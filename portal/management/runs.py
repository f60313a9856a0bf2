"""What the commands that make runs share: working without a server, and writing the results."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from dialogue_engine.corpora.predictions import read_references
from dialogue_engine.dialogue import SPLITS
from dialogue_engine.errors import InputError
from dialogue_engine.replay import PROTOCOLS
from evaluation.catalog.models import Corpus, Pack
from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.names import OF_A_QUESTION, TITLES
from evaluation.outputs import write_output
from evaluation.reports.formats import FORMATS, report_format
from evaluation.reports.reading import current_report
from evaluation.runs.models import Run
from portal.management.base import PortalCommand
from portal.management.outputs import check_outputs


class ReportCommand(PortalCommand):
    """Makes a run, prints its figures, and writes its report."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        about = "in the format that its extension names; repeat for several"
        add("--out", type=Path, action="append", default=[], metavar="REPORT", help=about)
        add("--predictions", type=Path, metavar="FILE", help="in mwzeval's format, or SGD's")
        for option in ("--at-least", "--at-most"):
            about = "end with status 1 unless the metric is so; repeat for several"
            add(
                option,
                type=_threshold,
                action="append",
                default=[],
                metavar="METRIC=VALUE",
                help=about,
            )

    def make(self, options: dict[str, Any]) -> Run:
        """Return a finished run."""
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        outputs = [(path, report_format(path.name)) for path in options["out"]]
        if options["predictions"]:
            outputs.append((options["predictions"], FORMATS["predictions.json"]))
        inputs = [options[name] for name in ("file", "references") if options.get(name)]
        check_outputs([path for path, _ in outputs], inputs)
        run = self.make(options)
        self._show(run)
        for path, format in outputs:
            write_output(path, partial(format.write, run))
        if missed := list(_missed(current_report(run).metrics, options)):
            raise InputError("; ".join(missed))

    def _show(self, run: Run) -> None:
        report = current_report(run)
        self.stdout.write(f"Run {run.pk}: {report.caption}")
        for name, f in report.metrics.items():
            interval, note = f"[{f.low:.4f}, {f.high:.4f}]", report.coverage.note(f.dialogues)
            self.stdout.write(f"  {name:36}{f.value:9.4f}  {interval}  {note}".rstrip())
        for name, reason in report.unavailable.items():
            if name in TITLES:
                self.stdout.write(f"  {name:36}unavailable: {reason}")
        if report.invented_slots:
            self.stdout.write(f"Slots that the corpus lacks: {', '.join(report.invented_slots)}")
        for warning in report.warnings:
            print(f"Warning: {warning}", file=sys.stderr)


class CorpusCommand(ReportCommand):
    """A run on a split of a stored corpus."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--corpus", required=True)
        add("--split", choices=SPLITS, default="test")
        add("--protocol", choices=PROTOCOLS, default="rollout")
        add("--pack", help="the tables to use, if not the corpus's own")
        add("--references", type=Path, metavar="FILE", help="reference responses for BLEU")
        super().add_arguments(parser)

    def new_run(self, options: dict[str, Any]) -> Run:
        corpus = Corpus.named(options["corpus"])
        run = Run(corpus=corpus, split=options["split"], protocol=options["protocol"])
        run.pack = Pack.named(options["pack"]) if options["pack"] else None
        if options["references"]:
            run.references = read_references(options["references"], corpus.family)
        return run


def _threshold(text: str) -> tuple[str, float]:
    """A misspelt metric is found before the work, and not after it."""
    name, _, number = (part.strip() for part in text.partition("="))
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"write {text!r} as in task_success=0.9")
    if name not in TITLES and not name.startswith(OF_A_QUESTION):
        raise ArgumentTypeError(f"there is no metric {name!r}")
    return name, value


def _missed(figures: dict[str, Figure], options: dict[str, Any]) -> Iterator[str]:
    for option, sign in (("at_least", 1), ("at_most", -1)):
        for name, bound in options[option]:
            if name not in figures:
                yield f"the run has no {name}"
            elif sign * (figures[name].value - bound) < 0:
                wanted = f"{option.replace('_', ' ')} {bound:g}"
                yield f"{name} is {figures[name].value:g}, and should be {wanted}"
