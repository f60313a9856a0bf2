from celery import shared_task

from evaluation.conversations.answering import answer_waiting
from evaluation.conversations.models import Turn
from evaluation.tasks import DatabaseTask


@shared_task(base=DatabaseTask, queue="chat")  # type: ignore[untyped-decorator]
def answer_turns() -> None:
    """It takes no id: the first task to arrive answers all that are waiting, as one batch."""
    answer_waiting(Turn.objects.all())
