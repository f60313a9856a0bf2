"""A simulation is a run that writes its own corpus as it goes: what its users meant to say."""

from collections.abc import Callable
from functools import lru_cache
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.schema import settable
from dialogue_engine.users.borrowing import Wordings
from dialogue_engine.users.session import converse
from dialogue_engine.users.synthetic import CREDIT
from evaluation.catalog.models import MADE_HERE, SIMULATED, Corpus, Pack, Pin
from evaluation.catalog.services import add_corpus, dialogue_row, summarise
from evaluation.runs.models import Chunk, Run
from evaluation.runs.storage import Stored

MAX_DIALOGUES = 100_000

_CHUNK_DIALOGUES = 64
# For the progress bar, until the real number is known.
_USUAL_TURNS = 11


def usual_wording(pack: Pack) -> Corpus | None:
    """Return the corpus of real dialogues with the most dev turns on the pack's slots, if any."""
    real = Corpus.objects.exclude(layout__in=MADE_HERE).order_by("pk")
    fitting = [c for c in real if "dev" in c.splits and set(settable(c.schema)) & set(pack.slots)]
    return max(fitting, key=_worth, default=None)


def _worth(corpus: Corpus) -> tuple[int, int]:
    labels = corpus.splits["dev"].labels
    return labels["user acts"], labels["states"]


@lru_cache(maxsize=2)
def _wordings(corpus: Corpus, pin: Pin, pack: Pack) -> Wordings:
    seen = {mark for checkpoint in pin.checkpoints() for mark in checkpoint.trained_on()}
    rows = corpus.dialogues.filter(split="dev").order_by("key").values_list("fingerprint", "record")
    return Wordings((record for mark, record in rows if mark not in seen), pack.load())


@transaction.atomic
def plan_simulation(run: Run, user: User | None = None) -> Run:
    assert run.system and run.pack
    run.system.check_serves_pack(run.pack)
    Run.objects.check_room()
    if run.wording:
        run.wording.check_split("dev")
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
    wordings = _wordings(run.wording, run.pin, run.pack) if run.wording else None
    held = converse(pipeline, keys, run.split, after_step, wordings=wordings)  # type: ignore[arg-type]
    return [Stored(dialogue_row(run.corpus, dialogue), turns) for dialogue, turns in held or ()]


def close_corpus(run: Run, dialogues: list[Stored]) -> None:
    summary = summarise([each.gold.record for each in dialogues])
    run.corpus.splits, run.turns = {run.split: summary}, summary.turns
    run.corpus.save(update_fields=["splits"])
    run.save(update_fields=["turns"])
