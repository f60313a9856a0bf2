"""Moves restaurant callers' sentences to the businesses' own restaurants, whose slots differ."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.corpora.sentences import RESTAURANT
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.meaning import MENTION, Item, parse, spell
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Schema

_NOUNS = ("restaurant", "table")


def restaurants(packs: Sequence[Pack]) -> Iterator[tuple[Pack, str]]:
    """Yield the services that book a party at a time on a day."""
    for pack in dict.fromkeys(packs):
        for service in pack.schema:
            if pack.service(service).noun in _NOUNS and len(slots_for(pack, service)) == 3:
                yield pack, service


def slots_for(pack: Pack, service: str) -> dict[str, str]:
    """Return a service's names for the callers' slots."""
    about = pack.service(service)
    found = {"people": about.party}
    for slot in about.sitting:
        found["time" if pack.slot(service, slot).kind == "time" else "date"] = slot
    return {theirs: ours for theirs, ours in found.items() if ours}


def hosted(dialogue: Dialogue, schema: Schema, pack: Pack, service: str) -> Dialogue:
    """Return a caller's sentence as said to that service."""
    *before, turn = dialogue.turns
    names = slots_for(pack, service)
    meaning = [
        item._replace(service=service, slot=names[item.slot])
        for item in parse(turn.meaning or "", schema)
        if item.service == RESTAURANT and item.slot in names
    ]
    given = (turn.state or {}).get(RESTAURANT, {})
    state = states.build((service, ours, given.get(theirs, "")) for theirs, ours in names.items())
    opening = Turn(
        "I'd like to book a table at a restaurant.",
        user_acts=(Act(service, "inform"),),
        state={},
        meaning=spell([Item(service, MENTION)]),
        response=before[0].response if before else "",
        is_context=True,
    )
    return replace(dialogue, turns=(opening, replace(turn, state=state, meaning=spell(meaning))))
