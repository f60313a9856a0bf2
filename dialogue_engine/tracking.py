"""Filling in a tracked turn: from a state and acts, or from a meaning that code works out."""

import math
from collections import defaultdict
from collections.abc import Iterable

from dialogue_engine import constraints as typed
from dialogue_engine import meaning as meanings
from dialogue_engine import referring
from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.context import Context
from dialogue_engine.editing import merged
from dialogue_engine.language.cues import commands, label_replies, label_requests
from dialogue_engine.language.replies import is_plain_yes
from dialogue_engine.meaning import GENERAL_COMMANDS, SERVICE_COMMANDS, SHIFTS, Item, Meaning
from dialogue_engine.memory import Memory, recall
from dialogue_engine.packs import reading
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.columns import column
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, DONTCARE, is_single

_ASIDES = {"chat", "beyond", "help", "hello"}
_UNTIL, _REFERENCE = "until ", "@"


def task_turn(context: Context, state: State, acts: Iterable[Act], **fields: object) -> Context:
    """Fill in a task turn. Each value that it sets is also an act of informing."""
    changed = states.changes(context.previous_state, state)
    informed = [Act(service, "inform", slot, value) for service, slot, value in changed if value]
    user_acts = tuple(dict.fromkeys([*informed, *acts]))
    return context.having(type="task", user_acts=user_acts, state=state, **fields)


def chitchat_turn(context: Context, acts: Iterable[Act] = (), **fields: object) -> Context:
    state = context.previous_state
    return context.having(type="chitchat", user_acts=tuple(acts), state=state, **fields)


def requests_in(context: Context, pack: Pack) -> tuple[Act, ...] | None:
    """Return a turn's plain requests, if a tracker or a corpus gives none; None if unclear."""
    changed = {(service, slot) for service, slot, _ in context.changes}
    marked = {slot for _, slot in context.turn.requested}
    topic = context.previous_topic()
    return label_requests(context.turn.utterance, pack.schema, topic, changed, marked)


def replies_in(context: Context) -> list[Act]:
    """Return a turn's plain replies, if a tracker gives none. A read-back needs a bare yes."""
    said = context.turn.utterance
    acts = list(label_replies(said) or commands(said))
    if is_plain_yes(said):
        return list(dict.fromkeys([general("affirm"), *acts]))
    return [a for a in acts if a.intent != "affirm" or not recall(context.history).read_back]


def interpret(context: Context, meaning: Meaning, pack: Pack) -> Context:
    """Fill in a turn from its meaning, with every sum, change and reference worked out."""
    reader = _Interpreter(context, pack, meaning)
    reader.read()
    is_aside = bool(meaning) and all(item.verb in _ASIDES for item in meaning)
    return context.having(
        type="chitchat" if is_aside else "task",
        meaning=meanings.spell(meaning),
        user_acts=tuple(dict.fromkeys(reader.acts)),
        state=states.build(states.triples(reader.state)),
        intents={i.service: i.value for i in meaning if i.verb == "intent"} or None,
    )


