"""Dialogue acts, for both speakers."""

import re

from msgspec import Struct

from dialogue_engine.errors import InputError

GENERAL = "general"
# As in the thesis, an act that occurs in fewer turns is neither learnt nor scored.
LEAST_SUPPORT = 10
# What the system's acts can do. docs/architecture.md explains each.
GENERAL_INTENTS = (
    "reqmore welcome bye greet help chitchat beyond repeat terms restart nobookings noundo"
).split()
SERVICE_INTENTS = (
    "inform request recommend list compare options order nooffer relax unfit ignore nomore unknown "
    "invite clarify limit free revise which held linked confirm offerbook offermove offercancel "
    "book amend nobook cancel nocancel keep unbookable drop defer resume gone"
).split()
# Each read-back, with what a yes to it does.
READ_BACKS = {"offerbook": "book", "offermove": "amend", "offercancel": "cancel"}
QUESTIONS = ("request", "invite", "clarify", "which", "reqmore", *READ_BACKS)

_WRITTEN = re.compile(r"([\w. ]+)-(\w+)(?:\(([^()=]*)(?:=(.*))?\))?", re.DOTALL)


class Act(Struct, frozen=True, omit_defaults=True, gc=False):
    """One thing that an utterance does, such as `hotel-inform(name)`."""

    service: str
    intent: str
    slot: str = ""
    value: str = ""
    # The table row that the value comes from. Names and ids need not be unique.
    row: int | None = None

    def __str__(self) -> str:
        return f"{self.service}-{self.intent}" + (f"({self.slot})" if self.slot else "")

    @classmethod
    def parse(cls, text: str) -> "Act":
        """Read `hotel-inform(name)` or `hotel-inform(name=the mill)`."""
        match = _WRITTEN.fullmatch(text.strip())
        if not match:
            raise InputError(f"{text!r} is not an act; write it as service-intent(slot)")
        service, intent, slot, value = (part.strip() for part in match.groups(""))
        return cls(service, intent.lower(), slot, value)


def general(intent: str) -> Act:
    """Return an act that belongs to no service, such as `general-bye`."""
    return Act(GENERAL, intent)
