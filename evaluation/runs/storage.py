"""A run's turns, into the database and out of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
from django.db import connection
from django.utils import timezone

from dialogue_engine import dialogue
from evaluation.bulk import insert_rows
from evaluation.catalog.models import CorpusDialogue
from evaluation.conversations.models import Conversation, Turn
from evaluation.metrics.scoring import Pair
from evaluation.runs.models import Run

_DIALOGUES_AT_ONCE = 500


class Stored(NamedTuple):
    """A corpus's dialogue, with a run's turns for it."""

    gold: CorpusDialogue
    turns: Sequence[dialogue.Turn]

    @property
    def pair(self) -> Pair:
        return Pair(self.gold.record, self.turns)


def store(run: Run, dialogues: Sequence[Stored]) -> None:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    rows = ((run.pk, each.gold.pk, run.pack_id, now) for each in dialogues)
    insert_rows(Conversation, "run_id gold_id pack_id created", rows)
    golds = [each.gold.pk for each in dialogues]
    # A whole upload has more ids than one query may list.
    stored = run.conversations.filter(gold__in=golds) if len(golds) < 900 else run.conversations
    ids = dict(stored.values_list("gold", "pk"))
    done = Turn.Status.DONE.value
    turns = (
        (ids[each.gold.pk], index, done, msgspec.json.encode(turn).decode(), turn.confidence)
        for each in dialogues
        for index, turn in enumerate(each.turns)
    )
    insert_rows(Turn, "conversation_id index status record confidence", turns)


def load(run: Run) -> Iterator[Stored]:
    """Yield a run's dialogues in a fixed order, a few hundred in memory at a time."""
    # Sorted here, as databases disagree on the order of text and the intervals depend on it.
    ids = (row[1:] for row in sorted(run.conversations.values_list("gold__key", "pk", "gold")))
    while part := dict(islice(ids, _DIALOGUES_AT_ONCE)):
        golds, turns = CorpusDialogue.objects.in_bulk(part.values()), defaultdict(list)
        rows = Turn.objects.filter(conversation__in=part).order_by("conversation_id", "index")
        for conversation, record in rows.values_list("conversation", "record"):
            turns[conversation].append(record)
        yield from (Stored(golds[gold], turns[conversation]) for conversation, gold in part.items())
