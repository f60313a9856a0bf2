"""Scoring anyone's predictions, as a run like any other."""

from collections.abc import Sequence
from pathlib import Path

from django.db import transaction
from msgspec.structs import replace

from dialogue_engine.corpora.predictions import Prediction, read_predictions
from dialogue_engine.errors import InputError
from evaluation.catalog.services import digest_of
from evaluation.runs.models import Run
from evaluation.runs.scoring import score_run
from evaluation.runs.storage import Stored, store


def read_upload(run: Run, path: Path, file_name: str) -> list[Stored]:
    """Match a file's predictions with the run's corpus, or say where they do not match."""
    run.corpus.check_split(run.split)
    predictions = read_predictions(path, run.corpus.family, file_name, run.split, run.corpus.schema)
    run.origin = f"{file_name[:200]} ({digest_of(predictions)})"
    try:
        return _aligned(run, predictions)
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


def _aligned(run: Run, predictions: list[Prediction]) -> list[Stored]:
    golds = {gold.key: gold for gold in run.corpus.dialogues.filter(split=run.split)}
    by_lower_case = {key.lower(): gold for key, gold in golds.items()}
    has_states = any(turn.state is not None for _, turns in predictions for turn in turns)
    given = (
        (t.delexicalised, t.response, t.acts, t.type) for _, turns in predictions for t in turns
    )
    if not has_states and all(field is None for fields in given for field in fields):
        raise InputError('holds neither states nor responses; a turn needs "state" or "response"')
    aligned: dict[int, Stored] = {}
    for key, turns in predictions:
        gold = golds.get(key) or by_lower_case.get(key.lower())
        if gold is None:
            raise InputError(f"the dialogue {key} is not in the {run.split} split of {run.corpus}")
        if gold.pk in aligned:
            raise InputError(f"the dialogue {key} is predicted twice")
        if len(turns) > gold.turns:
            raise InputError(
                f"the dialogue {key} has {gold.turns} turns, but {len(turns)} are predicted"
            )
        pairs = list(zip(turns, gold.record.turns, strict=False))
        for number, (turn, wanted) in enumerate(pairs, 1):
            if has_states and turn.state is None and wanted.state is not None:
                raise InputError(
                    f"turn {number} of the dialogue {key} has no state, though other turns do. "
                    "Give every turn a state ({} if it is empty), or none"
                )
        aligned[gold.pk] = Stored(
            gold, [replace(t, utterance=wanted.utterance) for t, wanted in pairs]
        )
    return sorted(aligned.values(), key=lambda each: each.gold.key)
