"""A policy of rules that the schema drives, after GradACT. It names no service or slot."""

import re
from collections.abc import Sequence

from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.context import Context
from dialogue_engine.memory import Memory, recall
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import nouns_of
from dialogue_engine.policy import bookings, offers
from dialogue_engine.policy.move import Move

_ANSWERS = {"affirm", "negate"}
# Wishes for another offer, or to undo a booking.
SECOND_THOUGHTS = {"reqalts", "earlier", "later", "back", "cancel"}
_COMMANDS = {"book", *SECOND_THOUGHTS}
_ASIDES = ("beyond", "help", "greet")


class RulePolicy:
    def __init__(self, pack: Pack, desk: Desk) -> None:
        self._pack, self._desk = pack, desk

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        return [context.having(acts=self._decide(context)) for context in contexts]

    def _decide(self, context: Context) -> tuple[Act, ...]:
        memory = recall(context.history)
        said = {act.intent for act in context.turn.user_acts or () if act.service == GENERAL}
        waiting = memory.question if memory.question != general("reqmore") else None
        if context.turn.type == "chitchat":
            aside = next((intent for intent in _ASIDES if intent in said), "chitchat")
            return (general(aside), waiting) if waiting else (general(aside),)

        moves = [
            self._move(context, memory, service, replies)
            for service, replies in self._addressed(context, memory, said).items()
        ]
        is_settled = (moves or not waiting) and not any(move.question for move in moves)
        if is_settled and "bye" not in said:
            moves += self._resume(context, memory, {move.service for move in moves})
        acts = [act for move in moves if not move.question for act in move.statements]
        if asking := [move for move in moves if move.question]:
            # One question at a time. The other services wait their turn, and the user is told so.
            acts += [Act(move.service, "defer") for move in asking[1:]] + asking[0].statements
            question = asking[0].question
            if question and ("bye" not in said or question.intent == "request"):
                return (*acts, question)
        return (*acts, *_closing(said, bool(acts), memory.question, waiting))

    def _addressed(self, context: Context, memory: Memory, said: set[str]) -> dict[str, set[str]]:
        """Return the services to deal with, each with the replies that are meant for it."""
        named = [service for service in context.services() if service in self._pack.schema]
        asked = memory.question.service if memory.question else GENERAL
        # The matter in hand comes first, and a taxi after the places that it joins.
        named.sort(key=lambda s: (s != asked, s not in self._pack.tables, self._place(context, s)))
        addressed: dict[str, set[str]] = {}
        if asked != GENERAL and said & _ANSWERS:
            # "OK, and a train?" may only be a change of subject, so it is asked again.
            is_unsure = named and asked not in named and "book" not in said
            addressed[asked] = said & ({"negate"} if is_unsure else _ANSWERS)
        for service in named:
            addressed.setdefault(service, set())
        if "cancel" in said and not named:
            named = [s for s, thread in memory.threads.items() if thread.bookings]
            named = [memory.topic] if memory.topic in named or not named else named[-1:]
        target = next(iter(named), memory.topic)
        if target and said & _COMMANDS:
            addressed.setdefault(target, set()).update(said & _COMMANDS)
        return addressed

    def _place(self, context: Context, service: str) -> int:
        """Return where in the utterance a service is named."""
        named = re.search(rf"\b({nouns_of(service, self._pack)})\b", context.turn.utterance.lower())
        return named.start() if named else len(context.turn.utterance)

    def _resume(self, context: Context, memory: Memory, done: set[str]) -> list[Move]:
        for service, thread in memory.threads.items():
            if thread.deferred and service not in done:
                move = self._move(context, memory, service, set())
                move.statements.insert(0, Act(service, "resume"))
                return [move]
        return []

    def _move(self, context: Context, memory: Memory, service: str, replies: set[str]) -> Move:
        move = Move(context, self._pack, service, memory.threads[service], replies)
        can_book = self._pack.schema[service].booking is not None
        if "cancel" in replies:
            bookings.cancel(move, self._desk)
            return move
        has_table = service in self._pack.tables
        if not has_table and not can_book:
            move.say("unknown")
            return move
        row = offers.choose_row(move) if has_table else None
        if has_table and row is None:
            return move
        if can_book:
            bookings.advance(move, row, self._desk)
        elif "book" in replies:
            move.say("unbookable")
        _answer(move, row)
        if row is not None and not (move.statements or move.question or move.changed or replies):
            offers.offer(move, row, {})  # "I need a hotel" again: recall the one on the table.
        return move


def _answer(move: Move, row: int | None) -> None:
    """Tell each fact that was asked for, or that the table does not have it."""
    held = next((b for b in reversed(move.thread.bookings) if b.row == row), None)
    booked = {**held.details, "ref": held.ref} if held else {}
    facts = booked | move.facts(row)
    for slot in move.requested:
        comes_with_booking = slot == "ref" or move.pack.slot(move.service, slot).assign
        if move.has_said(slot):
            continue
        if slot in facts:
            move.say("inform", slot, facts[slot], row)
        elif not (comes_with_booking and move.question):
            move.say("unknown", slot, row=row)


def _closing(said: set[str], spoke: bool, last: Act | None, waiting: Act | None) -> list[Act]:
    """End a turn that has no question of its own."""
    thanks = [general("welcome")] if "thank" in said and not spoke else []
    declines_more = "negate" in said and last == general("reqmore") and not spoke
    if "bye" in said or declines_more:
        return [*thanks, general("bye")]
    if spoke:
        return [general("reqmore")]
    if thanks or (waiting is None and "negate" in said):
        return [*thanks, waiting or general("reqmore")]
    if waiting:
        return [general("repeat"), waiting]
    return [general("help")]
