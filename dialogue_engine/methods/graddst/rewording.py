"""A schema in other words, so that a tracker reads it and does not learn it by heart."""

import re
from random import Random

from msgspec.structs import replace

from dialogue_engine.methods.graddst.naming import Naming
from dialogue_engine.methods.graddst.numbering import plain
from dialogue_engine.schema import Service

_SYNONYMS = [
    group.split("/")
    for group in (
        "origin/from/source/starting/departure",
        "destination/to/arrival/ending",
        "city/town/location/place/area",
        "date/day",
        "time/hour",
        "name/title",
        "category/type/kind/genre/style/sort",
        "number/num/count/quantity",
        "passengers/travelers/riders/people/guests/persons",
        "seats/tickets/places",
        "price/cost/fare/charge/fee",
        "amount/sum/value",
        "recipient/receiver/payee",
        "reservation/booking",
        "trip/journey",
        "rating/score",
        "leaving/departing/start",
        "pickup/collection/start",
        "dropoff/return/end",
        "movie/film",
        "song/track",
        "has/offers/with",
    )
]
# "From" and "to" have too many other uses to be replaced.
_OTHERS = {word: group for group in _SYNONYMS for word in group if word not in ("from", "to")}
_SWAP_A_WORD = 0.4
_NUMBERED, _AFTER_DESCRIPTION, _UNDESCRIBED = 0.06, 0.15, 0.08
_FILLERS = set("a an the of for in is to at on which that if or boolean flag indicating".split())


def reworded(service: Service, random: Random) -> Naming:
    def varied(text: str) -> str:
        def other(word: re.Match[str]) -> str:
            group = _OTHERS.get(word[0]) if random.random() < _SWAP_A_WORD else None
            return random.choice(group) if group else word[0]

        return re.sub(r"\w+", other, plain(text))

    def name(own: str, description: str) -> str:
        telling = [word for word in re.findall(r"\w+", plain(description)) if word not in _FILLERS]
        if telling and random.random() < _AFTER_DESCRIPTION:
            return " ".join(telling[: random.randint(2, 3)])
        return varied(own)

    chance = random.random()
    names = {
        s.name: "" if chance < _NUMBERED else name(s.name, s.description) for s in service.slots
    }
    if chance > 1 - _UNDESCRIBED:
        slots = (replace(slot, description=names[slot.name]) for slot in service.slots)
        service = replace(service, slots=tuple(slots))
    return Naming(service, random, names)
