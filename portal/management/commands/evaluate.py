from argparse import ArgumentParser
from typing import Any

from evaluation.catalog.models import DEFAULT_SYSTEM, System
from evaluation.runs.models import Run
from evaluation.runs.services import work_through
from portal.management.base import positive
from portal.management.runs import RunCommand


class Command(RunCommand):
    help = "Run a system over a corpus split, and score it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--system", default=DEFAULT_SYSTEM)
        parser.add_argument("--limit", type=positive, metavar="DIALOGUES", help="a seeded sample")
        super().add_arguments(parser)

    def make(self, run: Run, options: dict[str, Any]) -> None:
        run.system, run.limit = System.named(options["system"]), options["limit"]
        work_through(run)
