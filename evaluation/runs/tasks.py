from celery import shared_task
from django.db import transaction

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
            work_on_chunk.delay(chunk_id)

    # If the broker is away the run stays queued, and the next worker to start picks it up.
    transaction.on_commit(send, robust=True)


def dispatch_unfinished() -> None:
    for run in Run.objects.active().for_listing().order_by("pk"):
        dispatch(run)
