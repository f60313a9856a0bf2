"""What the commands that make runs share: working without a server, and writing the results."""

import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from dialogue_engine.corpora.predictions import read_references
from dialogue_engine.dialogue import SPLITS
from dialogue_engine.replay import PROTOCOLS
from evaluation.catalog.models import Corpus, Pack
from evaluation.metrics.names import TITLES
from evaluation.outputs import write_output
from evaluation.reports.formats import FORMATS, report_format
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

    def _show(self, run: Run) -> None:
        report = run.report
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
