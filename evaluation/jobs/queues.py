"""Sending jobs to the workers. The broker only wakes them, so it may lose or repeat a task."""

from typing import Any, NamedTuple

from celery import Task, shared_task
from django.db import InterfaceError, OperationalError, close_old_connections, transaction
from django.utils import timezone

from evaluation.jobs.models import LEASE, Job
from evaluation.jobs.working import Work, perform


class _Kind(NamedTuple):
    model: type[Job]
    queue: str
    work: Work


_kinds: dict[str, _Kind] = {}

# The queues whose worker in this process has a task in hand.
busy: set[str] = set()


class DatabaseTask(Task):  # type: ignore[misc]
    """Waits for a database that is away, and gives its connection back when it is done."""

    # The kind of worker that it is for: chat, batch or train.
    serves: str
    autoretry_for = (OperationalError, InterfaceError)
    retry_backoff = True
    retry_backoff_max = 15
    max_retries = 40

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        busy.add(self.serves)
        try:
            return self.run(*args, **kwargs)
        finally:
            busy.discard(self.serves)
            close_old_connections()


def _do_step(kind: str, job_id: int, step_id: int) -> None:
    model, _, work = _kinds[kind]
    if job := model._default_manager.filter(pk=job_id).first():
        perform(job, step_id, work)


# Acknowledged at once, as a step can outlast any broker's patience. The database remembers it.
_TASKS = {
    queue: shared_task(name=f"{queue}_step", base=DatabaseTask, serves=queue, acks_late=False)(
        _do_step
    )
    for queue in ("batch", "train")
}


def register(model: type[Job], queue: str, work: Work) -> None:
    """Have the workers of a queue do the steps of a model's jobs, with `work(step)`."""
    _kinds[_name(model)] = _Kind(model, queue, work)


def send_later(task: Task, *args: object) -> None:
    """Send a task once the transaction is committed. A broker that is away fails nothing."""
    transaction.on_commit(lambda: task.apply_async(args, retry=False), robust=True)


def dispatch(job: Job) -> None:
    """Send a job's open steps. If the broker is away, the next idle worker picks them up."""
    kind = _name(type(job))

    def send() -> None:
        for step_id in list(job.open_steps().values_list("pk", flat=True)):
            _TASKS[_kinds[kind].queue].apply_async([kind, job.pk, step_id], retry=False)

    transaction.on_commit(send, robust=True)


def dispatch_stalled(queue: str) -> None:
    """Send again the jobs that no one is working on. A new one may be a command's own."""
    for job in _jobs_of(queue, created__lt=timezone.now() - LEASE):
        if not job.is_attended():
            dispatch(job)


def job_models() -> list[type[Job]]:
    return [kind.model for kind in _kinds.values()]


def depth(queue: str) -> int:
    """Return how many steps a queue's workers have still to do."""
    return sum(job.open_steps().count() for job in _jobs_of(queue))


def _jobs_of(queue: str, **wanted: object) -> list[Job]:
    kinds = [kind for kind in _kinds.values() if kind.queue == queue]
    return [
        job for kind in kinds for job in kind.model.for_workers().filter(**wanted).order_by("pk")
    ]


def _name(model: type[Job]) -> str:
    """The admin has several proxies of one model."""
    return (model._meta.concrete_model or model)._meta.label
