"""Drawing a study's items from stored turns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, cycle
from random import Random
from typing import NamedTuple

from dialogue_engine.errors import InputError
from evaluation.conversations.models import Conversation, Turn, TurnQuerySet
from evaluation.metrics.turn_scores import turn_scores
from evaluation.runs.models import Run
from evaluation.runs.scoring import scoring_of
from evaluation.studies import blinding
from evaluation.studies.models import Item, Side

_AT_ONCE = 500


class Place(NamedTuple):
    """A turn of a corpus's dialogue, or of a chat."""

    dialogue: int
    position: int
    # The stored turn of each system.
    turns: tuple[int, ...]


def places_of(turns: TurnQuerySet) -> list[Place]:
    rows = turns.values_list("conversation__gold", "conversation", "index", "pk")
    return sorted(Place(gold or chat, index, (pk,)) for gold, chat, index, pk in rows)


def shared_places(runs: Sequence[Run], within: TurnQuerySet | None, random: Random) -> list[Place]:
    """Return the turns that all runs have, each with two of the runs. Each pair gets as many."""
    if len({(run.corpus_id, run.split) for run in runs}) > 1:
        raise InputError("Runs can be compared only on the same corpus and split.")
    own = [
        {place[:2]: place.turns[0] for place in places_of(Turn.objects.of_run(run))} for run in runs
    ]
    shared = set(own[0]).intersection(*own[1:])
    if within is not None:
        shared &= {place[:2] for place in places_of(within.exclude(conversation__gold=None))}
    spots = random.sample(sorted(shared), len(shared))
    pairs = cycle(combinations(own, 2))
    return [Place(*at, (a[at], b[at])) for at, (a, b) in zip(spots, pairs, strict=False)]


def in_reading_order(places: Sequence[Place], random: Random) -> list[Place]:
    """A dialogue's turns stay together and in order, so that a correction can be carried on."""
    dialogues = sorted({place.dialogue for place in places})
    rank = dict(zip(random.sample(dialogues, len(dialogues)), range(len(dialogues)), strict=True))
    return sorted(places, key=lambda place: (rank[place.dialogue], place.position))


def items_at(places: Sequence[Place], parts: Collection[str]) -> Iterator[Item]:
    runs: dict[int, Run] = {}
    for start in range(0, len(places), _AT_ONCE):
        some = places[start : start + _AT_ONCE]
        turns = Turn.objects.select_related("conversation__gold").in_bulk(
            [pk for place in some for pk in place.turns]
        )
        wanted = {turn.conversation.run_id for turn in turns.values()} - {None, *runs}
        runs |= Run.objects.select_related("corpus").in_bulk(wanted)
        sides = _sides(list(turns.values()), runs)
        for place in some:
            records = [turns[pk].record for pk in place.turns]
            yield Item(
                dialogue=place.dialogue,
                conversation_id=turns[place.turns[0]].conversation_id,
                turn_id=place.turns[0],
                rival_id=turns[place.turns[1]].conversation_id if records[1:] else None,
                sides=tuple(sides[pk] for pk in place.turns),
                outputs=(
                    blinding.for_comparison(records, parts)
                    if records[1:]
                    else (blinding.for_review(records[0]),)
                ),
            )


def whole_items(conversations: Sequence[int]) -> Iterator[Item]:
    """Yield an item for each conversation, with all its answered turns."""
    for start in range(0, len(conversations), _AT_ONCE):
        some = conversations[start : start + _AT_ONCE]
        found = Conversation.objects.select_related("run").defer("run__report", "run__references")
        chats, said = found.in_bulk(some), defaultdict(list)
        turns = Turn.objects.done().filter(conversation__in=some).order_by("index")
        for pk, record in turns.values_list("conversation", "record"):
            said[pk].append(blinding.for_review(record))
        for chat in (chats[pk] for pk in some):
            side = Side(str(chat.run) if chat.run else chat.pin.system)
            yield Item(
                dialogue=chat.gold_id or chat.pk,
                conversation=chat,
                sides=(side,),
                outputs=tuple(said[chat.pk]),
            )


def _sides(turns: list[Turn], runs: dict[int, Run]) -> dict[int, Side]:
    sides = {t.pk: Side(t.conversation.pin.system) for t in turns if not t.conversation.run_id}
    for run in runs.values():
        own = [turn for turn in turns if turn.conversation.run_id == run.pk]
        if not own:
            continue
        pairs = [(t.conversation.gold.record.turns[t.index], t.record) for t in own]  # type: ignore[union-attr]
        scoring, _ = scoring_of(run, ())
        scores = turn_scores(scoring, pairs)
        sides |= {t.pk: Side(str(run), each) for t, each in zip(own, scores, strict=True)}
    return sides
