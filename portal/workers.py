"""Celery: the app, and its workers as threads of the server or as processes of their own."""

import logging
import os
import socket
import threading
import time
from typing import Any

from celery import Celery
from django.db import Error, connections

import evaluation.gates.services
import evaluation.judging.services
import evaluation.runs.services
import evaluation.training.services  # noqa: F401 - these register their kinds of job
from dialogue_engine.backends.runtime import models_in_memory
from evaluation.catalog.models import DEFAULT_SYSTEM, System
from evaluation.catalog.services import load_models, model_store
from evaluation.conversations.models import Turn
from evaluation.conversations.tasks import wake_a_worker
from evaluation.jobs.queues import busy, depth, dispatch_stalled
from portal.faults import FULL_DISK, is_full_disk
from portal.models import WATCH_EVERY, Worker

QUEUES = ("chat", "batch", "train")

logger = logging.getLogger(__name__)


def route(name: str, *_: Any, **__: Any) -> dict[str, str]:
    """While a queue has a worker with a GPU, its jobs go to such workers alone."""
    queue: str = app.tasks[name].serves
    if queue != "chat" and Worker.objects.alive().filter(queue=queue, device="GPU").exists():
        return {"queue": f"{queue}-gpu"}
    return {"queue": queue}


def _make_app() -> Celery:
    # Without Celery's Django fix-up, which would close the connection pool after every task.
    made = Celery("portal", fixups=[], set_as_current=False)
    made.config_from_object("django.conf:settings", namespace="CELERY")
    made.conf.task_routes = (route,)
    return made


app = _make_app()
app.set_default()


def options(queue: str) -> dict[str, Any]:
    # CUDA cannot be forked, and a model uses all the cores that it is given anyway.
    quiet = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
    queues = [queue, f"{queue}-gpu"] if model_store().has_gpu() else [queue]
    return {"queues": queues, "pool_cls": "solo", "concurrency": 1, **quiet}


def load_default_models() -> None:
    """The other systems' models load when they are first asked for."""
    for system in System.objects.filter(name=DEFAULT_SYSTEM):
        load_models(system)


def keep_watch(queue: str, worker: threading.Thread) -> None:
    """Report for the status page and, while idle, send again what the broker has lost."""
    name = f"{queue}@{socket.gethostname()}, process {os.getpid()}"
    device = "GPU" if model_store().has_gpu() else "CPU"

    def watch() -> None:
        while worker.is_alive():
            try:
                about = {"queue": queue, "device": device, "is_busy": queue in busy}
                Worker.objects.report(name, loaded=models_in_memory(), **about)
                if queue not in busy:
                    _send_stalled(queue)
            except Error as error:
                cause = FULL_DISK if is_full_disk(error) else error
                logger.warning("The %s worker is waiting: %s", queue, cause)
            finally:
                connections.close_all()
            time.sleep(WATCH_EVERY.total_seconds())

    threading.Thread(target=watch, name=f"{queue} watch", daemon=True).start()


def waiting_in(queue: str) -> int:
    return Turn.objects.waiting().count() if queue == "chat" else depth(queue)


def _send_stalled(queue: str) -> None:
    if queue != "chat":
        dispatch_stalled(queue)
    elif waiting_in(queue):
        wake_a_worker()


def start_embedded() -> None:
    for queue in QUEUES:
        # Which queues to read is a setting of the app, so each worker needs an app of its own.
        worker = _make_app().WorkController(hostname=f"{queue}@embedded", **options(queue))
        thread = threading.Thread(target=worker.start, name=f"{queue} worker", daemon=True)
        thread.start()
        keep_watch(queue, thread)
