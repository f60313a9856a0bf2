"""Celery: the app, and its workers as threads of the server or as processes of their own."""

import threading
from typing import Any

from celery import Celery
from django.db import connections

from evaluation.catalog.models import DEFAULT_SYSTEM, System
from evaluation.catalog.services import load_models
from evaluation.conversations.models import Turn
from evaluation.conversations.tasks import answer_turns
from evaluation.runs import tasks as runs
from evaluation.training import tasks as trainings

QUEUES = ("chat", "batch", "train")


def _make_app() -> Celery:
    # Without Celery's Django fix-up, which would close the connection pool after every task.
    made = Celery("portal", fixups=[], set_as_current=False)
    made.config_from_object("django.conf:settings", namespace="CELERY")
    return made


app = _make_app()
app.set_default()


def options(queue: str) -> dict[str, Any]:
    # CUDA cannot be forked, and a model uses all the cores that it is given anyway.
    quiet = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
    return {"queues": [queue], "pool_cls": "solo", "concurrency": 1, **quiet}


def load_default_models() -> None:
    """The other systems' models load when they are first asked for."""
    for system in System.objects.filter(name=DEFAULT_SYSTEM):
        load_models(system)


def pick_up_unfinished(queue: str) -> None:
    """Send again whatever the database says is still to do. Tasks are safe to run twice."""
    if queue == "batch":
        runs.dispatch_unfinished()
    elif queue == "train":
        trainings.dispatch_unfinished()
    elif Turn.objects.waiting().exists():
        answer_turns.delay()
    connections.close_all()


def start_embedded() -> None:
    for queue in QUEUES:
        # Which queues to read is a setting of the app, so each worker needs an app of its own.
        worker = _make_app().WorkController(hostname=f"{queue}@embedded", **options(queue))
        threading.Thread(target=worker.start, name=f"{queue} worker", daemon=True).start()
        pick_up_unfinished(queue)
