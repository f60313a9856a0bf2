import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from celery import shared_task
from django.db import close_old_connections, connections
from kombu.exceptions import OperationalError as BrokerError

from dialogue_engine.errors import InputError
from evaluation.conversations import branches
from evaluation.conversations.answering import answer, answer_waiting
from evaluation.conversations.models import Turn
from evaluation.conversations.services import fail_overdue
from evaluation.jobs.queues import DatabaseTask

_WAKE_EVERY_SECONDS = 4

# For work that waits on an endpoint, or on a model's first loading, so that no other chat does.
_side = ThreadPoolExecutor(8, "slow chats")

logger = logging.getLogger(__name__)


@shared_task(base=DatabaseTask, serves="chat")  # type: ignore[untyped-decorator]
def answer_turns() -> None:
    """It takes no id: the first task to arrive answers all that are waiting, as one batch."""
    answer_waiting(Turn.objects.all(), _answer_aside)


@shared_task(base=DatabaseTask, serves="chat")  # type: ignore[untyped-decorator]
def grow_branch(branch_id: int) -> None:
    _aside(lambda: branches.grow(branch_id))


def wake_a_worker() -> None:
    try:
        answer_turns.apply_async(retry=False)
    except BrokerError as error:
        logger.warning("The broker is away, so a turn must wait: %s", error)


def await_answer(turn: Turn) -> Turn:
    """Have a worker answer a turn, and return it once it is done or has failed."""
    row, started, woken = Turn.objects.filter(pk=turn.pk), time.monotonic(), 0.0
    while row.waiting().exists():
        if time.monotonic() - woken > _WAKE_EVERY_SECONDS:
            woken = time.monotonic()
            fail_overdue(turn.conversation)
            wake_a_worker()
        close_old_connections()  # A pooled connection goes back while this waits.
        time.sleep(min(0.004 + (time.monotonic() - started) / 20, 0.25))
    if (answered := row.first()) is None:
        raise InputError("This conversation has been deleted.")
    return answered


def _answer_aside(turns: list[Turn]) -> None:
    def work() -> None:
        answer(turns)
        wake_a_worker()  # For the turns that waited behind these.

    _aside(work)


def _aside(work: Callable[[], None]) -> None:
    def guarded() -> None:
        try:
            work()
        except Exception:
            logger.exception("Work on a chat failed")
        finally:
            connections.close_all()

    _side.submit(guarded)
