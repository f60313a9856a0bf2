"""Rule labels for user acts, where a corpus or an endpoint gives none that can be relied on.

The rules label only the plain cases and abstain on the rest, which then stay out of the loss.
Their worth is in the many real turns that plainly hold no request or reply at all.
"""

import re

from dialogue_engine.acts import Act, general
from dialogue_engine.schema import Schema

_NO_BOOKING = re.compile(r"(\bno\b|\bnot\b|n't|\bwithout\b|\bbefore\b)[^.,!?]*\b(book|reserv)")
_PLAIN = {
    "affirm": re.compile(r"^\W*(yes|yeah|yep|yup|sure)\b"),
    "negate": re.compile(r"^\W*(no|nope|nah)\b(?! (pref|partic|spec|problem|worries))"),
    "book": re.compile(
        r"\b(book|reserve)\b|\b(make|need|like|want|get) (a|the|that) (booking|reservation)\b"
    ),
    "thank": re.compile(r"\bthank"),
    "bye": re.compile(
        r"bye\b|have a (good|great|nice|wonderful|lovely) (day|night|evening|one)"
        r"|\bthat('s|s| is| will be|'ll be| should be| was) (all|everything|it)\b(?! right)"
    ),
}
_UNCLEAR = re.compile(
    r"\b(ok|okay|alright|sounds?|fine|perfect|great|good|works?|will do|go ahead|please do|yes|yea"
    r"|another|others?|else|earlier|later|different|instead|cancel|booking|booked|reservations?|tickets?|table"
    r"|all set|all i need|everything|appreciate|hospital|police|not (right )?now|not yet)\b"
)
_COMMANDS = {
    "reqalts": re.compile(
        r"^\W*(next|others?|not that one)\W*$|\b(another|other|different) (one|option|choice)"
        r"|\b(something|what) else\b|\b(any|got) (others?|alternatives?)\?"
    ),
    "earlier": re.compile(r"\b(earlier (one|train)|any\w* earlier|go (earlier|sooner))\b"),
    "later": re.compile(r"\b(later (one|train)|any\w* later|go later)\b"),
    "cancel": re.compile(r"^\W*(please |(can|could) you )?cancel\b"),
}
_SERVICES = {
    "taxi": re.compile(r"\b(taxi|cab)\b"),
    "train": re.compile(r"\btrains?\b"),
    "restaurant": re.compile(r"\b(restaurants?|dine|eat|dinner|lunch)\b"),
    "hotel": re.compile(r"\b(hotels?|guest ?houses?|to stay|lodging|accommodations?)\b"),
    "attraction": re.compile(r"\b(attractions?|places? to (go|visit)|(some)?things? to do)\b"),
}
# Users name these only to ask for them.
_PLAIN_REQUESTS = {
    "phone": re.compile(r"phone|contact number"),
    "address": re.compile(r"\badd?ress"),
    "postcode": re.compile(r"post ?code|postal|\bzip"),
    "entrancefee": re.compile(r"entrance|entry fee|admission"),
    "duration": re.compile(r"travel time|duration|how long"),
    "trainid": re.compile(r"\bid\b|train number"),
    "ref": re.compile(r"\bref\w*\b|confirmation number"),
}
# These can as well be wishes, so they need the corpus's label too.
_OTHER_REQUESTS = {
    "price": re.compile(r"price|cost|how much|\bfare"),
    "pricerange": re.compile(r"price|cost|how much"),
    "area": re.compile(r"\barea|(part|side) of|locat|\bwhere\b"),
    "food": re.compile(r"food|cuisine|serve"),
    "type": re.compile(r"\btype|\bkind"),
    "stars": re.compile(r"\bstar"),
    "parking": re.compile(r"parking"),
    "internet": re.compile(r"wi-?fi|internet"),
    "leaveat": re.compile(r"depart\w* time|time.*(leav|depart)|when.*(leav|depart)"),
    "arriveby": re.compile(r"arriv\w* time|(time|when).*arriv"),
    "entrancefee": re.compile(r"\bfees?\b|cost|how much|\bfree to"),
    "openhours": re.compile(r"\bhours|\bopen\b"),
}


def label_requests(
    utterance: str, schema: Schema, topic: str, changed: set[tuple[str, str]], marked: set[str]
) -> tuple[Act, ...] | None:
    """Return a turn's requests and any new topic, or None if the rules cannot tell.

    `changed` has the slots that the turn sets, and `marked` those that its corpus says it asks for.
    """
    text = utterance.lower()
    named = [service for service, cue in _SERVICES.items() if cue.search(text)]
    named = ["taxi"] if "taxi" in named else named
    about = {*named, *(service for service, _ in changed)} or {topic}
    asked = [slot for slot, cue in _PLAIN_REQUESTS.items() if cue.search(text)]
    for slot, cue in _OTHER_REQUESTS.items():
        fits = [s for s in about | {topic} if s in schema and slot in schema[s].slot]
        if fits and slot not in asked and cue.search(text):
            if any((service, slot) in changed for service in fits):
                continue
            if slot not in marked and not re.search(r"\b(what|how much|which|does it)\b", text):
                return None
            asked.append(slot)
    if not asked:
        new = [] if changed else [service for service in named if service != topic]
        return tuple(Act(service, "inform") for service in new) if len(new) < 2 else None
    service = about.pop()
    # "Its address, and I need a train" asks of one service and turns to another.
    if about or service not in schema or (topic and service != topic and changed):
        return None
    return tuple(Act(service, "request", s) for s in asked if s in schema[service].slot)


def label_replies(utterance: str) -> tuple[Act, ...] | None:
    """Return the replies in an utterance, or None if the rules cannot tell."""
    text = rest = utterance.lower()
    found = [intent for intent, pattern in _PLAIN.items() if pattern.search(text)]
    for intent in found:
        rest = _PLAIN[intent].sub(" ", rest)
    if "book" in found:
        rest = re.sub(r"\b(table|tickets?)\b", " ", rest)
    if "affirm" in found or "bye" in found:
        rest = re.sub(r"\b(sounds?|fine|perfect|great|good|works?|everything)\b", " ", rest)
    if _NO_BOOKING.search(text) or _UNCLEAR.search(rest):
        return None
    return tuple(map(general, found))


def commands(utterance: str) -> tuple[Act, ...]:
    """Return a plain wish for another offer, or to cancel, for a tracker that cannot tell them."""
    return tuple(general(name) for name, cue in _COMMANDS.items() if cue.search(utterance.lower()))
