from argparse import ArgumentParser
from typing import Any

from evaluation.catalog.models import DEFAULT_SYSTEM, System
from evaluation.runs.models import Run
from evaluation.runs.services import plan_run, work_through
from portal.management.base import positive
from portal.management.runs import CorpusCommand


class Command(CorpusCommand):
    help = "Run a system over a corpus split, and score it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--system", default=DEFAULT_SYSTEM)
        parser.add_argument("--limit", type=positive, metavar="DIALOGUES", help="a seeded sample")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        run = self.new_run(options)
        run.system, run.limit = System.named(options["system"]), options["limit"]
        return work_through(plan_run(run))
