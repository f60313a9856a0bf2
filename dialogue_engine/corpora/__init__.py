"""Corpus readers, one per file layout. Each returns None for files that are not in its layout."""

from collections import Counter
from pathlib import Path

from dialogue_engine.corpora import jsonl, multiwoz, sentences, sgd, star, unified
from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.errors import InputError
from dialogue_engine.extensions import extensions
from dialogue_engine.files import open_files

# The most particular layout comes first.
READERS = (sgd.read, star.read, sentences.read, unified.read, multiwoz.read, jsonl.read)

# The longest dialogue in the public corpora has 30 turns.
MAX_TURNS = 500


def read_corpus(path: Path, name: str | None = None) -> Corpus:
    """Read a folder, a zip or a file in any known layout."""
    with open_files(path, name) as files:
        readers = (*extensions("readers").values(), *READERS)
        corpus = next((found for read in readers if (found := read(files))), None)
    if corpus is None:
        raise InputError(
            f"{files.name}: not a corpus in a known layout. Expected MultiWOZ's data.json, "
            "SGD's dialogues_*.json, FusedChat, ConvLab-3's dialogues.json, STAR, "
            "Restaurants-8k, NLU++, CLINC150 or JSON Lines"
        )
    _check(corpus, files.name)
    return corpus


def _check(corpus: Corpus, name: str) -> None:
    if not corpus.dialogues:
        raise InputError(f"{name}: holds no dialogues")
    (split, key), count = Counter((d.split, d.id) for d in corpus.dialogues).most_common(1)[0]
    if count > 1:
        raise InputError(f"{name}: the dialogue {key} occurs {count} times in {split}")
    for dialogue in corpus.dialogues:
        if not 0 < len(dialogue.id) <= 200 or not dialogue.id.isprintable():
            raise InputError(f"{name}: the id {dialogue.id[:40]!r} must be 1 to 200 characters")
        if not 0 < len(dialogue.turns) <= MAX_TURNS:
            raise InputError(
                f"{name}: the dialogue {dialogue.id} has {len(dialogue.turns)} turns; "
                f"it must have 1 to {MAX_TURNS}"
            )
