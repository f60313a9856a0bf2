"""A worker's side of a chat: claim the waiting turns, and answer them together."""

import logging
from collections import defaultdict
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from dialogue_engine.context import Context
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.systems import assemble
from evaluation.catalog.services import model_store
from evaluation.conversations.desk import StoredDesk
from evaluation.conversations.events import announce
from evaluation.conversations.models import Conversation, Turn, TurnQuerySet

# After this long, a turn's worker is taken for dead and another may claim it.
LEASE = timedelta(seconds=15)

_MOST_AT_ONCE = 16

logger = logging.getLogger(__name__)


def answer_waiting(turns: TurnQuerySet) -> None:
    """Answer those of `turns` that are waiting, until none is left."""
    while claimed := _claim(turns):
        groups = defaultdict(list)
        for turn in claimed:
            groups[turn.conversation.pin, turn.conversation.pack_id].append(turn)
        for group in groups.values():
            _answer(group)


def _claim(turns: TurnQuerySet) -> list[Turn]:
    now = timezone.now()
    ahead = Turn.objects.waiting().filter(
        conversation=OuterRef("conversation"), index__lt=OuterRef("index")
    )
    free = turns.waiting().filter(Q(claimed=None) | Q(claimed__lt=now - LEASE), ~Exists(ahead))
    candidates = free.select_related("conversation").order_by("queued")[:_MOST_AT_ONCE]
    return [
        turn
        for turn in candidates
        if Turn.objects.filter(pk=turn.pk, claimed=turn.claimed).update(claimed=now)
    ]


def _answer(turns: list[Turn]) -> None:
    try:
        pipeline = _pipeline(turns[0].conversation)
        for turn, context in zip(turns, pipeline.track([t.context() for t in turns]), strict=True):
            _finish(turn, context, pipeline)
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        if len(turns) > 1:  # Find the one at fault, so that it fails alone.
            for turn in turns:
                _answer([turn])
            return
        logger.exception("Could not answer %s", turns[0])
        failed = Turn.objects.waiting().filter(pk=turns[0].pk)
        failed.update(status=Turn.Status.FAILED, error="The system could not answer this message.")
        announce(turns[0], Turn.Status.FAILED)


def _pipeline(conversation: Conversation) -> Pipeline:
    pack = conversation.pack
    assert pack is not None
    return assemble(conversation.pin.resolve(), pack.load(), StoredDesk(pack), model_store())


def _finish(turn: Turn, context: Context, pipeline: Pipeline) -> None:
    # A booking and the turn that tells of it are stored together, once, or not at all.
    with transaction.atomic():
        row = Turn.objects.filter(pk=turn.pk)
        if row.waiting().update(status=Turn.Status.DONE):
            row.update(record=pipeline.reply([context])[0].turn)
    announce(turn, Turn.Status.DONE)