class _Interpreter:
    def __init__(self, context: Context, pack: Pack, meaning: Meaning) -> None:
        self._context, self._pack, self._meaning = context, pack, meaning
        # In a replay the user answers the corpus's system, so our own offers mean nothing.
        self._memory = Memory() if context.is_replay else recall(context.history)
        self._verbs = {item.verb for item in meaning}
        self.acts: list[Act] = []
        self.state: State = defaultdict(dict)
        if "restart" not in self._verbs:
            self.state.update({s: dict(slots) for s, slots in context.previous_state.items()})

    def read(self) -> None:
        items = [*self._waiting_edits(), *self._meaning]
        self._return_to_booking(items)
        edits: dict[tuple[str, str], list[Item]] = defaultdict(list)
        for item in items:
            if item.slot and item.verb not in meanings.ASKING_WORDS:
                edits[item.service, item.slot].append(item)
        # What a reference points at may be set later in the same line.
        for (service, slot), own in sorted(edits.items(), key=lambda e: _points(e[1])):
            self._edit(service, slot, own)
        self._begin_again(edits.keys())
        for item in self._meaning:
            self._command(item)

    def _waiting_edits(self) -> list[Item]:
        """Once the user has said which booking, the change that they asked for is worked out."""
        question, history = self._memory.question, self._context.history
        if not question or (question.intent, question.value) != ("which", "change"):
            return []
        if self._verbs.isdisjoint(("pick", "change")):
            return []
        return [i for i in meanings.parse(history[-1].meaning or "", self._pack.schema) if i.slot]

    def _return_to_booking(self, items: list[Item]) -> None:
        """A change starts from the booking's own details, whatever was spoken of since."""
        is_asked = self._memory.question and self._memory.question.intent == "which"
        verbs = ("change", "pick") if is_asked else ("change",)
        order = next((item for item in items if item.verb in verbs), None)
        shifts = [item for item in items if item.verb in SHIFTS]
        if not (order or shifts) or (not order and self._verbs & {"book", "book another"}):
            return
        service = next((item.service for item in items if item.service), GENERAL)
        act = Act(service, "change", value=order.value if order else "")
        found = referring.to_change(self._context, self._pack, self._memory, act)
        if found and len(found) == 1:
            self._restore(found[0], {item.slot for item in items})

    def _restore(self, booking: Booking, edited: set[str]) -> None:
        pack, service = self._pack, booking.service
        slots = self.state[service]
        if booking is not referring.draft_of(self._memory, service):
            one_of = pack.service(service).one_of
            then = self._memory.slots_then.get(booking.ref, {})
            slots.clear()
            slots.update({slot: text for slot, text in then.items() if slot not in one_of})
            # On another day, the nearest train is the one at the same time.
            starts = [] if edited.intersection(one_of) else pack.starts(service)
            slots.update({s: booking.details[s] for s in starts if s in booking.details})
        for slot in pack.settable(service):
            if slot not in pack.columns.get(service, ()):
                slots[slot] = booking.details.get(slot, "")

    def _begin_again(self, edited: Iterable[tuple[str, str]]) -> None:
        """Another booking, or a journey with two new ends, does not inherit all of the last one."""
        pack, places = self._pack, list(edited)
        for service in dict.fromkeys(booking.service for booking in self._memory.held()):
            own = {slot for s, slot in places if s == service}
            if sum(pack.kind(service, slot) in ("place", "stop") for slot in own) > 1:
                stale = set(pack.service(service).one_of) if "change" not in self._verbs else set()
            elif not own and self._service_of("book another") == service:
                stale = set(self.state[service]) - set(pack.columns.get(service, ()))
            else:
                continue
            self.state[service] = {
                s: v for s, v in self.state[service].items() if s in own or s not in stale
            }

    def _service_of(self, verb: str) -> str | None:
        return next(
            (i.service or self._memory.topic for i in self._meaning if i.verb == verb), None
        )

    def _edit(self, service: str, slot: str, items: list[Item]) -> None:
        slots, clauses = self.state[service], list[typed.Clause]()
        for item in items:
            if item.verb in ("unset", "any"):
                slots[slot], clauses = DONTCARE if item.verb == "any" else "", []
            else:
                clauses += self._clauses(item)
        if any(clause.operator in typed.ORDERS for clause in clauses):
            for other, text in slots.items():  # Rows can be in only one order.
                kept = [c for c in typed.parse(text) if c.operator not in typed.ORDERS]
                slots[other] = typed.spell(kept)
        if clauses:
            slots[slot] = merged(self._pack, service, slot, slots.get(slot, ""), clauses)
        if slots.get(slot) and (clauses or items[-1].verb == "any"):
            self.acts.insert(0, Act(service, "inform", slot, slots[slot]))
        else:
            self.acts.append(Act(service, "inform"))

    def _clauses(self, item: Item) -> list[typed.Clause]:
        service, verb, slot, text = item
        pack, today = self._pack, self._context.today
        if verb in typed.ORDERS:
            return [typed.Clause(verb)]
        if verb in ("more", "less"):
            return self._beyond_offer(item)
        value = self._computed(item)
        if value is None:
            self.acts.append(Act(service, "doubt", slot))
            return []
        if pack.kind(service, slot) == "time":
            both = reading.time_readings(pack, service, slot, text)
            # A timetable's "9:15" is by the 24-hour clock, and the offer shows how it was taken.
            is_timetable = slot in pack.columns.get(service, ()) and ":" in text
            if len(both) > 1 and value == text and ALTERNATIVE not in text and not is_timetable:
                self.acts.append(Act(service, "doubt", slot, ALTERNATIVE.join(both)))
        clause = typed.Clause(typed.EQUALS if verb in SHIFTS else verb, value)
        return reading.read_clause(pack, service, slot, clause, today)

    def _computed(self, item: Item) -> str | None:
        """Return an item's value, or None if it starts from one that is not known."""
        service, verb, slot, text = item
        pack, today = self._pack, self._context.today
        if verb in SHIFTS:
            base = self._held(service, slot)
            return reading.shifted(pack, service, slot, base, f"{verb[0]} {text}", today)
        if text.startswith(_REFERENCE) and (place := self._place(text.split()[0], service)):
            base, change = self._held(*place), text.partition(" ")[2]
            return (
                reading.shifted(pack, service, slot, base, change, today)
                if change
                else base or None
            )
        if text.startswith(_UNTIL) and pack.kind(service, slot) == "number":
            days = (
                s for s in pack.settable(service) if pack.kind(service, s) in ("date", "weekday")
            )
            start = next((self._held(service, s) for s in days), "")
            nights = reading.days_between(start, text.removeprefix(_UNTIL), today)
            return None if nights is None else str(nights)
        return text

    def _place(self, reference: str, service: str) -> tuple[str, str] | None:
        """Return the service and the slot that `@hotel.bookday`, or `@bookday`, stands for."""
        owner, _, slot = reference.removeprefix(_REFERENCE).rpartition(".")
        places = (
            (name, each)
            for name, about in self._pack.schema.items()
            for each in about.slot
            if meanings.identifier(name) == (owner or meanings.identifier(service))
            and meanings.identifier(each) == slot
        )
        return next(places, None)

    def _held(self, service: str, slot: str) -> str:
        """Return a slot's value as the user knows it: the row's, the booking's or the state's."""
        memory, own = self._memory, self.state[service].get(slot, "")
        is_new = own != states.get(self._context.previous_state, service, slot)
        if is_single(own) and (is_new or referring.is_under_way(self._pack, memory, service)):
            return own
        booked = (booking.details.get(slot, "") for booking in reversed(memory.held(service)))
        known = (self._offered(service).get(slot, ""), *([own] if self._is_change else []), *booked)
        return next(filter(is_single, (*known, own)), "")

    @property
    def _is_change(self) -> bool:
        return not self._verbs.isdisjoint(("change", "pick", *SHIFTS))

    def _offered(self, service: str) -> dict[str, str]:
        row = self._memory.threads[service].offer
        return (
            {}
            if row is None or service not in self._pack.tables
            else self._pack.tables[service][row]
        )

    def _beyond_offer(self, item: Item) -> list[typed.Clause]:
        """Return the bound that "anything cheaper?" sets, or else the order that comes nearest."""
        service, verb, slot, _ = item
        pack, is_more = self._pack, verb == "more"
        if slot not in pack.columns.get(service, ()):
            self.acts.append(Act(service, "doubt", slot))
            return []
        if pack.kind(service, slot) == "time" and pack.slot(service, slot).bound:
            self.acts += [Act(service, "inform"), Act(GENERAL, "later" if is_more else "earlier")]
            return []
        fact = self._offered(service).get(slot, "")
        if math.isnan(column(pack, service, slot).rank(fact)):
            return [typed.Clause(typed.HIGHEST if is_more else typed.LOWEST)]
        bound = typed.Clause(">" if is_more else "<", fact)
        return reading.read_clause(pack, service, slot, bound, self._context.today)

    def _command(self, item: Item) -> None:
        service, verb, slot, value = item
        if verb in meanings.ASKING_WORDS:
            self.acts.append(Act(service, "request" if verb == meanings.QUESTION else verb, slot))
        elif verb in (meanings.MENTION, "intent") and service:
            self.acts.append(Act(service, "inform"))
        elif intent := GENERAL_COMMANDS.get(verb) or SERVICE_COMMANDS.get(verb):
            # A question is always of some service: the one in hand, if the line names none.
            owner = service or (self._context.in_hand() if verb == "ask" else "")
            self.acts.append(Act(owner or GENERAL, intent, value=value))
        if verb in ("pick", "book", "yes"):
            self._accept(item._replace(service=service or self._memory.topic))

    def _accept(self, item: Item) -> None:
        """The state holds the name of a row that the user has chosen without naming it."""
        pack, service, question = self._pack, item.service, self._memory.question
        thread, key = self._memory.threads[service], pack.key(service)
        if service not in pack.tables or key not in pack.schema[service].state_slots:
            return
        rows = [] if thread.offer is None else [thread.offer]
        if item.verb == "pick":
            rows = referring.at_place(thread.listed or thread.shown, item.value)
        searches = any(
            i.service == service and i.slot in pack.columns[service] and i.verb != meanings.QUESTION
            for i in self._meaning
        )
        is_offer = question is not None and question.intent in ("invite", "offerbook")
        is_which = question is not None and question.intent == "which"
        if (
            searches
            or is_which
            or "another" in self._verbs
            or (item.verb == "yes" and not is_offer)
        ):
            return
        if rows and (name := pack.tables[service][rows[0]].get(key)):
            self.state[service][key] = name


def _points(items: list[Item]) -> bool:
    return any(item.value.startswith((_REFERENCE, _UNTIL)) for item in items)
