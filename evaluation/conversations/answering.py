"""A worker's side of a chat: claim the waiting turns, and answer them together."""

import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from dialogue_engine.backends.served import SpentError
from dialogue_engine.backends.waiting import watching
from dialogue_engine.context import Context
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.systems import assemble, is_quick
from evaluation.catalog.services import model_store
from evaluation.conversations.desk import StoredDesk, TakenError
from evaluation.conversations.events import Drafts, announce
from evaluation.conversations.models import Turn, TurnQuerySet
from evaluation.jobs.models import is_free
from evaluation.jobs.working import renewed

_MOST_AT_ONCE = 16
_RACES = 20

logger = logging.getLogger(__name__)


def answer_waiting(
    turns: TurnQuerySet, aside: Callable[[list[Turn]], object] | None = None
) -> None:
    """Answer those of `turns` that are waiting, until none is left.

    Turns whose system may keep the others waiting are claimed, and handed to `aside`.
    """
    while claimed := _claim(turns):
        groups = defaultdict(list)
        for turn in claimed:
            chat = turn.conversation
            groups[chat.pin, chat.pack_id, chat.in_study].append(turn)
        for group in groups.values():
            answer(group, aside)


def _claim(turns: TurnQuerySet) -> list[Turn]:
    """Claim the first waiting turn of each conversation, where no one else has."""
    # Sorted here, as building a cleverer query takes longer than reading these few rows.
    firsts: dict[int, int] = {}
    for _, conversation, pk in sorted(turns.waiting().values_list("index", "conversation", "pk")):
        firsts.setdefault(conversation, pk)
    if not firsts:
        return []
    free = Turn.objects.waiting().filter(is_free(), pk__in=firsts.values())
    candidates = free.select_related("conversation__pack").order_by("queued")[:_MOST_AT_ONCE]
    return [turn for turn in candidates if turn.claim()]


def answer(turns: list[Turn], aside: Callable[[list[Turn]], object] | None = None) -> None:
    """Answer claimed turns that share a system and a pack."""
    chat, pack = turns[0].conversation, turns[0].conversation.pack
    assert pack is not None
    try:
        for turn in turns:
            turn.check_attempts()
        system = chat.pin.resolve()
        if aside and not is_quick(system, model_store()):
            aside(turns)
            return
        desk = StoredDesk(pack)
        with renewed(Turn.objects.waiting().filter(pk__in=[turn.pk for turn in turns])):
            booking_at = RehearsalDesk(pack.load()) if chat.in_study else desk
            pipeline = assemble(system, pack.load(), booking_at, model_store())
            with watching(Drafts(turns)):
                tracked = pipeline.track([turn.context() for turn in turns])
            for each in zip(turns, tracked, pipeline.reply(tracked), strict=True):
                _finish(*each, pipeline, desk)
    except (OperationalError, InterfaceError):
        raise
    except SpentError as error:
        for turn in turns:
            _fail(turn, f"The system gave no answer: {error}.")
    except Exception:
        if len(turns) > 1:  # Find the one at fault, so that it fails alone.
            for turn in turns:
                answer([turn], aside)
            return
        logger.exception("Could not answer %s", turns[0])
        _fail(turns[0], "The system could not answer this message.")


def _finish(
    turn: Turn, tracked: Context, replied: Context, pipeline: Pipeline, desk: StoredDesk
) -> None:
    if replied.turn.failure:
        _fail(turn, f"The system gave no answer: {replied.turn.failure}.")
        return
    waiting = Turn.objects.waiting().filter(pk=turn.pk)
    for _ in range(_RACES):
        said = {"record": replied.turn, "confidence": replied.turn.confidence}
        with suppress(TakenError):
            # A booking and the turn that tells of it are stored together, once, or not at all.
            with transaction.atomic():
                if waiting.update(status=Turn.Status.DONE, answered=timezone.now(), **said):
                    desk.store(turn.conversation)
            announce(turn, Turn.Status.DONE)
            return
        [replied] = pipeline.reply([tracked])
    raise TakenError


def _fail(turn: Turn, reason: str) -> None:
    Turn.objects.waiting().filter(pk=turn.pk).update(status=Turn.Status.FAILED, error=reason[:200])
    announce(turn, Turn.Status.FAILED)
