"""What a stage knows when it works on a turn."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL
from dialogue_engine.dialogue import Turn, last_state
from dialogue_engine.state import State, Triple

# Today in runs and simulations, so that their figures do not depend on the day that they are made.
FIXED_TODAY = date(2026, 1, 5)


class Context(Struct, frozen=True):
    """The finished turns of a dialogue, and the turn that the stages are filling in."""

    history: tuple[Turn, ...]
    turn: Turn
    # Tells dialogues apart, for booking references.
    dialogue: str = ""
    # The services that the turn is about, where the protocol tells the tracker.
    frames: tuple[str, ...] = ()
    # Whether the user's turns come from a corpus, which cannot answer what the system asks.
    is_replay: bool = False
    # The day that "tomorrow" counts from. A chat has the real one, in its pack's time zone.
    today: date = FIXED_TODAY

    @property
    def previous_state(self) -> State:
        return last_state(self.history)

    @property
    def previous_response(self) -> str:
        return (self.history[-1].response or "") if self.history else ""

    @property
    def state(self) -> State:
        return self.previous_state if self.turn.state is None else self.turn.state

    @property
    def changes(self) -> list[Triple]:
        return states.changes(self.previous_state, self.state)

    def having(self, **fields: object) -> "Context":
        """Return the context with some of its turn's fields filled in."""
        return replace(self, turn=replace(self.turn, **fields))

    def earlier(self) -> "Context":
        """Return the context as it was one turn ago."""
        return replace(self, history=self.history[:-1], turn=self.history[-1])

    def services(self) -> list[str]:
        """Return the services that this turn changes or speaks of."""
        changed = [service for service, _, _ in self.changes]
        named = [act.service for act in self.turn.user_acts or () if act.service != GENERAL]
        return list(dict.fromkeys([*changed, *named]))

    def topics(self) -> list[str]:
        """Return the services that the turn speaks of, or else the one that it carries on with."""
        return self.services() or [self.previous_topic()]

    def in_hand(self) -> str:
        """Return the service that the system last spoke of, or else that the user did."""
        acts = (act for turn in reversed(self.history) for act in reversed(turn.acts or ()))
        own = (act.service for act in acts if act.service != GENERAL and act.intent != "defer")
        return ("" if self.is_replay else next(own, "")) or self.previous_topic()

    def previous_intent(self, service: str) -> str | None:
        """Return the service's intent if it is the one in hand. Small talk changes nothing."""
        return next((t.intents for t in reversed(self.history) if t.intents), {}).get(service)

    def previous_topic(self) -> str:
        """Return the service that the user last spoke of before this turn."""
        context = self
        while context.history:
            context = context.earlier()
            if services := context.services():
                return services[-1]
        return ""


def contexts_of(turns: Sequence[Turn]) -> list[Context]:
    """Return the context of each turn of a finished dialogue."""
    return [Context(tuple(turns[:index]), turn) for index, turn in enumerate(turns)]
