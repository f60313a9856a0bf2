import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from celery import shared_task
from django.db import connections

from evaluation.conversations import branches
from evaluation.conversations.answering import answer, answer_waiting
from evaluation.conversations.models import Turn
from evaluation.tasks import DatabaseTask

# For work that waits on an endpoint, or on a model's first loading, so that no other chat does.
_side = ThreadPoolExecutor(8, "slow chats")

logger = logging.getLogger(__name__)


@shared_task(base=DatabaseTask, queue="chat")  # type: ignore[untyped-decorator]
def answer_turns() -> None:
    """It takes no id: the first task to arrive answers all that are waiting, as one batch."""
    answer_waiting(Turn.objects.all(), _answer_aside)


@shared_task(base=DatabaseTask, queue="chat")  # type: ignore[untyped-decorator]
def grow_branch(branch_id: int) -> None:
    _aside(lambda: branches.grow(branch_id))


def _answer_aside(turns: list[Turn]) -> None:
    def work() -> None:
        answer(turns)
        answer_turns.delay()  # For the turns that waited behind these.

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
