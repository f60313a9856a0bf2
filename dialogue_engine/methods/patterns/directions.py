"""What prepositions settle and a small model mixes up: from and to, before and after."""

import re
from collections.abc import Iterator

from dialogue_engine.language.times import with_clock_times
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import Triple
from dialogue_engine.values import normalise

_LONGEST_PLACE = 6
_WAYS = {"from": "from|departing|leaving|out of|up at", "to": "to"}
_TIMES = {
    "upper": r"arriv\w+(?: \w+)?|(?:get\w* in|be there) (?:by|before|at)|by|before",
    "lower": r"(?:leav|depart)\w+(?: \w+)?|after|no earlier than",
}
_AMOUNTS = {
    "upper": "under|below|less than|cheaper than|up to|at most|no more than|max|budget (?:of|is)",
    "lower": "at least|above|(?<!no )more than",
}


def ends(text: str, service: str, pack: Pack) -> Iterator[Triple]:
    """Yield the known places that follow "from" and "to", for the slots that are spoken of so."""
    said = " ".join(words(text))
    for slot in pack.schema[service].state_slots:
        after = pack.slot(service, slot).after
        cue = _WAYS.get(after.removesuffix(" {}")) if isinstance(after, str) else None
        for found in re.finditer(rf"\b(?:{cue}) ", said) if cue else ():
            following = said[found.end() :].split()
            spans = (" ".join(following[:n]) for n in range(_LONGEST_PLACE, 0, -1))
            known = (pack.choices(service, slot).get(normalise(span)) for span in spans)
            if place := next(filter(None, known), None):
                yield service, slot, place


def bounds(text: str, service: str, pack: Pack) -> Iterator[Triple]:
    """Yield limits, as in "under £10" and "arriving by 9pm", where only one slot takes each."""
    slots = {slot: pack.slot(service, slot) for slot in pack.schema[service].state_slots}
    kinds = (
        ("text", _AMOUNTS, text.lower(), r"[£$€]?(\d+(?:\.\d+)?)\b(?!:)"),
        ("time", _TIMES, with_clock_times(text.lower()), r"(\d\d:\d\d)"),
    )
    for kind, cues, said, value in kinds:
        pattern = "|".join(rf"\b(?:{cue}) {value}" for cue in cues.values())
        for found in re.finditer(pattern, said):
            bound = [*cues][(found.lastindex or 1) - 1]
            fitting = [
                s for s, about in slots.items() if (about.kind, about.bound) == (kind, bound)
            ]
            if len(fitting) == 1:
                yield service, fitting[0], found[found.lastindex or 1]
