"""Goals that carry on from the middle of a conversation."""

from collections.abc import Sequence
from random import Random

from dialogue_engine import lookup
from dialogue_engine.context import FIXED_TODAY
from dialogue_engine.dialogue import Turn, last_state
from dialogue_engine.memory import recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import matches, missed
from dialogue_engine.policy import details
from dialogue_engine.users.goals import Errand, draw_errand, draw_errands
from dialogue_engine.values import is_single


def errands_after(turns: Sequence[Turn], pack: Pack, random: Random) -> list[Errand]:
    """Return errands that keep all that the user has said, and draw what they have not."""
    state, memory, errands = last_state(turns), recall(turns), list[Errand]()
    spoken_of = [*state, *(booking.service for booking in memory.held())]
    for service in dict.fromkeys(s for s in spoken_of if s in pack.schema):
        if service not in pack.tables and not pack.schema[service].booking:
            continue
        errand, held = draw_errand(pack, service, [], random, is_plain=True), memory.held(service)
        slots, columns = state.get(service, {}), pack.columns.get(service, ())
        said = held[-1].details if held else details.given(pack, service, slots, FIXED_TODAY)
        if own := {s: v for s, v in said.items() if s in details.slots_of(pack, service)}:
            own = {slot: v for slot, v in own.items() if slot not in columns and is_single(v)}
            one_of = (
                set(pack.service(service).one_of)
                if own.keys() & pack.service(service).one_of
                else ()
            )
            drawn = {} if held else _booking(pack, service, errand, random)
            errand.booking = {s: v for s, v in drawn.items() if s not in one_of} | own
        errand.earlier_bookings, errand.first_wishes = max(len(held) - 1, 0), {}
        if service in pack.tables:
            wanted = lookup.stated(state, pack, service, FIXED_TODAY)
            row = held[-1].row if held else None
            errand.wishes = _met(pack, service, wanted, row, random)
            errand.requests = [slot for slot in errand.requests if slot not in errand.wishes]
        errands.append(errand)
    return errands or draw_errands(pack, random)


def _booking(pack: Pack, service: str, errand: Errand, random: Random) -> dict[str, str]:
    while errand.booking is None:
        errand = draw_errand(pack, service, [], random, is_plain=True)
    return errand.booking


def _met(
    pack: Pack, service: str, wanted: dict[str, str], row: int | None, random: Random
) -> dict[str, str]:
    """Return as many of the constraints as some row meets, with what a search requires of it."""
    kept: dict[str, str] = {}
    for slot, text in wanted.items():
        is_met = row is None or not missed(pack, service, {slot: text}, row)
        if is_met and matches(pack, service, kept | {slot: text}):
            kept[slot] = text
    facts = pack.tables[service][
        random.choice(matches(pack, service, kept)) if row is None else row
    ]
    required = pack.schema[service].required_to_search
    return {slot: facts[slot] for slot in required if slot in facts} | kept
