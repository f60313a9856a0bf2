"""What every portal starts with: the shipped packs, the `town` corpus, and the shipped systems."""

import json
import socket
from pathlib import Path

from django.conf import settings
from django.db import transaction

from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.dialogue import Split, digest_of
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.schema import settable
from evaluation.catalog.models import (
    BUILT_IN_CORPUS,
    BUILT_IN_PACK,
    SAMPLE,
    Checkpoint,
    Corpus,
    Installed,
    Pack,
    System,
)
from evaluation.catalog.services import add_corpus, add_pack, register_checkpoint

_SAMPLE_SIZES: dict[Split, int] = {"train": 120, "dev": 30, "test": 30}


def install_builtins() -> None:
    """Reading and hashing the fixtures would slow every command, so it waits for them to change."""
    files = sorted(path for path in settings.FIXTURES_DIR.rglob("*") if path.is_file())
    digest = digest_of(
        [settings.VERSION, [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files]]
    )
    if not Installed.objects.filter(digest=digest).exists():
        with transaction.atomic():
            _install()
            Installed.objects.filter(host=socket.gethostname()).delete()
            Installed.objects.create(host=socket.gethostname(), digest=digest)


def is_built_in(pack: Pack) -> bool:
    return any(folder.name == pack.name for folder in (settings.FIXTURES_DIR / "packs").iterdir())


def _install() -> None:
    packs = {f.name: _pack(f) for f in sorted((settings.FIXTURES_DIR / "packs").iterdir())}
    if not Corpus.objects.filter(name=BUILT_IN_CORPUS).exists():
        _sample_corpus(packs[BUILT_IN_PACK])
    shipped = {
        folder.name: _checkpoint(folder)
        for folder in sorted((settings.FIXTURES_DIR / "checkpoints").iterdir())
        if folder.is_dir()
    }
    for name, about in json.loads((settings.FIXTURES_DIR / "systems.json").read_bytes()).items():
        fields = {"description": about.pop("description"), "is_public": True}
        parts = {stage: shipped[checkpoint] for stage, checkpoint in about.items()}
        System.objects.get_or_create(fields | parts, name=name)


def _checkpoint(folder: Path) -> Checkpoint:
    # A user's own checkpoint keeps its name, if a later version ships another of that name.
    is_taken = Checkpoint.objects.filter(name=folder.name, is_built_in=False).exists()
    return register_checkpoint(folder.name + "-built-in" * is_taken, folder, is_built_in=True)


def _pack(folder: Path) -> Pack:
    content = read_pack(folder)
    stored = Pack.objects.filter(name=folder.name).first()
    if stored and stored.digest == digest_of(content):
        return stored
    if stored and stored.load().tables == content.tables:
        # The rows keep their numbers, so conversations and bookings can go on with new settings.
        stored.content, stored.digest = content, digest_of(content)
        stored.slots = settable(content.schema)
        stored.save(update_fields=["content", "digest", "slots"])
        return stored
    is_public = stored is None or stored.is_public
    if stored:
        # Earlier conversations and runs keep the tables that they were held on.
        stored.name = f"{folder.name}-{stored.pk}-{stored.digest[:6]}"
        stored.is_public = False
        stored.save(update_fields=["name", "is_public"])
    return add_pack(folder.name, content, is_public)


def _sample_corpus(pack: Pack) -> None:
    from dialogue_engine.users.synthetic import CREDIT, synthetic_dialogues

    content = pack.load()
    dialogues = [
        dialogue
        for split, count in _SAMPLE_SIZES.items()
        for dialogue in synthetic_dialogues(content, count, split, BUILT_IN_CORPUS)
    ]
    sample = ReadCorpus(SAMPLE, "other", content.schema, dialogues, CREDIT)
    add_corpus(BUILT_IN_CORPUS, sample, pack)
