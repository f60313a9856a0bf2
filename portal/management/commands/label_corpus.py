from argparse import ArgumentParser
from typing import Any

from evaluation.catalog.models import Checkpoint, Corpus
from evaluation.training.labelling import label_corpus
from portal.management.base import PortalCommand, positive


class Command(PortalCommand):
    help = "Copy a corpus's train split, with its unknown system acts labelled by a tagger."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--tagger", required=True, metavar="CHECKPOINT")
        parser.add_argument("--name", required=True, help="of the new corpus")
        parser.add_argument("--limit", type=positive, metavar="DIALOGUES")

    def handle(self, *, corpus: str, tagger: str, name: str, limit: int | None, **_: Any) -> None:
        made = label_corpus(Corpus.named(corpus), Checkpoint.named(tagger), name, limit)
        self.stdout.write(f"train: {made.splits['train'].dialogues} dialogues, model-labelled")
