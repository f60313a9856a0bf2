"""Live tasks: goals in plain words, each to be pursued with each system."""

from collections.abc import Iterator, Sequence
from random import Random

from django.db import transaction

from dialogue_engine.dialogue import Goal
from dialogue_engine.users.goals import draw_errands
from dialogue_engine.users.served import brief
from evaluation.annotation.questions import SUCCESS, Answers
from evaluation.catalog.models import Pack, System
from evaluation.conversations.models import Conversation
from evaluation.metrics.tasks import is_success
from evaluation.studies import answering
from evaluation.studies.models import Assignment, Item, Side, Task


def live_items(pack: Pack, systems: Sequence[System], goals: int, random: Random) -> Iterator[Item]:
    """Each goal's systems come in a random order, which keeps the assignment balanced."""
    content = pack.load()
    for number in range(goals):
        errands = draw_errands(content, random)
        task = Task(
            tuple(brief(errand, content) for errand in errands),
            {e.service: Goal(e.wishes, tuple(e.requests), e.booking) for e in errands},
        )
        for system in random.sample(systems, len(systems)):
            yield Item(dialogue=number, sides=(Side(system.name),), system=system, task=task)


@transaction.atomic
def finish_task(assignment: Assignment, answers: Answers) -> bool:
    """Save the questionnaire with whether the goal was met, and close the conversation."""
    chat = assignment.conversation
    assert chat and chat.pack
    is_met = is_success(assignment.item.task.goals, chat.turns.done().records(), chat.pack.load())
    Conversation.objects.filter(pk=chat.pk).update(owner=None)
    judged = Answers(answers.values | {SUCCESS.key: float(is_met)})
    return answering.save(assignment, judged)
