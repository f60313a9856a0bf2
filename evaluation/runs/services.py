"""Batch runs: planning one, and working through its chunks."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import cast

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from tqdm import tqdm

from dialogue_engine.backends.runtime import ModelStore, Runtime
from dialogue_engine.backends.waiting import watching
from dialogue_engine.dialogue import sampled
from dialogue_engine.errors import InputError
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.replay import Protocol, replay
from dialogue_engine.systems import assemble
from evaluation.catalog.models import CorpusDialogue
from evaluation.catalog.selection import working_pack
from evaluation.catalog.services import model_store
from evaluation.jobs import working
from evaluation.jobs.failures import FailureWatch
from evaluation.jobs.queues import register
from evaluation.runs import simulation
from evaluation.runs.models import Chunk, Run
from evaluation.runs.references import check_run_references
from evaluation.runs.scoring import score_run
from evaluation.runs.storage import Stored, load, store

# About twenty seconds of the default system's work on two cores.
CHUNK_TURNS = 1000
# A stopped run keeps its finished chunks, so a small one has several too.
_LEAST_CHUNKS, _LEAST_TURNS = 5, 50


def check_run(run: Run) -> None:
    assert run.system is not None
    Run.objects.check_room()
    run.corpus.check_split(run.split)
    check_run_references(run)
    if run.protocol != "gold-acts":
        run.system.check_serves_corpus(run.corpus)
    elif run.system.is_whole:
        raise InputError(
            "an agent, or an endpoint that is a whole system, cannot be given gold acts"
        )
    needed = {"gold-state": "states", "gold-acts": "system acts"}.get(run.protocol)
    if needed and not run.corpus.splits[run.split].labels[needed]:
        raise InputError(f"{run.protocol} needs {needed}, and {run.corpus} has none in {run.split}")


def plan_run(run: Run, user: User | None = None, without: Collection[str] = ()) -> Run:
    """Store a new run with its chunks, less the dialogues with the fingerprints in `without`."""
    check_run(run)
    assert run.system is not None
    run.name, run.pin, run.created_by = run.system.name, run.system.pin(), user
    run.pack = run.pack or run.corpus.tables()
    rows = run.corpus.dialogues.filter(split=run.split).exclude(fingerprint__in=without)
    chosen = sampled(sorted(rows.values_list("key", "turns", "pk")), run.limit)
    if not chosen:
        raise InputError(f"no dialogue of {run.corpus} is left to run on")
    chunks: list[list[int]] = []
    size = min(CHUNK_TURNS, max(sum(row[1] for row in chosen) // _LEAST_CHUNKS, _LEAST_TURNS))
    for _, turns, pk in sorted(chosen, key=lambda row: row[1]):  # Like lengths keep batches full.
        if run.turns >= len(chunks) * size:
            chunks.append([])
        chunks[-1].append(pk)
        run.turns += turns
    run.dialogues = len(chosen)
    with transaction.atomic():
        run.save()
        Chunk.objects.bulk_create(Chunk(run=run, dialogue_ids=ids) for ids in chunks)
    return run


def work_on(chunk: Chunk, advanced: Callable[[int], object] = int) -> None:
    """Predict and store a chunk, and score the run if that was its last."""
    run = chunk.run
    if not chunk.is_stored:
        _predict(chunk, advanced)
    run.refresh_from_db()
    if run.is_active and not run.chunks.filter(is_stored=False).exists():
        dialogues = list(load(run))
        if run.is_simulation:
            simulation.close_corpus(run, dialogues)
        score_run(run, dialogues)


def work_through(run: Run) -> Run:
    """Do here what the batch workers would do with a planned run, with a progress bar."""
    with tqdm(total=run.turns, desc="Evaluating", unit="turn", delay=1, mininterval=1) as bar:
        working.work_through(run, lambda chunk: work_on(chunk, bar.update))
    return run


def _predict(chunk: Chunk, advanced: Callable[[int], object]) -> None:
    run, models = chunk.run, _models_for(chunk.run)
    pack = working_pack(run.corpus, run.pack, run.created)
    pipeline = assemble(run.pin.resolve(same_weights=True), pack, RehearsalDesk(pack), models)
    unstored = Chunk.objects.filter(pk=chunk.pk, is_stored=False)
    unstored.update(started=timezone.now(), turns_done=0)

    def after_step(turns: int) -> bool:
        unstored.update(turns_done=F("turns_done") + turns)
        advanced(turns)
        run.advance()
        return True

    # Once some turns have been answered, later failures are the system's figures.
    with watching(FailureWatch(run, is_proven=run.conversations.exists())) as watch:
        predict = simulation.simulate if run.is_simulation else _replayed
        made = predict(chunk, pipeline, after_step)
        watch.check_any_answered()
    turns = sum(len(each.turns) for each in made)
    with transaction.atomic():
        if made and unstored.update(is_stored=True, turns_done=turns):
            CorpusDialogue.objects.bulk_create(each.gold for each in made if each.gold.pk is None)
            store(run, made)


def _models_for(run: Run) -> ModelStore:
    """A run keeps to the runtime of the worker that began it, as the two differ in rounding."""
    models, row = model_store(for_batches=True), Run.objects.filter(pk=run.pk)
    row.filter(origin="").update(origin=models.runtime_name())
    run.refresh_from_db(fields=["origin"])
    is_usual = run.origin == models.runtime_name()
    return models if is_usual else replace(models, runtime=cast(Runtime, run.origin))


def _replayed(chunk: Chunk, pipeline: Pipeline, after_step: Callable[[int], bool]) -> list[Stored]:
    golds = list(CorpusDialogue.objects.filter(pk__in=chunk.dialogue_ids).order_by("pk"))
    run, records = chunk.run, [gold.record for gold in golds]
    is_sgd, protocol = run.corpus.family == "sgd", cast(Protocol, run.protocol)
    predicted = replay(pipeline, records, protocol, after_step, is_sgd)
    return list(map(Stored, golds, predicted or ()))


register(Run, "batch", work_on)
