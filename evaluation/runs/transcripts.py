"""Transcripts from elsewhere as a finished run, and any run's conversations as messages."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import msgspec
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from msgspec.structs import replace

from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.dialogue import Dialogue, Turn, digest_of
from dialogue_engine.errors import InputError
from dialogue_engine.transcripts.messages import messages_of
from dialogue_engine.transcripts.reading import read_transcripts
from evaluation.catalog.models import TRANSCRIPTS, Corpus
from evaluation.catalog.services import add_corpus
from evaluation.runs.models import Run, Transcripts
from evaluation.runs.scoring import score_run
from evaluation.runs.storage import Stored, load, store


def read_file(run: Run, path: Path, file_name: str) -> list[Dialogue]:
    if not run.name.strip() or len(run.name) > 100 or not run.name.isprintable():
        raise InputError("a run's name has 1 to 100 characters")
    if Run.objects.filter(name=run.name).exists():
        raise InputError(f"there is already a run {run.name!r}")
    layout, dialogues = read_transcripts(path, file_name)
    run.origin = f"{file_name[:200]} ({layout}, {digest_of(dialogues)})"
    return dialogues


@transaction.atomic
def add_transcripts(run: Run, dialogues: Sequence[Dialogue]) -> Run:
    """Store the users' side as a corpus of its own, and the system's as the run's turns."""
    heard = [
        replace(d, turns=tuple(Turn(t.utterance, response=t.response) for t in d.turns))
        for d in dialogues
    ]
    run.corpus = add_corpus(uuid4().hex, ReadCorpus(TRANSCRIPTS, "other", {}, heard))
    run.dialogues, run.turns = len(dialogues), sum(len(each.turns) for each in dialogues)
    run.save()
    run.corpus.name = f"transcripts-{run.pk}"
    run.corpus.save(update_fields=["name"])
    golds = {gold.key: gold for gold in run.corpus.dialogues.all()}
    stored = [Stored(golds[each.id], each.turns) for each in dialogues]
    store(run, stored)  # They are listed in the file's order, and scored in that of their ids.
    score_run(run, sorted(stored, key=lambda each: each.gold.key))
    return run


def write_messages(run: Run, file: BinaryIO) -> None:
    """Write a conversation a line, in OpenAI's shape. Imported messages go out as they came in."""
    for each in load(run):
        dialogue = each.gold.record
        prompt = [{"role": "system", "content": dialogue.prompt}] if dialogue.prompt else []
        about = {"task": dialogue.task, "trial": dialogue.trial, "outcome": dialogue.outcome}
        line = (
            dialogue.fields
            | {"id": dialogue.id}
            | {k: v for k, v in about.items() if v is not None}
        )
        line["messages"] = dialogue.messages or [*prompt, *messages_of(each.turns)]
        file.write(msgspec.json.encode(line) + b"\n")


@receiver(post_delete, sender=Run)
@receiver(post_delete, sender=Transcripts)
def _delete_the_messages_too(instance: Run, **_: object) -> None:
    """Unless another run has replayed them, or is worded after them."""
    own = Corpus.objects.filter(pk=instance.corpus_id, layout=TRANSCRIPTS)
    transaction.on_commit(lambda: own.filter(run=None, worded_runs=None).delete())
