from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.judging.ratings import add_ratings, read_ratings
from evaluation.runs.models import Run
from portal.management.runs import ReportCommand


class Command(ReportCommand):
    help = "Add ratings that were made elsewhere to a run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        about = "a table with the columns dialogue, rater, question, value and optionally turn"
        add("file", type=Path, metavar="FILE", help=about)
        add("--run", required=True, help="its number or its name")
        add("--model-labelled", action="store_true", help="the raters are models")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        run = Run.objects.named(options["run"])
        stored = add_ratings(run, read_ratings(options["file"]), options["model_labelled"])
        self.stdout.write(f"Stored {stored:,} ratings")
        return run
