"""Placeholders in MultiWOZ responses. Every system spells them its own way."""

import re
from functools import lru_cache

# Slots that a reader could not tell apart by their values share a class, as in mwzeval.
_CLASSES = {
    "ADDRESS": "address addr",
    "AREA": "area",
    "COUNT": "bookpeople bookstay choice count people stars stay",
    "DAY": "bookday day",
    "DEPARTMENT": "department",
    "FOOD": "food",
    "INTERNET": "internet",
    "NAME": "name",
    "OPEN": "open openhours",
    "PARKING": "parking",
    "PHONE": "phone",
    "PLACE": "departure depart dest destination place",
    "POST": "post postcode",
    "PRICE": "entrancefee fee price pricerange ticket",
    "REFERENCE": "ref reference",
    "TIME": "arrive arriveby booktime duration leave leaveat time",
    "TRAINID": "id train trainid",
    "TYPE": "car type",
}
_CLASS_OF = {slot: name for name, slots in _CLASSES.items() for slot in slots.split()}
_OWNER = re.compile(
    r"^(value|attraction|booking|bus|hospital|hotel|police|restaurant|taxi|train)[_-]"
)
_PLACEHOLDER = re.compile(r"\[([\w -]+)\](?:-?e?s\b)?")
# Older preprocessing split endings off, as in "moderate -ly".
_ENDING = re.compile(r"-(?:s|ly)\b")


@lru_cache(maxsize=1024)
def placeholder_class(written: str) -> str:
    """Return a placeholder's class, or "" if it has none."""
    slot = re.sub(r"[ _]", "", _OWNER.sub("", written))
    is_venue_id = slot == "id" and not written.startswith(("id", "value", "train"))
    return "ID" if is_venue_id else _CLASS_OF.get(slot, "")


@lru_cache(maxsize=1 << 15)
def standard_response(response: str) -> str:
    """Return a response in lower case, with each placeholder as its class in capitals."""
    return _ENDING.sub("", _PLACEHOLDER.sub(lambda m: placeholder_class(m[1]), response.lower()))


def unknown_placeholders(text: str) -> list[str]:
    return sorted(w for w in set(_PLACEHOLDER.findall(text.lower())) if not placeholder_class(w))
