"""MultiWOZ's vocabulary. Every version and every system spells it differently; we use 2.2's."""

import re
from collections.abc import Iterable
from functools import lru_cache

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.files import Files
from dialogue_engine.language.times import clock
from dialogue_engine.schema import Schema, Service, Slot
from dialogue_engine.state import State, Triple
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise

CREDIT = (
    "MultiWOZ: Budzianowski et al. 2018; Eric et al. 2020 (2.1); Zang et al. 2020 (2.2); "
    "Ye et al. 2022 (2.4). MIT licence."
)

# The usual 30 slots.
_STATE_SLOTS = {
    "attraction": "area name type",
    "hotel": "area bookday bookpeople bookstay internet name parking pricerange stars type",
    "restaurant": "area bookday bookpeople booktime food name pricerange",
    "taxi": "arriveby departure destination leaveat",
    "train": "arriveby bookpeople day departure destination leaveat",
}
SCHEMA: Schema = {
    name: Service(name, tuple(map(Slot, slots.split()))) for name, slots in _STATE_SLOTS.items()
}
TIME_SLOTS = ("leaveat", "arriveby", "booktime")

_SPELLINGS = {
    "addr": "address",
    "arrive": "arriveby",
    "arrival": "arriveby",
    "car": "type",
    "cartype": "type",
    "depart": "departure",
    "dest": "destination",
    "fee": "entrancefee",
    "id": "trainid",
    "leave": "leaveat",
    "none": "",
    "open": "openhours",
    "people": "bookpeople",
    "post": "postcode",
    "reference": "ref",
    "stay": "bookstay",
    "ticket": "price",
}
_TIMETABLE_SPELLINGS = _SPELLINGS | {"time": "duration", "bookday": "day"}
_VENUE_SPELLINGS = _SPELLINGS | {"day": "bookday", "time": "booktime", "price": "pricerange"}


@lru_cache(maxsize=4096)
def slot_name(service: str, written: str) -> str:
    """Return 2.2's name for a slot written as `leaveAt`, `Leave`, `leave at` or `train-leaveat`."""
    name = re.sub(r"[\s_-]", "", written.lower().removeprefix(f"{service}-"))
    spellings = _TIMETABLE_SPELLINGS if service in ("train", "bus") else _VENUE_SPELLINGS
    return spellings.get(name, name)


def dialogue_id(written: str) -> str:
    return written.strip().upper().removesuffix(".JSON")


@lru_cache(maxsize=1 << 16)
def clean_value(slot: str, written: str) -> str:
    """Spell a label consistently, without changing what it compares equal to."""
    cleaned = []
    for value in written.lower().split(ALTERNATIVE):
        if normalise(value) == DONTCARE:
            cleaned.append(DONTCARE)
        elif normalise(value):
            cleaned.append((slot in TIME_SLOTS and clock(value)) or " ".join(value.split()))
    return ALTERNATIVE.join(dict.fromkeys(cleaned))


def make_state(items: Iterable[Triple]) -> State:
    """Build a gold state over the usual 30 slots."""
    named = ((s, slot_name(s, slot), value) for s, slot, value in items if value and s in SCHEMA)
    return states.build(
        (s, slot, clean_value(slot, value)) for s, slot, value in named if slot in SCHEMA[s].slot
    )


def make_acts(written: dict[str, list[list[str]]]) -> tuple[Act, ...]:
    """Read `{"Hotel-Inform": [["Addr", "1 high street"]]}`."""
    acts = []
    for name, pairs in written.items():
        service, _, intent = name.lower().partition("-")
        for pair in pairs or [[]]:
            slot, value, *_ = *pair, "", ""
            slot = slot_name(service, slot)
            acts.append(Act(service, intent, slot, clean_value(slot, value.strip("?"))))
    return tuple(dict.fromkeys(acts))


def standard_act(act: Act) -> Act:
    """Rename a policy's act as MultiWOZ does. Its own acts stay as they are."""
    if act.service == "train" and act.intent == "book":
        return Act("train", "offerbooked", act.slot)
    if act.service == "train" and act.intent == "recommend":
        return Act("train", "inform", act.slot)
    if act.service == "taxi" and act.intent == "book":
        return Act("taxi", "inform", act.slot)
    if act.service in ("hotel", "restaurant"):
        if act.intent in ("invite", "offerbook"):
            return Act("booking", "inform")
        asks_for_booking = act.intent == "request" and act.slot.startswith("book")
        if asks_for_booking or act.intent in ("book", "nobook"):
            return Act("booking", act.intent, act.slot)
    return act


def read_tables(files: Files) -> dict[str, list[dict[str, str]]]:
    """Read the `*_db.json` files that lie beside a corpus. Taxis have no table."""
    tables = {}
    for service in SCHEMA:
        if service != "taxi" and (path := files.find(f"{service}_db.json")):
            tables[service] = [
                {
                    slot_name(service, column): cell
                    for column, cell in row.items()
                    if isinstance(cell, str) and cell != "?" and column != "id"
                }
                for row in files.json(path, list[dict[str, object]])
            ]
    return tables
