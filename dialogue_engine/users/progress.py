"""How far a simulated user has got with an errand, from what the system has told them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Goal
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import matches, missed
from dialogue_engine.users.goals import Errand


@dataclass
class Progress:
    errand: Errand
    unanswered: list[str]
    is_open: bool = False
    is_done: bool = False
    # The row on offer, and all that have been.
    row: int | None = None
    seen: set[int] = field(default_factory=set)
    booked: dict[str, str] | None = None
    # Each of these detours happens once at most.
    has_dithered: bool = False
    has_returned: bool = False
    goes_back: bool = False

    def goal(self) -> Goal:
        """Return what the user wants as things stand, after any change of mind."""
        errand = self.errand
        requests = errand.requests if errand.booking or self.row is not None else ()
        return Goal(errand.wishes, tuple(requests), errand.booking, int(self.has_returned))

    def hear(self, heard: Sequence[Act], pack: Pack) -> None:
        mine = [act for act in heard if act.service == self.errand.service]
        for act in mine:
            if act.intent == "nooffer":
                self.row, self.errand.first_wishes = None, {}
            elif act.row is not None and act.row != self.row:
                self.row, self.unanswered = act.row, list(self.errand.requests)
                self.seen.add(act.row)
            if act.intent in ("inform", "recommend") and act.slot in self.unanswered:
                self.unanswered.remove(act.slot)
        if done := {act.slot: act.value for act in mine if act.intent in ("book", "amend")}:
            self.booked = done
        intents = {act.intent for act in mine}
        if "cancel" in intents:
            self.booked = None
        if "nobook" in intents:
            self.errand.booking = None
        if "relax" in intents and (self.has_returned or "nomore" in intents):
            self._settle(pack)

    def _settle(self, pack: Pack) -> None:
        """Take the nearest thing, if the table really has nothing else that fits."""
        service, wishes = self.errand.service, self.errand.wishes
        if self.row is not None and self.seen.issuperset(matches(pack, service, wishes)):
            for slot in missed(pack, service, wishes, self.row):
                del wishes[slot]
