from celery import shared_task
from django.db.models import F, QuerySet
from django.utils import timezone

from evaluation.leases import renewed
from evaluation.runs.models import Run
from evaluation.runs.services import LEASE
from evaluation.tasks import DatabaseTask, send_later
from evaluation.training import services
from evaluation.training.models import Training

# A training outlives many restarts, but one that takes its worker down must end.
MAX_ATTEMPTS = 10


# Acknowledged at once, as a training outlasts any broker's patience. The database remembers it.
@shared_task(base=DatabaseTask, queue="train", acks_late=False)  # type: ignore[untyped-decorator]
def train(training_id: int) -> None:
    job = _unattended().filter(pk=training_id)
    if job.update(touched=timezone.now(), attempts=F("attempts") + 1):
        row = Training.objects.filter(pk=training_id)
        if (training := row.get()).attempts > MAX_ATTEMPTS:
            services.stop(training, Run.Status.FAILED, f"Its worker stopped {MAX_ATTEMPTS} times.")
            return
        with renewed(row, "touched"):
            services.run_apart(training)


def dispatch(training: Training) -> None:
    send_later(train, training.pk)


def dispatch_stalled() -> None:
    for training in _unattended().filter(is_queued=True).order_by("pk"):
        dispatch(training)


def _unattended() -> QuerySet[Training]:
    return Training.objects.filter(status__in=Run.ACTIVE).exclude(
        touched__gte=timezone.now() - LEASE
    )
