"""A dialogue state: service -> slot -> value. States are never changed in place."""

from collections.abc import Iterable, Iterator

from dialogue_engine.values import alternatives

State = dict[str, dict[str, str]]
Triple = tuple[str, str, str]


def triples(state: State) -> Iterator[Triple]:
    """Yield (service, slot, value) for each slot of a state."""
    for service, slots in state.items():
        for slot, value in slots.items():
            yield service, slot, value


def build(items: Iterable[Triple]) -> State:
    """Make a state. A later triple replaces an earlier one, and an absent value removes it."""
    state: State = {}
    for service, slot, value in items:
        if alternatives(value):
            state.setdefault(service, {})[slot] = value
        elif slot in state.get(service, ()):
            del state[service][slot]
    return {service: slots for service, slots in state.items() if slots}


def update(state: State, changed: Iterable[Triple]) -> State:
    """Return `state` after some changes."""
    return build([*triples(state), *changed])


def get(state: State, service: str, slot: str) -> str:
    """Return a slot's value, or "" if it has none."""
    return state[service].get(slot, "") if service in state else ""


def changes(before: State, after: State) -> list[Triple]:
    """Return what turns `before` into `after`. A removed slot has the value ""."""
    changed = [
        (service, slot, value)
        for service, slot, value in triples(after)
        if alternatives(value) != alternatives(get(before, service, slot))
    ]
    return changed + [(s, slot, "") for s, slot, _ in triples(before) if not get(after, s, slot)]
