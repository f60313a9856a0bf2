"""Offering a corrected slot to a dialogue's later turns, so that one mistake is fixed once."""

from dialogue_engine import state as states
from dialogue_engine.state import State, Triple


def carried(state: State | None, earlier: State | None, corrected: State | None) -> list[Triple]:
    """Return the corrections of the last judged turn whose mistakes `state` still has."""
    if state is None or earlier is None or corrected is None:
        return []
    return [
        (service, slot, value)
        for service, slot, value in states.changes(earlier, corrected)
        if states.get(state, service, slot) == states.get(earlier, service, slot)
    ]
