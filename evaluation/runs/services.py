"""Batch runs: planning one, working through its chunks, and stopping or resuming it."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from random import Random
from typing import cast

from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone
from tqdm import tqdm

from dialogue_engine.errors import InputError
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.replay import Protocol, replay
from dialogue_engine.systems import assemble
from evaluation.catalog.models import CorpusDialogue
from evaluation.catalog.selection import working_pack
from evaluation.catalog.services import model_store
from evaluation.leases import renewed
from evaluation.runs import simulation
from evaluation.runs.models import Chunk, Run
from evaluation.runs.scoring import SAMPLE_SEED, score_run
from evaluation.runs.storage import Stored, load, store

# About twenty seconds of the default system's work on two cores.
CHUNK_TURNS = 1000
MAX_ATTEMPTS = 4
# A worker that gives no sign of life for this long is taken for dead.
LEASE = timedelta(seconds=8)

logger = logging.getLogger(__name__)


def check_run(run: Run) -> None:
    assert run.system is not None
    Run.objects.check_room()
    run.corpus.check_split(run.split)
    if run.protocol != "gold-acts":
        run.system.check_serves_corpus(run.corpus)
    elif run.system.endpoint and run.system.endpoint.is_whole:
        raise InputError("an endpoint that is a whole system cannot be given gold acts")
    needed = {"gold-state": "states", "gold-acts": "system acts"}.get(run.protocol)
    if needed and not run.corpus.splits[run.split].labels[needed]:
        raise InputError(f"{run.protocol} needs {needed}, and {run.corpus} has none in {run.split}")


def plan_run(run: Run, user: User | None = None) -> Run:
    """Store a new run with its chunks. Workers, or the caller, then work through them."""
    check_run(run)
    assert run.system is not None
    run.name, run.pin, run.created_by = run.system.name, run.system.pin(), user
    run.pack = run.pack or run.corpus.tables()
    rows = run.corpus.dialogues.filter(split=run.split).values_list("key", "turns", "pk")
    # Sorted by key, so that every copy of a corpus gives the same sample.
    chosen = sorted(rows)
    if run.limit and run.limit < len(chosen):
        chosen = Random(SAMPLE_SEED).sample(chosen, run.limit)
    chunks: list[list[int]] = []
    for _, turns, pk in sorted(chosen, key=lambda row: row[1]):  # Like lengths keep batches full.
        if run.turns >= len(chunks) * CHUNK_TURNS:
            chunks.append([])
        chunks[-1].append(pk)
        run.turns += turns
    run.dialogues = len(chosen)
    with transaction.atomic():
        run.save()
        Chunk.objects.bulk_create(Chunk(run=run, dialogue_ids=ids) for ids in chunks)
    return run


def open_chunks(run: Run) -> list[int]:
    """Return the chunks to work on. With all stored, any one leads on to the scoring."""
    chunks = run.chunks.order_by("pk").values_list("pk", flat=True)
    return list(chunks.filter(is_stored=False) or chunks[:1])


def work_on(chunk_id: int, advanced: Callable[[int], object] = int) -> None:
    """Predict and store a chunk, and score the run if that was its last. Safe to run twice."""
    chunk = _claim(chunk_id)
    if chunk is None:
        return
    run = chunk.run
    try:
        if chunk.attempts >= MAX_ATTEMPTS:
            raise InputError(f"Its worker stopped {MAX_ATTEMPTS} times on the same dialogues.")
        with renewed(Chunk.objects.filter(pk=chunk.pk), "touched"):
            if not chunk.is_stored:
                _predict(chunk, advanced)
            run.refresh_from_db()
            if run.is_active and not run.chunks.filter(is_stored=False).exists():
                dialogues = list(load(run))
                if run.is_simulation:
                    simulation.close_corpus(run, dialogues)
                score_run(run, dialogues)
    except (OperationalError, InterfaceError):
        raise
    except InputError as error:
        _stop(run, Run.Status.FAILED, str(error))
    except Exception as error:
        logger.exception("Run %s failed", run.pk)
        _stop(run, Run.Status.FAILED, f"{type(error).__name__}: {error}")


def work_through(run: Run) -> Run:
    """Do here what the batch workers would do with a planned run, with a progress bar."""
    try:
        with tqdm(total=run.turns, desc="Evaluating", unit="turn", delay=1, mininterval=1) as bar:
            for chunk_id in open_chunks(run):
                work_on(chunk_id, bar.update)
    except KeyboardInterrupt:
        cancel(run)
        raise
    run.refresh_from_db()
    if run.status != Run.Status.DONE:
        raise InputError(f"run {run.pk} {run.status}. {run.error}")
    return run


def _claim(chunk_id: int) -> Chunk | None:
    """Take a chunk that has work left. If another worker has it, see whether that one lives."""
    row = Chunk.objects.filter(pk=chunk_id, run__in=Run.objects.active())
    while chunk := row.select_related("run__corpus").first():
        if chunk.is_stored and chunk.run.chunks.filter(is_stored=False).exists():
            return None
        now = timezone.now()
        is_free = chunk.touched is None or now - chunk.touched > LEASE
        unchanged = Chunk.objects.filter(pk=chunk_id, touched=chunk.touched)
        if is_free and unchanged.update(touched=now, attempts=F("attempts") + 1):
            return chunk
        time.sleep(0.25)
    return None


def cancel(run: Run) -> None:
    _stop(run, Run.Status.CANCELLED)


@transaction.atomic
def resume(run: Run) -> None:
    stopped = Run.objects.filter(pk=run.pk, status__in=(Run.Status.CANCELLED, Run.Status.FAILED))
    if stopped.update(status=Run.Status.QUEUED, error="", finished=None):
        run.chunks.update(attempts=0, touched=None)


def _predict(chunk: Chunk, advanced: Callable[[int], object]) -> None:
    run, models = chunk.run, model_store(for_batches=True)
    still_active = Run.objects.active().filter(pk=run.pk)
    still_active.update(status=Run.Status.RUNNING, origin=models.runtime_name())
    pack = working_pack(run.corpus, run.pack)
    pipeline = assemble(run.pin.resolve(same_weights=True), pack, RehearsalDesk(pack), models)
    unstored = Chunk.objects.filter(pk=chunk.pk, is_stored=False)
    unstored.update(started=timezone.now(), turns_done=0)

    def after_step(turns: int) -> bool:
        unstored.update(turns_done=F("turns_done") + turns)
        advanced(turns)
        return still_active.exists()

    made = (simulation.simulate if run.is_simulation else _replayed)(chunk, pipeline, after_step)
    turns = sum(len(each.turns) for each in made)
    with transaction.atomic():
        if made and unstored.update(is_stored=True, turns_done=turns):
            CorpusDialogue.objects.bulk_create(each.gold for each in made if each.gold.pk is None)
            store(run, made)


def _replayed(chunk: Chunk, pipeline: Pipeline, after_step: Callable[[int], bool]) -> list[Stored]:
    golds = list(CorpusDialogue.objects.filter(pk__in=chunk.dialogue_ids).order_by("pk"))
    run, records = chunk.run, [gold.record for gold in golds]
    is_sgd, protocol = run.corpus.family == "sgd", cast(Protocol, run.protocol)
    predicted = replay(pipeline, records, protocol, after_step, is_sgd, run.spellings())
    return list(map(Stored, golds, predicted or ()))


def _stop(run: Run, status: Run.Status, error: str = "") -> None:
    Run.objects.active().filter(pk=run.pk).update(
        status=status, error=error, finished=timezone.now()
    )
