import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from dialogue_engine.corpora import read_corpus
from dialogue_engine.corpora.fetch import GITHUB, OFFICIAL, fetched
from evaluation.catalog.models import Corpus
from evaluation.catalog.services import add_corpus, check_new_name
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Import a corpus in any known layout, and print its dialogues per split."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", help=f"a folder, zip, file or URL, or one of: {', '.join(OFFICIAL)}"
        )
        parser.add_argument("--name", required=True)

    def handle(self, *, source: str, name: str, **_: Any) -> None:
        check_new_name(Corpus, name)
        with fetched(source, settings.CORPUS_MIRROR or GITHUB) as path:
            read = read_corpus(path)
        print(f"Storing {len(read.dialogues):,} dialogues ({read.layout})...", file=sys.stderr)
        corpus = add_corpus(name, read)
        for split, summary in corpus.splits.items():
            self.stdout.write(f"{split}: {summary.dialogues} dialogues, {summary.turns} turns")
        if corpus.pack:
            self.stdout.write(f"Added the pack {corpus.pack}, from the corpus's tables.")
