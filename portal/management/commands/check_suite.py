import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from dialogue_engine.suites import read_suite
from evaluation.catalog.models import BUILT_IN_PACK, LanguageModel, Pack
from evaluation.catalog.services import named_or_usual_system
from evaluation.gates.models import Check
from evaluation.gates.services import plan_check, work_on, write_junit
from evaluation.jobs.working import work_through
from evaluation.outputs import write_output
from portal.management.base import PortalCommand, positive
from portal.management.outputs import check_outputs


class Command(PortalCommand):
    help = "Play a suite of conversations against a system. The status is 1 if one of them fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE", help="a suite in YAML")
        add("--system", help="default: the first that can serve the pack")
        add("--pack", default=BUILT_IN_PACK)
        add("--trials", type=positive, default=1, metavar="K", help="all of them must pass")
        add("--judge", metavar="MODEL", help="for the turns that ask for a verdict")
        add("--by-meaning", action="store_true", help="use each turn's meaning, and no tracker")
        add("--junit", type=Path, metavar="FILE")

    def handle(self, *, file: Path, junit: Path | None, **options: Any) -> None:
        check_outputs([junit] if junit else [], [file])
        check = Check(
            name=file.name[:200], cases=read_suite(file), pack=Pack.named(options["pack"])
        )
        check.system = named_or_usual_system(options["system"], check.pack)
        check.judge = LanguageModel.named(options["judge"]) if options["judge"] else None
        check.trials, check.by_meaning = options["trials"], options["by_meaning"]
        work_through(plan_check(check), work_on)
        for played in check.failed:
            trial = f", trial {played.trial}" if check.trials > 1 else ""
            self.stdout.write(f"FAILED {played.case}{trial}")
            for fault in played.faults:
                self.stdout.write(f"  {fault}")
        self.stdout.write(check.summary)
        if junit:
            write_output(junit, partial(write_junit, check))
        if check.failed:
            sys.exit(1)
