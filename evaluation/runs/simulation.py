"""A simulation is a run that writes its own corpus as it goes: what its users meant to say."""

from collections.abc import Callable
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.simulation.session import converse
from dialogue_engine.simulation.synthetic import CREDIT
from evaluation.catalog.models import SIMULATED
from evaluation.catalog.services import add_corpus, dialogue_row, summarise
from evaluation.runs.models import Chunk, Run
from evaluation.runs.storage import Stored

MAX_DIALOGUES = 100_000

_CHUNK_DIALOGUES = 64
# For the progress bar, until the real number is known.
_USUAL_TURNS = 11


@transaction.atomic
def plan_simulation(run: Run, user: User | None = None) -> Run:
    assert run.system and run.pack
    run.system.check_serves_pack(run.pack)
    empty = ReadCorpus(SIMULATED, "other", run.pack.load().schema, [], CREDIT)
    run.corpus = add_corpus(uuid4().hex, empty, run.pack)
    run.name, run.pin, run.created_by = run.system.name, run.system.pin(), user
    run.seed, run.turns = run.seed or 0, _USUAL_TURNS * run.dialogues
    run.save()
    run.corpus.name = f"simulation-{run.pk}"
    run.corpus.save(update_fields=["name"])
    numbers = list(range(1, run.dialogues + 1))
    Chunk.objects.bulk_create(
        Chunk(run=run, dialogue_ids=numbers[start : start + _CHUNK_DIALOGUES])
        for start in range(0, len(numbers), _CHUNK_DIALOGUES)
    )
    return run


def simulate(chunk: Chunk, pipeline: Pipeline, after_step: Callable[[int], bool]) -> list[Stored]:
    """Return a chunk's dialogues, which are not yet saved. There are none if it was stopped."""
    run = chunk.run
    keys = [f"seed-{run.seed}-{number:06}" for number in chunk.dialogue_ids]
    held = converse(pipeline, keys, run.split, after_step)  # type: ignore[arg-type]
    return [Stored(dialogue_row(run.corpus, dialogue), turns) for dialogue, turns in held or ()]


def close_corpus(run: Run, dialogues: list[Stored]) -> None:
    summary = summarise([each.gold.record for each in dialogues])
    run.corpus.splits, run.turns = {run.split: summary}, summary.turns
    run.corpus.save(update_fields=["splits"])
    run.save(update_fields=["turns"])
