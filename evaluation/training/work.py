"""Doing a training, and adding its result to the catalogue. Importing this loads PyTorch."""

import os
import time
from contextlib import nullcontext
from random import Random
from statistics import fmean
from typing import Never

from django.db import transaction
from filelock import FileLock
from msgspec.structs import replace
from tqdm import tqdm

from dialogue_engine.backends import checkpoint as engine
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.schema import settable
from dialogue_engine.training import trainer
from dialogue_engine.training.progress import PROGRESS, Progress
from dialogue_engine.training.recipe import Recipe
from evaluation.catalog.models import Checkpoint
from evaluation.catalog.services import add_system_for, model_store, register_checkpoint
from evaluation.jobs.models import StoppedError
from evaluation.runs.models import Run
from evaluation.training.dev_scores import plan_dev_runs, record_dev_scores
from evaluation.training.material import Material, gather
from evaluation.training.models import Training

_REPORT_EVERY_SECONDS = 2
_POINTS = 200
_RULE_LABELS = (
    "User acts and intents that MultiWOZ lacks were labelled by rule. For the method `tracker`, "
    "its states were also repaired by rule, and unclear turns left out of the loss."
)


def work_on(training: Training) -> None:
    """Train to the end. A second process that is given the same job waits, and finds it done."""
    is_main = os.environ.get("RANK", "0") == "0"
    training.folder.parent.mkdir(exist_ok=True)
    with FileLock(training.folder.with_name(f"{training.name}.lock")) if is_main else nullcontext():
        if not Training.objects.filter(pk=training.pk, status__in=Run.ACTIVE).exists():
            return
        try:
            training.advance()
            _train(training)
        except StoppedError:
            raise
        except KeyboardInterrupt:
            training.cancel()
            raise
        except Exception as error:
            training.fail(str(error))
            raise


def _train(training: Training) -> None:
    options, method = training.options, METHODS[training.options.method]
    material = gather(options)
    epochs = material.epochs(options.method)
    parent = Checkpoint.named(options.parent) if options.parent else None
    card = (
        parent.card if parent else engine.Card(options.method, options.backbone or method.backbone)
    )
    if method.classifies and not parent:
        listed = (e.target.split(engine.LABEL_SEPARATOR) for e in epochs(Random(0)))
        card = replace(
            card, labels=tuple(sorted({label for each in listed for label in each} - {""}))
        )
        if not card.labels:
            raise InputError("these corpora have no training turns with the labels needed")
    same = ("steps", "batch_size", "learning_rate", "rank", "seed", "patience", "check_every")
    backbone = model_store().backbone(card.backbone)
    recipe = Recipe(
        engine.Checkpoint(parent.weights).source(backbone) if parent else backbone,
        parent=str(parent.weights) if parent else "",
        labels=card.labels,
        decay=options.decay,
        **{name: getattr(options, name) for name in same},
    )
    with tqdm(total=options.steps, desc="Training", unit="step", mininterval=2, delay=1) as bar:
        progress = trainer.train(
            recipe, epochs, training.folder, _Reporter(training, bar), material.dev
        )
    if progress:
        _publish(training, material, progress, card, parent.trained_on() if parent else set())


class _Reporter:
    """Keeps the job's row up to date, and ends the training once that is cancelled."""

    def __init__(self, training: Training, bar: "tqdm[Never]") -> None:
        training.refresh_from_db()
        self._training, self._bar, self._recent, self._written = training, bar, list[float](), 0.0

    def __call__(self, step: trainer.Step) -> None:
        job = self._training
        if step.number <= job.step:  # A resumed run goes back to its last save.
            job.losses, job.dev_losses = (
                [p for p in each if p[0] < step.number] for each in (job.losses, job.dev_losses)
            )
        job.step = step.number
        self._recent.append(step.loss)
        if len(self._recent) * _POINTS >= job.options.steps:
            job.losses.append([step.number, round(fmean(self._recent), 4)])
            self._bar.set_postfix(loss=job.losses[-1][1], refresh=False)
            self._recent = []
        if step.dev_loss is not None:
            job.dev_losses.append([step.number, round(step.dev_loss, 4)])
        self._bar.update(step.number - self._bar.n)
        if time.monotonic() - self._written > _REPORT_EVERY_SECONDS:
            self._written = time.monotonic()
            job.advance(step=job.step, losses=job.losses, dev_losses=job.dev_losses)


def _publish(
    training: Training,
    material: Material,
    progress: Progress,
    card: engine.Card,
    inherited: set[str],
) -> None:
    options, folder = training.options, training.folder
    learnt = {name: s for source in material.real for name, s in source.pack.schema.items()}
    # A model that reads the schema serves any, so what it has met says nothing.
    learnt = {} if METHODS[options.method].reads_schema else learnt
    has_multiwoz = any(source.family == "multiwoz" for source in material.real)
    card = replace(
        card,
        method=options.method,
        data=card.data | material.credits,
        commands=(*card.commands, options.command(training.name)),
        seed=options.seed,
        minutes=round(card.minutes + progress.seconds / 60, 1),
        examples=card.examples + progress.step * options.batch_size * options.processes,
        notes=_RULE_LABELS if has_multiwoz else card.notes,
        services=tuple(sorted({*card.services, *learnt})),
        slots=tuple(sorted({*card.slots, *settable(learnt)})),
        dev_scores={},
    )
    (folder / engine.TRAINED_ON).write_text(
        "\n".join(sorted(material.fingerprints() | inherited)) + "\n"
    )
    engine.write_card(folder, card)
    with transaction.atomic():
        system = add_system_for(register_checkpoint(training.name, folder), options.system)
        if options.dev and system:
            try:
                plan_dev_runs(training, system)
            except InputError as error:
                training.error = f"It could not be scored on dev: {error}."
        training.status = Run.Status.DONE
        training.save(
            update_fields=[
                "status",
                "error",
                "step",
                "losses",
                "dev_losses",
                "dev_run",
                "parent_run",
            ]
        )
    (folder / PROGRESS).unlink()
    record_dev_scores(training)
