"""Writing a stored corpus in the portal's JSON Lines, which `import_corpus` reads back."""

from typing import BinaryIO

import msgspec

from dialogue_engine.corpora import jsonl
from evaluation.catalog.models import Corpus


def write_corpus(corpus: Corpus, file: BinaryIO) -> None:
    header = jsonl.Header(1, corpus.family, corpus.credit, [*corpus.schema.values()])
    file.write(msgspec.json.encode(header) + b"\n")
    for dialogue in corpus.dialogues.order_by("pk").values_list("record", flat=True).iterator():
        file.writelines(jsonl.write_line(dialogue, n, t) for n, t in enumerate(dialogue.turns, 1))
