from celery import shared_task
from django.db import transaction

from evaluation.runs.models import Run
from evaluation.tasks import DatabaseTask
from evaluation.training import services
from evaluation.training.models import Training


# Acknowledged at once, as a training outlasts any broker's patience. The database remembers it.
@shared_task(base=DatabaseTask, queue="train", acks_late=False)  # type: ignore[untyped-decorator]
def train(training_id: int) -> None:
    if training := Training.objects.filter(pk=training_id, status__in=Run.ACTIVE).first():
        services.run_apart(training)


def dispatch(training: Training) -> None:
    transaction.on_commit(lambda: train.delay(training.pk), robust=True)


def dispatch_unfinished() -> None:
    for training in Training.objects.filter(status__in=Run.ACTIVE, is_queued=True).order_by("pk"):
        dispatch(training)
