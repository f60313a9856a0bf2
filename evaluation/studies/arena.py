"""Side by side, live: one person's messages go to two unnamed systems."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from dialogue_engine.errors import InputError
from evaluation.catalog.models import System
from evaluation.conversations import services
from evaluation.conversations.models import Conversation, Turn
from evaluation.studies.models import Assignment, Item, Side, Study


class Exchange(NamedTuple):
    utterance: str
    # In the order shown, with None for a failure. There are none until both have come.
    replies: tuple[str | None, ...]


def arena_items(systems: Sequence[System], votes: int, random: Random) -> Iterator[Item]:
    """Every pair meets once in each round, in a random order."""
    pairs = list(combinations(systems, 2))
    for number in range(votes):
        if number % len(pairs) == 0:
            random.shuffle(pairs)
        first, second = pairs[number % len(pairs)]
        sides = Side(first.name), Side(second.name)
        yield Item(dialogue=number, sides=sides, system=first, rival_system=second)


@transaction.atomic
def say(assignment: Assignment, text: str, message_key: str) -> None:
    """Send a message to both systems, or to neither."""
    if assignment.judgement:
        raise InputError("You have voted, so this conversation is over.")
    for chat in _chats(assignment):
        services.send(chat, text, message_key)


def exchanges(assignment: Assignment) -> list[Exchange]:
    chats = _chats(assignment)
    for chat in chats:
        services.fail_overdue(chat)
    shown = chats[::-1] if assignment.is_swapped else chats
    found = []
    for pair in zip(*(chat.turns.order_by("index") for chat in shown), strict=False):
        have_come = all(turn.status != Turn.Status.WAITING for turn in pair)
        replies = tuple(turn.record.response for turn in pair) if have_come else ()
        found.append(Exchange(pair[0].record.utterance, replies))
    return found


def can_vote(assignment: Assignment) -> bool:
    said = exchanges(assignment)
    return bool(said) and all(each.replies for each in said)


def public_arenas() -> QuerySet[Study]:
    return Study.objects.filter(is_public=True, is_open=True)


def names_shown(assignment: Assignment) -> list[str]:
    names = [side.system for side in assignment.item.sides]
    return names[::-1] if assignment.is_swapped else names


def _chats(assignment: Assignment) -> list[Conversation]:
    return [chat for chat in (assignment.conversation, assignment.rival) if chat]
