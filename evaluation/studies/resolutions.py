"""A researcher's resolution of an item, which settles some of its questions."""

from collections.abc import Collection

from django.db import transaction

from evaluation.annotation.models import Judgement, Source
from evaluation.annotation.questions import ACTS, STATE, Answers
from evaluation.people.models import Person
from evaluation.studies.models import Item
from evaluation.studies.queue import lock


@transaction.atomic
def settle(item: Item, answers: Answers, keys: Collection[str], author: Person) -> None:
    """Settle the questions with these keys, and no others. With none, withdraw the resolution."""
    study = item.study
    lock(study)
    item.refresh_from_db(fields=["resolution"])
    values = {key: value for key, value in answers.values.items() if key in keys}
    if not values:
        Judgement.objects.filter(settles=item).delete()
        return
    resolution = item.resolution or Judgement(
        source=Source.RESOLUTION,
        study=None if study.is_queue else study,
        conversation_id=item.conversation_id,
        turn_id=item.turn_id,
        rival_id=item.rival_id,
    )
    state = answers.state if STATE.key in keys else None
    resolution.author = author
    resolution.record(Answers(values, state, answers.acts if ACTS.key in keys else None))
    Item.objects.filter(pk=item.pk).update(resolution=resolution)


def laid_over(answers: Answers, resolution: Answers) -> Answers:
    """Return some answers, with a resolution's in place of those that it settles."""
    return Answers(
        answers.values | resolution.values,
        (resolution if STATE.key in resolution.values else answers).state,
        (resolution if ACTS.key in resolution.values else answers).acts,
    )
