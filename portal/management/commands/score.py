from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.runs.models import Run
from evaluation.runs.uploads import add_upload, read_upload
from portal.management.runs import CorpusCommand


class Command(CorpusCommand):
    help = "Score a predictions file: mwzeval's format, SGD's, or the portal's JSON Lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--name", help="the system's name in reports (default: the file's)")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        run = self.new_run(options)
        file = options["file"]
        run.name = (options["name"] or file.stem)[:100]
        return add_upload(run, read_upload(run, file, file.name))
