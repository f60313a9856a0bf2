"""The user's orders about standing bookings: which they mean, cancelling, undoing and listing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from dialogue_engine import referring
from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.context import Context
from dialogue_engine.language.times import DAY, clock_at, minutes
from dialogue_engine.memory import Memory, Step
from dialogue_engine.packs.booking import Booking, Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.policy import confirming, details
from dialogue_engine.values import normalise


@dataclass
class Outcome:
    """The reply to an order, or else the booking that the rest of the turn is to change."""

    statements: list[Act] = field(default_factory=list)
    question: list[Act] = field(default_factory=list)
    draft: Booking | None = None


@dataclass(frozen=True)
class Orders:
    context: Context
    pack: Pack
    desk: Desk
    memory: Memory

    def take(self) -> Outcome | None:
        """Return what comes of the turn's order, or None if it has none."""
        said = {act.intent for act in self.context.turn.user_acts or ()}
        if "undo" in said:
            return self._undo()
        if (order := self._order()) is None:
            return None
        return self._cancel(order) if order.intent == "cancel" else self._change(order)

    def listing(self) -> list[Act]:
        return _held(self.memory.held()) or [general("nobookings")]

    def refusal(self) -> list[Act]:
        """Return the acts that leave all as it was, after a no to a read-back."""
        return [
            Act(booking.service, "drop" if intent == "book" else "keep", value=booking.ref)
            for intent, booking in self.memory.read_back
        ]

    def follow_up(self, before: dict[str, Booking]) -> Outcome:
        """Ask about the journeys that were timed for a booking that has just moved or gone."""
        steps: dict[str, Step] = {}
        for ref, old in before.items():
            new = self.memory.bookings.get(ref)
            for trip in self._trips_of(old) if new is None or self._has_moved(old, new) else ():
                moved = trip if new is None else self._following(trip, old, new)
                steps[trip.ref] = Step("amend" if new else "cancel", moved)
        changed = [
            s for s in steps.values() if s.intent == "cancel" or s.booking != before[s.booking.ref]
        ]
        linked = [Act(step.booking.service, "linked") for step in steps.values()][:1]
        if changed or not steps:
            return Outcome(linked, confirming.read_back(changed))
        # A journey has no day of its own, so only the user can say what is to become of it.
        [(_, trip), *_] = steps.values()
        asked = [*confirming.acts_of("revise", trip), Act(trip.service, "request")]
        return Outcome([*linked, *_held([trip])], asked)

    def _order(self) -> Act | None:
        """Return the turn's order to cancel or to change, with the service that it is about."""
        acts, question = self.context.turn.user_acts or (), self.memory.question
        named = [act.service for act in acts if act.service in self.pack.schema]
        orders = [act for act in acts if act.intent in ("cancel", "change")]
        if not orders and question and question.intent == "which":
            picked = [act for act in acts if act.intent == "select"]
            says_which = self._narrowed(self._named(), Act(GENERAL, question.value))
            if picked or len(says_which) < len(self._named()):
                orders = [replace(a, intent=question.value) for a in picked or [general("")]]
        if not orders:
            return None
        cancels = [order for order in orders if order.intent == "cancel"]
        if len({order.service for order in cancels}) > 1 or len(cancels) > 1:
            # "Cancel the table and the taxi" is one order about both.
            which = "|".join(order.value or order.service for order in cancels)
            return Act(GENERAL, "cancel", value=which)
        order = (cancels or orders)[0]
        is_open = order.service == GENERAL and named and not order.value
        if is_open and len({*named}) > 1 and order.intent == "cancel":
            return replace(order, value="|".join(dict.fromkeys(named)))
        return replace(order, service=named[0]) if is_open else order

    def _named(self) -> list[Booking]:
        return [self.memory.bookings[ref] for ref in self.memory.named]

    def _narrowed(self, found: list[Booking], order: Act) -> list[Booking]:
        """A tracker may give which booking as a value, or a kind, and not as part of the order."""
        if order.value:
            return found
        is_answer = self.memory.question is not None and self.memory.question.intent == "which"
        tests = [referring.bookings_meant(self.context, self.pack, self.memory, order)]
        for act in self.context.turn.user_acts or ():
            tells = order.intent == "cancel" or is_answer or act.slot == self.pack.key(act.service)
            own = [booking for booking in found if booking.service == act.service]
            tests.append(own)
            if act.intent == "inform" and act.slot and tells:
                args = (self.context, self.pack)
                tests.append([b for b in own if referring.has_value(*args, b, act.slot, act.value)])
        for passed in tests:
            found = [booking for booking in found if booking in passed] or found
        return found

    def _cancel(self, order: Act) -> Outcome:
        context, memory = self.context, self.memory
        found = self._narrowed(referring.bookings_meant(context, self.pack, memory, order), order)
        is_settled = referring.is_settled(order, found, context.turn.utterance)
        in_hand = memory.question.service if memory.question else GENERAL
        is_quoted = any(booking.ref.lower() in context.turn.utterance.lower() for booking in found)
        if not (order.value or is_quoted or context.changes) and order.service in (
            GENERAL,
            in_hand,
        ):
            is_offer = in_hand != GENERAL and not found
            if is_offer or referring.is_under_way(self.pack, memory, in_hand):
                return Outcome([Act(in_hand, "drop")])
            if in_hand != GENERAL and memory.named and (memory.read_back or len(memory.named) == 1):
                found, is_settled = self._named(), True
        if not found:
            return self._none_such(order)
        if not is_settled:
            return _which(found, "cancel")
        steps = [Step("cancel", booking) for booking in found]
        if context.is_replay:
            return Outcome(confirming.carry_out(context, self.pack, self.desk, memory, steps))
        return Outcome(question=confirming.read_back(steps))

    def _change(self, order: Act) -> Outcome | None:
        found = referring.to_change(self.context, self.pack, self.memory, order)
        if found is None or not (found or order.value or not self.context.changes):
            return None  # With nothing booked, "change it to Friday" is about the search.
        if not order.value and found != [referring.draft_of(self.memory, order.service)]:
            # A name among the new values says which booking better than the last turn does.
            named = self._narrowed(self.memory.held(found[0].service) if found else [], order)
            found = named if len(named) == 1 and order.service != GENERAL else found
        if not found:
            return self._none_such(order)
        return Outcome(draft=found[0]) if len(found) == 1 else _which(found, "change")

    def _undo(self) -> Outcome:
        memory = self.memory
        if memory.read_back and memory.named != [step.booking.ref for step in memory.undo]:
            is_linked = any(act.intent == "linked" for act in self.context.history[-1].acts or ())
            if not is_linked:
                return Outcome(self.refusal())
        steps = [step for step in memory.undo if confirming.is_sound(self.pack, memory, step)]
        return (
            Outcome(question=confirming.read_back(steps)) if steps else Outcome([general("noundo")])
        )

    def _none_such(self, order: Act) -> Outcome:
        service = (
            order.service if order.service in self.pack.schema else next(iter(self.pack.schema))
        )
        return Outcome([Act(service, "nocancel"), *_held(self.memory.held())])

    def _trips_of(self, booking: Booking) -> list[Booking]:
        name = normalise(booking.details.get(self.pack.key(booking.service), ""))
        return [
            trip
            for trip in self.memory.held()
            if name and trip.row is None and name in map(normalise, self._places(trip).values())
        ]

    def _places(self, trip: Booking) -> dict[str, str]:
        return {s: trip.details[s] for s in details.ends(self.pack, trip.service, trip.details)}

    def _has_moved(self, old: Booking, new: Booking) -> bool:
        when = [s for s in old.details if self._kind(old, s) in ("time", "date", "weekday")]
        return old.row != new.row or any(old.details[s] != new.details.get(s) for s in when)

    def _kind(self, booking: Booking, slot: str) -> str:
        is_known = slot in self.pack.schema[booking.service].slot
        return self.pack.kind(booking.service, slot) if is_known else ""

    def _following(self, trip: Booking, old: Booking, new: Booking) -> Booking:
        """Return a journey to the booking's new place, moved by as much as the booking has."""
        key, moved = self.pack.key(old.service), dict(trip.details)
        for slot, place in self._places(trip).items():
            if normalise(place) == normalise(old.details[key]):
                moved[slot] = new.details.get(key, place)
        [before, after] = (
            next((minutes(v) for s, v in b.details.items() if self._kind(b, s) == "time"), None)
            for b in (old, new)
        )
        for slot, value in trip.details.items():
            time = minutes(value) if self._kind(trip, slot) == "time" else None
            if time is not None and before is not None and after is not None:
                moved[slot] = clock_at((time + after - before) % DAY)
        return replace(trip, details=moved)


def _held(bookings: Sequence[Booking]) -> list[Act]:
    return [act for booking in bookings for act in confirming.acts_of("held", booking)]


def _which(found: Sequence[Booking], order: str) -> Outcome:
    return Outcome(question=[*_held(found), Act(found[0].service, "which", value=order)])
