"""One action from corrections to a better system, compared with its parent on dev."""

from django.db import transaction

from dialogue_engine.errors import InputError
from evaluation.catalog.models import BUILT_IN_CORPUS, Checkpoint, Corpus, System
from evaluation.jobs.queues import dispatch
from evaluation.runs.simulation import usual_wording
from evaluation.training.models import Training
from evaluation.training.options import Options
from evaluation.training.services import plan_training

# A short run at a low rate, on a little of the earlier data, teaches without unteaching.
_STEPS, _BATCH, _RATE = 60, 12, 2e-4
_EARLIER_DIALOGUES, _SYNTHETIC = 600, 60


def tuning_options(system: System, stage: str, corrections: Corpus) -> Options:
    parent: Checkpoint | None = getattr(system, stage)
    if parent is None:
        raise InputError(f"The {stage} of {system} is not a model, so it cannot be fine-tuned.")
    if corrections.pack:
        system.check_serves_pack(corrections.pack)
    stored = Corpus.objects.in_bulk(parent.card.data, field_name="name")
    earlier = [stored[name] for name in parent.card.data if name in stored]
    earlier = [corpus for corpus in earlier if "train" in corpus.splits]
    earlier = earlier or [Corpus.named(BUILT_IN_CORPUS)]
    dialogues = sum(corpus.splits["train"].dialogues for corpus in earlier)
    dev = corrections.pack and usual_wording(corrections.pack)
    return Options(
        parent.card.method,
        tuple(corpus.name for corpus in earlier),
        parent=parent.name,
        system=system.name,
        focus=corrections.name,
        subset=min(1.0, round(_EARLIER_DIALOGUES / dialogues, 4)),
        synthetic=_SYNTHETIC if "synthetic" in parent.card.data else 0,
        steps=_STEPS * (1 + corrections.splits["train"].dialogues // 100),
        batch_size=_BATCH,
        learning_rate=_RATE,
        dev=dev.name if dev else BUILT_IN_CORPUS,
    )


@transaction.atomic
def fine_tune(system: System, stage: str, corrections: Corpus) -> Training:
    """Asking again while the same training is under way returns that one."""
    list(Corpus.objects.select_for_update(no_key=True).filter(pk=corrections.pk).values_list("pk"))
    options = tuning_options(system, stage, corrections)
    for training in Training.objects.filter(status__in=Training.ACTIVE):
        if training.options == options:
            return training
    stem, number = f"{system.name[:50]}-tuned", 1
    while any(
        model._default_manager.filter(name=f"{stem}-{number}").exists()
        for model in (Training, Checkpoint, System)
    ):
        number += 1
    training = plan_training(f"{stem}-{number}", options, is_queued=True)
    dispatch(training)
    return training
