"""What the system remembers of a conversation. It keeps nothing itself: it reads its own acts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from dialogue_engine.acts import GENERAL, QUESTIONS, READ_BACKS, Act
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.booking import Booking
from dialogue_engine.state import State

_TELLS = ("recommend", "inform", "unknown", "book", "amend", "compare")
_CLOSES = ("drop", "keep", *READ_BACKS.values())


class Step(NamedTuple):
    """Something to do to a booking: `book`, `amend` or `cancel`."""

    intent: str
    booking: Booking


@dataclass
class Thread:
    """The conversation so far about one service."""

    # The row on offer, and the state in which it was offered.
    offer: int | None = None
    offer_state: State = field(default_factory=dict)
    # The rows that were offered, those of the last list, and those of all lists for this search.
    shown: list[int] = field(default_factory=list)
    listed: list[int] = field(default_factory=list)
    paged: set[int] = field(default_factory=set)
    asked: set[str] = field(default_factory=set)
    # The last thing that the system asked, until the matter is closed.
    question: Act | None = None
    # Facts that the user asked for and has not been told.
    owed: list[str] = field(default_factory=list)
    # By slot, the readings of a value that the user has yet to choose from.
    doubts: dict[str, str] = field(default_factory=dict)
    # Whether the user has asked for a new booking, or turned one down, since the last was made.
    is_booking: bool = False
    declined: bool = False
    deferred: bool = False
    # The standing booking that is being changed, with its details as they would be.
    draft: Booking | None = None


@dataclass
class Memory:
    threads: dict[str, Thread] = field(default_factory=lambda: defaultdict(Thread))
    # The bookings that stand, by reference, oldest first, and the service's slots as each was made.
    bookings: dict[str, Booking] = field(default_factory=dict)
    slots_then: dict[str, dict[str, str]] = field(default_factory=dict)
    # What would take back the last booking, change or cancellation.
    undo: list[Step] = field(default_factory=list)
    topic: str = ""
    # Of the last turn alone: its question, what a yes to it does, and the bookings that it named.
    question: Act | None = None
    read_back: list[Step] = field(default_factory=list)
    named: list[str] = field(default_factory=list)

    def held(self, service: str = "") -> list[Booking]:
        """Return the bookings that stand, in one service or in all."""
        return [each for each in self.bookings.values() if service in ("", each.service)]


def recall(history: Sequence[Turn]) -> Memory:
    memory = Memory()
    for turn in history:
        for act in turn.user_acts or ():
            if act.service != GENERAL:
                _hear(memory.threads[act.service], act)
        acts = turn.acts or ()
        if Act(GENERAL, "restart") in acts:
            memory.threads.clear()
            memory.topic = ""
        for act in acts:
            if act.service != GENERAL:
                _note(memory.threads[act.service], act, turn)
                memory.topic = memory.topic if act.intent == "defer" else act.service
        _note_lists(memory, turn)
        _note_bookings(memory, turn)
        memory.question = next((act for act in acts if act.intent in QUESTIONS), None)
    return memory


def bookings_in(acts: Sequence[Act]) -> Iterator[tuple[str, Booking]]:
    """Yield each booking that a turn's acts speak of, with the intent of its acts."""
    confirmed: dict[str, str] = {}
    for (service, intent), group in groupby(acts, lambda act: (act.service, act.intent)):
        run = list(group)
        if intent == "confirm":
            confirmed = {act.slot: act.value for act in run}
        elif intent in (*READ_BACKS, "cancel"):
            for act in run:
                yield intent, Booking(act.value, service, act.row, confirmed)
                confirmed = {}
        elif intent in ("book", "amend", "held", "revise"):
            # Each booking's acts open with its reference, though an endpoint's need not.
            starts = [at for at, act in enumerate(run) if act.slot == "ref"][1:]
            for start, end in zip([0, *starts], [*starts, len(run)], strict=True):
                details = {act.slot: act.value for act in run[start:end]}
                ref = details.pop("ref", "") or details.pop("", "")
                yield intent, Booking(ref, service, run[start].row, details)


def _hear(thread: Thread, act: Act) -> None:
    if act.intent == "request" and act.slot:
        thread.owed.append(act.slot)
    elif act.intent == "inform":
        thread.doubts.pop(act.slot, None)
    elif act.intent == "doubt":
        thread.doubts[act.slot] = act.value


def _note(thread: Thread, act: Act, turn: Turn) -> None:
    thread.deferred = act.intent == "defer"
    if act.intent in ("recommend", "inform", "revise", *READ_BACKS) and act.row is not None:
        if act.row != thread.offer:
            thread.question, thread.declined = None, False
        thread.offer, thread.offer_state = act.row, turn.state or {}
        if act.row not in thread.shown:
            thread.shown.append(act.row)
    if act.intent in QUESTIONS:
        thread.question = act
        thread.asked.add(act.slot)
        thread.doubts.pop(act.slot, None)
    elif act.intent == "nobook":
        thread.question = None
    elif act.intent in ("nooffer", "gone", "list", "compare"):
        thread.offer = thread.question = None
    elif act.intent in _CLOSES:
        thread.question, thread.draft = None, None
        thread.declined, thread.is_booking = True, False
    if act.intent in _TELLS:
        thread.owed = [slot for slot in thread.owed if slot != act.slot]


def _note_lists(memory: Memory, turn: Turn) -> None:
    rows = defaultdict(list)
    for act in turn.acts or ():
        if act.intent in ("list", "compare") and act.row is not None:
            rows[act.service].append(act.row)
    for service, listed in rows.items():
        thread = memory.threads[service]
        if thread.offer_state.get(service) != (turn.state or {}).get(service):
            thread.paged = set()
        thread.listed, thread.offer_state = list(dict.fromkeys(listed)), turn.state or {}
        thread.paged.update(listed)


def _note_bookings(memory: Memory, turn: Turn) -> None:
    memory.read_back, memory.named, undo = [], [], []
    acts = turn.acts or ()
    if any(act.intent in ("book", "rebook") for act in turn.user_acts or ()):
        ends = {act.service for act in acts if act.intent in _CLOSES}
        for service in {act.service for act in acts} - ends - {GENERAL}:
            memory.threads[service].is_booking, memory.threads[service].draft = True, None
    for intent, booking in bookings_in(acts):
        # An endpoint may claim a booking and give it no reference.
        ref, thread = booking.ref or booking.service, memory.threads[booking.service]
        before = memory.bookings.get(ref)
        if intent in READ_BACKS:
            memory.read_back.append(Step(READ_BACKS[intent], booking))
        if intent in ("revise", "offermove") and before:
            thread.draft = booking
        elif intent in ("book", "amend"):
            memory.bookings[ref] = booking
            memory.slots_then[ref] = (turn.state or {}).get(booking.service, {})
            undo.append(Step("amend", before) if before else Step("cancel", booking))
        elif intent == "cancel" and before:
            del memory.bookings[ref]
            undo.append(Step("book", before))
        if ref in memory.bookings and ref not in memory.named:
            memory.named.append(ref)
    memory.undo = undo or memory.undo
