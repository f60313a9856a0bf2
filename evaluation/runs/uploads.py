"""Scoring anyone's predictions, as a run like any other."""

from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from dialogue_engine.corpora.predictions import aligned, read_predictions
from dialogue_engine.dialogue import digest_of
from dialogue_engine.errors import InputError
from evaluation.runs.models import Run
from evaluation.runs.references import check_run_references
from evaluation.runs.scoring import score_run
from evaluation.runs.storage import Stored, store


def read_upload(run: Run, path: Path, file_name: str) -> list[Stored]:
    """Match a file's predictions with the run's corpus, or say where they do not match."""
    run.corpus.check_split(run.split)
    check_run_references(run)
    predictions = read_predictions(path, run.corpus.family, file_name, run.split, run.corpus.schema)
    run.origin = f"{file_name[:200]} ({digest_of(predictions)})"
    golds = {gold.key: gold for gold in run.corpus.dialogues.filter(split=run.split)}
    records = {key: gold.record for key, gold in golds.items()}
    try:
        found = aligned(predictions, records, f"the {run.split} split of {run.corpus}")
        return [Stored(golds[key], turns) for key, turns in found]
    except InputError as error:
        raise InputError(f"{file_name}: {error}") from None


@transaction.atomic
def add_upload(run: Run, dialogues: Sequence[Stored]) -> Run:
    run.dialogues, run.turns = len(dialogues), sum(len(each.turns) for each in dialogues)
    run.pack = run.pack or run.corpus.tables()
    if all(turn.state is None for each in dialogues for turn in each.turns):
        run.protocol = "gold-state"  # Inform and Success then rest on the gold states.
    run.save()
    store(run, dialogues)
    score_run(run, dialogues)
    return run
