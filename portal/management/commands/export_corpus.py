from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.catalog.export import write_corpus
from evaluation.catalog.models import Corpus
from evaluation.outputs import write_output
from portal.management.base import PortalCommand
from portal.management.outputs import check_outputs


class Command(PortalCommand):
    help = "Write a corpus, such as a simulation's or the corrections, as JSON Lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")

    def handle(self, *, corpus: str, out: Path, **_: Any) -> None:
        found = Corpus.named(corpus)
        check_outputs([out], [])
        write_output(out, lambda file: write_corpus(found, file))
