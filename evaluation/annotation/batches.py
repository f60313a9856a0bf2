"""Storing judgements that were made elsewhere: imported ratings, and model judges' verdicts."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from evaluation.annotation.models import Batch, Judgement
from evaluation.annotation.questions import Answers

_AT_ONCE = 500


class Entry(NamedTuple):
    """One rater's answers on a conversation, a turn of it, or a pair. The numbers are rows' ids."""

    conversation: int
    rater: str
    answers: Answers
    turn: int | None = None
    rival: int | None = None
    is_swapped: bool = False


@transaction.atomic
def store(batch: Batch, entries: Iterable[Entry]) -> None:
    """Add entries to a batch. One that it has already is revised, if its answers have changed."""
    list(Batch.objects.select_for_update(no_key=True).filter(pk=batch.pk).values_list("pk"))
    new = {(e.conversation, e.turn, e.rater, e.is_swapped): e for e in entries}
    conversations = sorted({entry.conversation for entry in new.values()})
    for start in range(0, len(conversations), _AT_ONCE):
        for old in batch.judgements.filter(conversation__in=conversations[start:][:_AT_ONCE]):
            place = (old.conversation_id or 0, old.turn_id, old.rater, old.is_swapped)
            if entry := new.pop(place, None):
                old.record(entry.answers)
    Judgement.objects.bulk_create((_judgement(batch, e) for e in new.values()), _AT_ONCE)


def _judgement(batch: Batch, entry: Entry) -> Judgement:
    return Judgement(
        source=batch.source,
        batch=batch,
        rater=entry.rater,
        is_model=batch.is_model,
        conversation_id=entry.conversation,
        turn_id=entry.turn,
        rival_id=entry.rival,
        is_swapped=entry.is_swapped,
        answers=entry.answers,
    )
