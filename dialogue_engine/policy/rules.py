"""A policy of rules that the schema drives, after GradACT. It names no service or slot."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from dialogue_engine import referring
from dialogue_engine.acts import GENERAL, QUESTIONS, Act, general
from dialogue_engine.context import Context
from dialogue_engine.language.words import words
from dialogue_engine.memory import Memory, recall
from dialogue_engine.packs.booking import Booking, Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.policy import answers, bookings, confirming, details, offers
from dialogue_engine.policy.move import Move
from dialogue_engine.policy.orders import Orders, Outcome

_ANSWERS = ("affirm", "negate")
_COMMANDS = (
    *bookings.SECOND_THOUGHTS,
    *"book rebook change list count compare describe available".split(),
)
_ASIDES = ("beyond", "help", "greet")
# The acts that belong to a question, and have to be said again with it.
_WITH_QUESTION = (*QUESTIONS, "confirm", "revise")


@dataclass(frozen=True)
class RulePolicy:
    pack: Pack
    desk: Desk

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        return [self._decided(context) for context in contexts]

    def _decided(self, context: Context) -> Context:
        memory = recall(context.history)
        context = confirming.with_button(context, memory)
        return context.having(acts=tuple(_Turn(context, self.pack, self.desk, memory).acts()))


class _Turn:
    def __init__(self, context: Context, pack: Pack, desk: Desk, memory: Memory) -> None:
        self._context, self._pack, self._desk, self._memory = context, pack, desk, memory
        self._orders = Orders(context, pack, desk, memory)
        self._heard = context.turn.user_acts or ()
        self._said = {act.intent for act in self._heard}
        self._last = (context.history[-1].acts or ()) if context.history else ()

    def acts(self) -> list[Act]:
        if self._context.turn.type == "chitchat":
            aside = next((intent for intent in _ASIDES if intent in self._said), "chitchat")
            return [general(aside), *self._waiting()]
        if self._said == {"repeat"} and self._last:
            return self._repeated()
        opening = self._asides()
        outcome = self._confirmed() or self._orders.take() or Outcome()
        is_answered = bool(outcome.statements or outcome.question)
        moves = self._moves(outcome) if not is_answered else self._moves_beside(outcome)
        if not (outcome.question or any(move.question for move in moves) or "bye" in self._said):
            is_settled = moves or is_answered or not self._waiting()
            moves += self._resumed({move.service for move in moves}) if is_settled else []
        acts = [*opening, *outcome.statements]
        acts += [act for move in moves if not move.question for act in move.statements]
        asking = [move for move in moves if move.question]
        # One question at a time. The other services wait their turn, and the user is told so.
        for move in asking if outcome.question else asking[1:]:
            acts += [*_draft_acts(move), Act(move.service, "defer")]
        if outcome.question:
            return [*acts, *outcome.question]
        if asking:
            move, last = asking[0], asking[0].question[-1]
            if "bye" not in self._said or last.intent != "invite":
                kept = [] if last.intent == "offermove" else _draft_acts(move)
                is_stuck = move.question == self._waiting() and not (acts or move.statements)
                apology = [general("repeat")] if is_stuck and not self._heard else []
                return [*acts, *apology, *move.statements, *kept, *move.question]
            acts += move.statements
        return [*acts, *self._closing(bool(acts), bool(moves) or is_answered)]

    def _asides(self) -> list[Act]:
        """Return the answers that leave the matter in hand as it is."""
        acts = [general(i) for i in ("restart", "terms", "beyond", "help") if i in self._said]
        if "restart" in self._said:
            self._memory.threads.clear()
            self._memory.topic, self._memory.question, self._memory.read_back = "", None, []
        if "bookings" in self._said:
            acts += self._orders.listing()
        return acts

    def _confirmed(self) -> Outcome | None:
        """Return what comes of a yes or a no to the read-back, if the turn is one."""
        context, pack, memory = self._context, self._pack, self._memory
        if confirming.is_plain_yes(context, memory):
            if all(confirming.is_sound(pack, memory, step) for step in memory.read_back):
                before = dict(memory.bookings)
                done = confirming.carry_out(context, pack, self._desk, memory, memory.read_back)
                asked = self._orders.follow_up(before)
                return Outcome([*done, *asked.statements], asked.question)
        elif "negate" in self._said and memory.question and not self._is_correction():
            if memory.question.intent == "which" or referring.draft_of(memory, memory.topic):
                return Outcome([Act(memory.question.service, "keep")])
            if memory.read_back:
                return Outcome(self._orders.refusal())
        return None

    def _is_correction(self) -> bool:
        """Whether a no comes with what the user wants instead."""
        assert self._memory.question is not None
        own = (GENERAL, self._memory.question.service)
        return any(
            act.intent in ("cancel", "undo")
            or (act.service in own and act.intent in (*_COMMANDS, "doubt"))
            or (act.service in own and act.intent == "inform" and act.slot)
            for act in self._heard
        )

    def _moves(self, outcome: Outcome) -> list[Move]:
        addressed = self._addressed()
        if draft := outcome.draft:
            # The order may name its booking's service only through the booking.
            commands = {} if self._context.services() else addressed.pop(self._memory.topic, {})
            own = addressed.pop(draft.service, commands) | {"change": ""}
            own.pop("select" if self._is_asked("which") else "", None)
            addressed = {draft.service: own} | addressed
        question = self._memory.question
        is_search = question and question.intent in ("request", "clarify") and question.slot
        if not addressed and question and is_search and self._said.isdisjoint(("thank", "bye")):
            addressed = {question.service: {}}  # It was waved off, or has to be asked again.
        return [
            self._move(service, replies, draft if draft and draft.service == service else None)
            for service, replies in addressed.items()
            if service in self._pack.schema
        ]

    def _moves_beside(self, outcome: Outcome) -> list[Move]:
        """Beside an order or a no, the user may ask a question or bring up another service."""
        done = {act.service for act in (*outcome.statements, *outcome.question)}
        others = [s for s in self._context.services() if s in self._pack.schema]
        moves = []
        for service in others:
            move = self._new_move(service, {})
            if service not in done and (move.stated or "cancel" not in self._said):
                moves.append(self._move(service, self._addressed().get(service, {}), None))
            elif move.heard("request") and "affirm" not in self._said:
                answers.about_row(move, move.thread.offer)
                moves.append(move)
        return moves

    def _addressed(self) -> dict[str, dict[str, str]]:
        """Return the services to deal with, each with the replies that are meant for it."""
        context, memory, pack = self._context, self._memory, self._pack
        spoken_of = {act.service for act in self._heard} if context.turn.meaning else None
        named = [s for s in context.services() if s in pack.schema and s in (spoken_of or (s,))]
        asked = memory.question.service if memory.question else GENERAL
        # The matter in hand comes first, and a taxi after the places that it joins.
        named.sort(key=lambda s: (s != asked, s not in pack.tables, self._place(s)))
        addressed: dict[str, dict[str, str]] = {}
        cancels = memory.question is not None and memory.question.intent in ("offercancel", "which")
        if asked != GENERAL and not cancels:
            # "OK, and a train?" may only be a change of subject, so it is asked again.
            is_unsure = named and asked not in named and "book" not in self._said
            for intent in self._said & {*_ANSWERS}:
                addressed[asked] = {} if is_unsure and intent == "affirm" else {intent: ""}
        for service in named:
            addressed.setdefault(service, {})
        only = next(iter(pack.schema)) if len(pack.schema) == 1 else ""
        for act in self._heard:
            target = (
                act.service if act.service != GENERAL else next(iter(named), memory.topic or only)
            )
            if act.intent in _COMMANDS and target:
                addressed.setdefault(target, {})[act.intent] = act.value
        return addressed

    def _place(self, service: str) -> int:
        """Return where in the utterance a service is named."""
        said = words(self._context.turn.utterance)
        nouns = {words(noun)[-1] for noun in Phrases(self._pack, service).nouns if words(noun)}
        return next((at for at, word in enumerate(said) if word in nouns), len(said))

    def _is_asked(self, intent: str) -> bool:
        return self._memory.question is not None and self._memory.question.intent == intent

    def _resumed(self, done: set[str]) -> list[Move]:
        for service, thread in list(self._memory.threads.items()):
            if thread.deferred and service not in done and service in self._pack.schema:
                move = self._move(service, {}, None)
                move.statements.insert(0, Act(service, "resume"))
                return [move] if move.question or move.statements[1:] else []
        return []

    def _new_move(self, service: str, replies: dict[str, str]) -> Move:
        return Move(self._context, self._pack, self._desk, self._memory, service, replies)

    def _move(self, service: str, replies: dict[str, str], draft: Booking | None) -> Move:
        move, pack = self._new_move(service, replies), self._pack
        can_book, has_table = pack.schema[service].booking is not None, service in pack.tables
        if not has_table and not can_book:
            move.say("unknown")
            return move
        answers.tell_unapplied(move)
        if has_table:
            answers.tell_of_full_sittings(move)
        if has_table and answers.about_several(move):
            return move
        draft = draft or (bookings.implied_draft(move) if can_book else None)
        move.draft = draft and bookings.edit(move, draft)
        if _asks_first(move):
            return move
        row = draft.row if draft else None
        searches = has_table and (not draft or bookings.needs_another_row(move, draft))
        if searches and (row := offers.choose_row(move)) is None:
            return move
        if move.draft:
            bookings.amend(move, move.draft, row)
        elif can_book:
            bookings.advance(move, row)
        elif move.wants("book", "rebook", "available"):
            move.say("unbookable")
        answers.about_row(move, row)
        if row is not None and not (move.statements or move.question or move.changed or replies):
            offers.offer(move, row, {})  # "I need a hotel" again: recall the one on offer.
        return move

    def _waiting(self) -> list[Act]:
        """Return the question that the last turn left open, in full."""
        question = self._memory.question
        if question is None or question == general("reqmore"):
            return []
        own = (*_WITH_QUESTION, "held") if question.intent == "which" else _WITH_QUESTION
        return [act for act in self._last if act.intent in own]

    def _repeated(self) -> list[Act]:
        """Say the last turn again, without doing anything again."""
        told = {"book": "held", "amend": "held"}
        acts = [replace(a, intent=told.get(a.intent, a.intent)) for a in self._last]
        return [act for act in acts if act.intent not in ("cancel", "restart")]

    def _closing(self, spoke: bool, has_moved_on: bool) -> list[Act]:
        """End a turn that has no question of its own."""
        said, waiting = self._said, [] if has_moved_on and spoke else self._waiting()
        thanks = [general("welcome")] if "thank" in said and not spoke else []
        declines_more = "negate" in said and self._is_asked("reqmore") and not spoke
        if "bye" in said or declines_more:
            return [*thanks, general("bye")]
        if "restart" in said:
            return [] if "help" in said else [general("help")]
        if spoke or thanks or (not waiting and "negate" in said):
            return [*thanks, *(waiting or [general("reqmore")])]
        if waiting or "unclear" in said:
            return waiting if "affirm" in said else [general("repeat"), *waiting]
        is_midway = self._memory.topic and "greet" not in said
        return [general("repeat"), general("reqmore")] if is_midway else [general("help")]


def _asks_first(move: Move) -> bool:
    """A value that is unclear or beyond a limit is taken up before any search goes by it."""
    if slot := next((slot for slot in move.doubts if slot in move.columns), ""):
        move.ask("clarify" if move.doubts[slot] else "request", slot, move.doubts[slot])
        return True
    if move.draft or move.thread.offer is not None or move.pack.key(move.service) in move.stated:
        return False
    new = {slot: move.slots[slot] for slot in move.stated}
    given = details.given(move.pack, move.service, new, move.context.today)
    return bookings.refuses_limits(move, given, None)


def _draft_acts(move: Move) -> list[Act]:
    """A change that is not yet read back is kept in acts that are not spoken."""
    return confirming.acts_of("revise", move.draft) if move.draft else []
