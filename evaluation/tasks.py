"""What the Celery tasks of all apps share."""

from typing import Any

from celery import Task
from django.db import InterfaceError, OperationalError, close_old_connections, transaction


def send_later(task: Task, *args: object) -> None:
    """Send a task once the transaction is committed. A broker that is away fails nothing."""
    transaction.on_commit(lambda: task.apply_async(args, retry=False), robust=True)


# The queues whose worker in this process has a task in hand.
busy: set[str] = set()


class DatabaseTask(Task):  # type: ignore[misc]
    """Waits for a database that is away, and gives its connection back when it is done."""

    autoretry_for = (OperationalError, InterfaceError)
    retry_backoff = True
    retry_backoff_max = 15
    max_retries = 40

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        busy.add(self.queue)
        try:
            return self.run(*args, **kwargs)
        finally:
            busy.discard(self.queue)
            close_old_connections()
