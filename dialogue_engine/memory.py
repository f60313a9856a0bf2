"""What the rule policy remembers. It keeps nothing itself: it reads its own earlier acts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from dialogue_engine.acts import GENERAL, Act
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.booking import Booking
from dialogue_engine.state import State

QUESTIONS = ("request", "offerbook", "offermove", "reqmore")


@dataclass
class Thread:
    """The conversation so far about one service."""

    # The row on the table, and the state in which it was put there.
    offer: int | None = None
    offer_state: State = field(default_factory=dict)
    shown: list[int] = field(default_factory=list)
    asked: set[str] = field(default_factory=set)
    # The last thing that the system asked, until the matter is closed.
    question: Act | None = None
    # Facts that the user asked for and has not been told.
    owed: list[str] = field(default_factory=list)
    declined: bool = False
    keeps_booking: bool = False
    deferred: bool = False
    bookings: list[Booking] = field(default_factory=list)


@dataclass
class Memory:
    threads: dict[str, Thread] = field(default_factory=lambda: defaultdict(Thread))
    # The question that ended the last turn, and the service last spoken of.
    question: Act | None = None
    topic: str = ""


def recall(history: Sequence[Turn]) -> Memory:
    memory = Memory()
    for turn in history:
        for act in turn.user_acts or ():
            if act.intent == "request" and act.slot:
                memory.threads[act.service].owed.append(act.slot)
        acts = turn.acts or ()
        for act in acts:
            if act.service != GENERAL:
                _note(memory.threads[act.service], act, turn)
                memory.topic = memory.topic if act.intent == "defer" else act.service
        memory.question = next((act for act in acts if act.intent in QUESTIONS), None)
    return memory


def _note(thread: Thread, act: Act, turn: Turn) -> None:
    thread.deferred = act.intent == "defer"
    if act.intent in QUESTIONS:
        thread.question = act
        thread.asked.add(act.slot)
    elif act.intent == "nooffer":
        thread.offer = thread.question = None
    elif act.intent in ("drop", "nobook"):
        was_move = thread.question is not None and thread.question.intent == "offermove"
        thread.question, thread.declined, thread.keeps_booking = None, True, was_move
    elif act.intent in ("book", "amend", "cancel") and act.slot in ("ref", ""):
        thread.bookings = [booking for booking in thread.bookings if booking.ref != act.value]
        thread.question, thread.declined, thread.keeps_booking = None, True, False
        if act.intent != "cancel":
            details = {
                other.slot: other.value
                for other in turn.acts or ()
                if (other.service, other.intent) == (act.service, act.intent)
            }
            thread.bookings.append(Booking(details.pop("ref"), act.service, act.row, details))
    if act.intent in ("recommend", "inform") and act.row is not None:
        if act.row != thread.offer:
            thread.question, thread.declined = None, False
        thread.offer, thread.offer_state = act.row, turn.state or {}
        thread.shown += [act.row] * (act.row not in thread.shown)
    if act.intent in ("recommend", "inform", "unknown", "book", "amend"):
        thread.owed = [slot for slot in thread.owed if slot != act.slot]
