"""Giving values to the acts that a neural policy chose, from the table and nowhere else.

The model speaks MultiWOZ's acts. Where they are empty, lead nowhere or claim what the table denies,
the rule policy takes the turn, and the turn records why.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dialogue_engine.acts import GENERAL, GENERAL_INTENTS, Act
from dialogue_engine.context import Context
from dialogue_engine.memory import Memory, Step, recall
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Stage
from dialogue_engine.policy import bookings, offers
from dialogue_engine.policy.move import Move
from dialogue_engine.policy.rules import RulePolicy

_TELLS = ("inform", "recommend", "select")
_BOOKS = ("book", "offerbooked")
_KNOWN_USER_ACTS = "inform request exclude affirm negate book thank bye greet".split()


class _ImpossibleError(Exception):
    """The chosen acts cannot be made true."""


@dataclass(frozen=True)
class _Plan:
    move: Move
    row: int | None
    books: bool


@dataclass(frozen=True)
class GroundedPolicy:
    choose: Stage
    pack: Pack
    desk: Desk

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        return [self._grounded(context) for context in self.choose(contexts)]

    def _grounded(self, context: Context) -> Context:
        if context.turn.failure:
            return context
        chosen, memory = context.turn.chosen or (), recall(context.history)
        try:
            _check_fits(context, memory)
            plans = [
                _plan(Move(context, self.pack, self.desk, memory, service), acts)
                for service, acts in self._by_service(context, memory).items()
            ]
            polite = [a for a in chosen if a.service == GENERAL and a.intent in GENERAL_INTENTS]
            if not polite and not any(
                p.books or p.move.statements or p.move.question for p in plans
            ):
                raise _ImpossibleError("the policy chose no act that can be said")
        except _ImpossibleError as reason:
            [ruled] = RulePolicy(self.pack, self.desk)([context])
            return ruled.having(fallbacks=ruled.turn.fallbacks | {"policy": str(reason)})
        # Only now that nothing can turn out impossible is a booking put to the user.
        for plan in plans:
            if plan.books:
                plan.move.question = []
                bookings.propose(plan.move, Step("book", bookings.new_booking(plan.move, plan.row)))
        question = next((plan.move.question for plan in plans if plan.move.question), [])
        opening = [act for act in polite if act.intent == "welcome"]
        said = [act for plan in plans for act in plan.move.statements]
        closing = [act for act in polite if act.intent in ("bye", "reqmore")][:1]
        acts = (*opening, *said, *(question or closing))
        return context.having(acts=acts or tuple(polite))

    def _by_service(self, context: Context, memory: Memory) -> dict[str, list[Act]]:
        topic = next(iter(context.services()), memory.topic or context.previous_topic())
        grouped: dict[str, list[Act]] = {}
        for act in context.turn.chosen or ():
            service = topic if act.service == "booking" else act.service
            if act.service == "booking" and act.intent == "inform":
                act = Act(service, "offerbook")
            if service in self.pack.schema:
                grouped.setdefault(service, []).append(act)
            elif service != GENERAL:
                raise _ImpossibleError(f"{act} belongs to no service in this conversation")
        return grouped


def _check_fits(context: Context, memory: Memory) -> None:
    turn, before = context.turn, context.history[-1].chosen if context.history else None
    if turn.chosen and turn.chosen == before and not context.changes:
        raise _ImpossibleError("the policy chose the same acts again, and nothing has changed")
    if strange := [act for act in turn.user_acts or () if act.intent not in _KNOWN_USER_ACTS]:
        raise _ImpossibleError(f"the policy has no act to answer {strange[0]}")
    if context.is_replay:
        return
    is_changing = any(memory.held(service) for service, _, _ in context.changes)
    if memory.read_back or (memory.question and memory.named) or is_changing:
        raise _ImpossibleError("the policy has no act for a read-back, or for changing a booking")


def _plan(move: Move, acts: list[Act]) -> _Plan:
    pack, service = move.pack, move.service
    intents = {act.intent for act in acts}
    told = [act.slot for act in acts if act.intent in _TELLS and act.slot]
    # MultiWOZ books a taxi by telling of its car.
    books = bool(intents & set(_BOOKS)) or any(pack.slot(service, slot).assign for slot in told)
    if "nobook" in intents or (
        (books or "offerbook" in intents) and not pack.schema[service].booking
    ):
        raise _ImpossibleError(f"only the table can say whether a {service} can be booked")
    row = _tell(move, intents, told, books) if service in pack.tables else None
    if books and not move.changed and any(held.row == row for held in move.memory.held(service)):
        raise _ImpossibleError(f"that {service} is booked already")
    if owed := [s for s in move.requested if s in move.facts(row) and not move.has_said(s)]:
        raise _ImpossibleError(f"the policy left out the {owed[0]}, which the user asked for")
    open_slots = set(pack.schema[service].state_slots) - move.slots.keys()
    if asked := [act.slot for act in acts if act.intent == "request" and act.slot in open_slots]:
        is_detail = asked[0] not in pack.columns.get(service, ())
        move.ask("request", asked[0], row=row if is_detail else None)
    elif "offerbook" in intents:
        bookings.invite(move, bookings.new_booking(move, row))
    elif "request" in intents and row is None and not books:
        raise _ImpossibleError("the policy asked only for what the user has already said")
    return _Plan(move, row, books)


def _tell(move: Move, intents: set[str], told: list[str], books: bool) -> int | None:
    """State the facts that were chosen, and return the row that they are about."""
    pack, service = move.pack, move.service
    wanted = move.constraints
    rows = move.matches(wanted)
    if "nooffer" in intents and not rows:
        for slot, value in wanted.items():
            move.say("nooffer", slot, value)
        return None
    if "nooffer" in intents or not rows:
        raise _ImpossibleError(f"the acts do not fit the {len(rows)} matching {service} rows")
    standing = move.thread.offer if move.thread.offer in rows else None
    facts = [slot for slot in told if slot in pack.columns[service] and slot not in wanted]
    needs_row = books or "offerbook" in intents or pack.key(service) in told
    if "choice" in told and len(rows) > 1 and not needs_row:
        offers.tell_choice(move, wanted, len(rows))
        return standing
    if standing is None and not (needs_row or facts):
        return None
    row = offers.offer(move, rows[0], wanted) if standing is None else standing
    for slot in told:
        if slot in move.facts(row) and not move.has_said(slot) and slot != pack.key(service):
            move.say("inform", slot, move.facts(row)[slot], row)
    return row
