"""How mwzeval spells a state's values before it looks for venues (Nekvinda and Dušek 2021).

Its quirks are kept, such as 12:30 pm being 24:30, because published figures rest on them. Only
Inform and Success use these spellings.
"""

import re
from functools import lru_cache

from dialogue_engine.state import State

IGNORED = {"dontcare", "not mentioned", "don't care", "dont care", "do n't care", "do not care"}


def _by_alias(aliases: dict[str, str]) -> dict[str, str]:
    return {alias: value for value, written in aliases.items() for alias in written.split("|")}


_NAMES = _by_alias(
    {
        "acorn guest house": "acorn house",
        "arbury lodge guesthouse": "arbury guesthouse|arbury guesthouse and lodge",
        "bridge guest house": "bridge house",
        "broughton house gallery": "broughton gallery",
        "cafe jello gallery": "cafe jello museum",
        "caffe uno": "cafe uno|caffee uno",
        "cambridge university botanic gardens": (
            "cambridge botanic gardens|the botanical gardens at cambridge university"
        ),
        "christ's college": "christ college|christs",
        "city center north b and b": "city center b and b",
        "cityroomz": "cityrooms",
        "express by holiday inn cambridge": "holiday inn exlpress, cambridge",
        "hotel du vin and bistro": "hotel du vin bistro",
        "huntingdon marriott hotel": "huntingdon hotel",
        "junction theatre": "the junction",
        "limehouse": "lime house",
        "nandos": "nando's",
        "nandos city centre": "nandos in the city centre",
        "parkside swimming pool": "parkside pools",
        "restaurant one seven": "restaurant 1 7|restaurant 17",
        "restaurant two two": (
            "restaurant 2 2|restaurant 2 two|restaurant called two two|restaurant two 2"
        ),
        "rosas bed and breakfast": "rosa's",
        "scudamores punting co": "scudamores punt co",
        "the river bar steakhouse and grill": "the river bar and grill",
        "trinity college": "trinity street college",
        "university arms hotel": "university hotel",
        "whale of a time": "whale of time",
        "whipple museum of the history of science": "history of science museum",
    }
)
_FOODS = _by_alias(
    {
        "asian": "asian or oriental",
        "australian": "australasian",
        "british": "bristish|brutish|english",
        "european": "europeon",
        "gastropub": "gastropod",
        "italian": "intalian|italain",
        "mediterranean": "eriterean",
        "north american": "americas|modern american",
        "portuguese": "brazilian|portugese",
        "seafood": "sea food",
    }
)
_TIMES = _by_alias(
    {
        "06:45": "six fourty five",
        "07:00": "seven o'clock tomorrow evening",
        "08:00": "morning",
        "08:30": "eight thirty",
        "10:00": "ten o'clock a.m|ten o'clock a.m.",
        "12:00": "around lunch time|lunch|mid-day|noon",
        "13:00": "afternoon|one o'clock p.m|one o'clock p.m.",
        "13:30": "one thirty p.m.",
        "15:45": "three forty five p.m",
    }
)
_TYPES = {
    "guest house": "guesthouse",
    "mutliple sports": "multiple sports",
    "night club": "nightclub",
    "swimming pool": "swimmingpool",
}
_ALIASES = {"food": _FOODS, "type": _TYPES} | {s: {"free": "yes"} for s in ("parking", "internet")}
_TIME = re.compile(
    r"(?:by.|afte?r *)?(?:(\d\d)(\d\d)|(\d\d?)(?: *: *(\d\d))?) *(?:am|a\.m\.|(pm|p\.m\.)|[.,?])?"
)
_CLOCK = re.compile(r"(\d\d):(\d\d)")


def standard_state(state: State) -> State:
    return {
        service: {slot: standard_value(slot, value) for slot, value in slots.items()}
        for service, slots in state.items()
    }


@lru_cache(maxsize=1 << 14)
def standard_value(slot: str, written: str) -> str:
    value = written.strip().lower()
    if slot in ("name", "departure", "destination"):
        value = value.replace(" & ", "&").replace("&", " and ").replace(" '", "'")
        return _NAMES.get(value, value)
    if slot in ("leaveat", "arriveby", "booktime"):
        if not (found := _TIME.fullmatch(value)):
            return _TIMES.get(value, value)
        hour = int(found[1] or found[3]) + (12 if found[5] else 0)
        return f"{hour:02}:{found[2] or found[4] or '00'}"
    return _ALIASES.get(slot, {}).get(value, value)


@lru_cache(maxsize=1 << 12)
def minutes_of(time: str) -> int:
    """A time that cannot be read counts as midnight."""
    found = _CLOCK.match(time)
    return 60 * int(found[1]) + int(found[2]) if found else 0
