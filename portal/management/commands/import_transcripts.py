from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.runs.models import Run
from evaluation.runs.transcripts import add_transcripts, read_file
from portal.management.runs import ReportCommand


class Command(ReportCommand):
    help = "Import an agent's conversations, as a finished run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "OpenAI's or Anthropic's messages, tau-bench, Langfuse, Rasa, or a table"
        parser.add_argument("file", type=Path, metavar="FILE", help=about)
        parser.add_argument("--name", required=True, help="the run's")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        run = Run(name=options["name"])
        return add_transcripts(run, read_file(run, options["file"], options["file"].name))
