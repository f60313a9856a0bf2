import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from dialogue_engine.errors import InputError
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Run a Celery worker for one queue. Start as many of each as you have cores or GPUs for."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=("chat", "batch", "train"))

    def handle(self, *, queue: str, **_: Any) -> None:
        if settings.EMBEDDED:
            raise InputError(
                "a worker needs DATABASE_URL and REDIS_URL; without them, use serve alone"
            )
        from portal import workers

        if queue == "chat":
            workers.load_default_models()
        workers.keep_watch(queue, threading.current_thread())
        print(f"The {queue} worker is ready.", flush=True)
        name = f"{queue}@{socket.gethostname()}"
        workers.app.Worker(
            hostname=name, quiet=True, redirect_stdouts=False, **workers.options(queue)
        ).start()
