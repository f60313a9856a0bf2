from celery import shared_task
from django.db import transaction
from django.utils import timezone

from evaluation.runs import services
from evaluation.runs.models import Run
from evaluation.tasks import DatabaseTask


@shared_task(base=DatabaseTask, queue="batch")  # type: ignore[untyped-decorator]
def work_on_chunk(chunk_id: int) -> None:
    services.work_on(chunk_id)


def dispatch(run: Run) -> None:
    """Send a run's open chunks to the batch workers, once the run is committed."""

    def send() -> None:
        for chunk_id in services.open_chunks(run):
            work_on_chunk.apply_async([chunk_id], retry=False)

    # If the broker is away the run stays queued, and the next idle worker picks it up.
    transaction.on_commit(send, robust=True)


def dispatch_stalled() -> None:
    """Send again the runs that no one is working on."""
    lately = timezone.now() - services.LEASE
    stalled = Run.objects.active().filter(created__lt=lately).exclude(chunks__touched__gte=lately)
    for run in stalled.for_listing().order_by("pk"):
        dispatch(run)
