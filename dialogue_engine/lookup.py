"""The lookup stage: which rows of the tables the state asks for."""

from dialogue_engine import state as states
from dialogue_engine.acts import general
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Lookup
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import Wishes, matches
from dialogue_engine.values import DONTCARE, first, normalise

ROWS_KEPT = 5


def look_up(context: Context, pack: Pack) -> Context:
    """Record what each service in the conversation has in its table."""
    lookups = []
    for service in dict.fromkeys([*context.services(), *context.state]):
        if service in pack.tables:
            rows = matches(pack, service, wishes(context, pack, service))
            lookups.append(Lookup(service, len(rows), tuple(rows[:ROWS_KEPT])))
    return context.having(lookups=tuple(lookups))


def stated_wishes(state: states.State, pack: Pack, service: str) -> Wishes:
    """Return the slots of a state that limit the service's rows."""
    return {
        slot: (pack.snap(service, slot, first(value)) or value)
        for slot, value in state.get(service, {}).items()
        if slot in pack.columns.get(service, ()) and normalise(value) != DONTCARE
    }


def wishes(context: Context, pack: Pack, service: str) -> Wishes:
    """Return the wishes in force.

    A state only grows, so it can hold both a name and wishes that rule that name out.
    Whichever the user gave last stands.
    """
    stated, key = stated_wishes(context.state, pack, service), pack.key(service)
    if key not in stated:
        return stated
    others = {slot: value for slot, value in stated.items() if slot != key}
    while True:
        changed = {slot for s, slot, _ in context.changes if s == service}
        if key in changed or not context.history:
            return {key: stated[key]}
        about = context.topics()
        if service in about and general("reqalts") in (context.turn.user_acts or ()):
            return others
        since = {slot: others[slot] for slot in changed if slot in others}
        if since and not matches(pack, service, since | {key: stated[key]}):
            return others
        context = context.earlier()
