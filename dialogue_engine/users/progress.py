"""How far a simulated user has got with an errand, from what the system has told them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Goal
from dialogue_engine.memory import Memory
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import matches, missed
from dialogue_engine.users.goals import Errand

_TELLING = ("inform", "recommend", "book")


@dataclass
class Progress:
    errand: Errand
    unanswered: list[str]
    is_open: bool = False
    is_done: bool = False
    # What the user has said, by slot.
    told: dict[str, str] = field(default_factory=dict)
    # The row on offer, and all that have been.
    row: int | None = None
    seen: set[int] = field(default_factory=set)
    # The booking that the errand is about, and the references of those that stand beside it.
    booked: Booking | None = None
    earlier: set[str] = field(default_factory=set)
    # The details that the user wanted before a change of mind, which they may go back to.
    regretted: dict[str, str] | None = None
    # Each of these detours happens once at most.
    has_browsed: bool = False
    has_reviewed: bool = False
    goes_back: bool = False

    @property
    def service(self) -> str:
        return self.errand.service

    def goal(self) -> Goal:
        """Return what the user wants as things stand, after any change of mind."""
        errand = self.errand
        requests = errand.requests if errand.booking or self.row is not None else ()
        return Goal(errand.wishes, tuple(requests), errand.booking, len(self.earlier))

    def hear(self, heard: Sequence[Act], memory: Memory, pack: Pack) -> None:
        mine = [act for act in heard if act.service == self.service]
        intents = {act.intent for act in mine}
        if "nooffer" in intents:
            self.errand.first_wishes = {}
        row = memory.threads[self.service].offer
        if row is not None:
            self.seen.add(row)
        if row is not None and row != self.row:
            self.unanswered = list(self.errand.requests)
        self.row = row
        told = {a.slot for a in mine if a.intent in _TELLING and a.row == row}
        self.unanswered = [slot for slot in self.unanswered if slot not in told]
        own = [each for each in memory.held(self.service) if each.ref not in self.earlier]
        self.booked = own[-1] if own else None
        if "nobook" in intents:  # There is no room, so the user makes do with what they have.
            wanted, held = self.errand.booking or {}, self.booked
            self.errand.booking = (
                {s: held.details.get(s, wanted[s]) for s in wanted} if held else None
            )
        if "relax" in intents and (self.earlier or "nomore" in intents):
            self._settle(pack)

    def _settle(self, pack: Pack) -> None:
        """Take the nearest thing, if the table really has nothing else that fits."""
        wishes = self.errand.wishes
        if self.row is not None and self.seen.issuperset(matches(pack, self.service, wishes)):
            for slot in missed(pack, self.service, wishes, self.row):
                del wishes[slot]
