"""What "there", "the hotel" and "the same area" stand for, when the state alone does not say.

A row that was offered and not yet taken up is in no state, so no tracker's input has its facts.
"""

import re
from collections.abc import Iterator

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.packs.phrases import Phrases, nouns_of
from dialogue_engine.state import Triple
from dialogue_engine.values import normalise

_THERE = re.compile(
    r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bhi )(?<!\bhello )\b(from )?there\b(?!'| (is|are))"
)
_SAME = re.compile(r"\bsame (part of town|side of town|\w+)|\b(nearby|close by|near (?:it|there))")
_PLACE_WORDS = ("part of town", "side of town", "location", "neighbourhood")
_OF_THE_OFFER = re.compile(r"(?:\w+,? )?(?:does it|do they|has it) (?:have|got|offer|come with)\b")
_WANTS = r"\b(?:an?|some|any|also|and)\b(?: \w+){{0,2}} (?:{})s?\b"


def resolved(context: Context, pack: Pack) -> tuple[list[Triple], list[Act]]:
    """Return the values that a tracked turn still lacks, and the services that it left out."""
    if not pack.tables:
        return [], []
    text, offered = context.turn.utterance.lower(), _offered(context, pack)
    forgotten = list(_forgotten(text, context, pack))
    items = [
        item
        for service in (*context.topics(), *forgotten)
        if service in pack.schema
        for finder in (_places, _untangled, _same)
        for item in finder(text, service, offered, context, pack)
    ]
    return items, [Act(service, "inform") for service in forgotten]


def subject_of_question(context: Context, pack: Pack) -> str:
    """Return whose fact "does it have a pool?" asks for, if it was taken for another search."""
    if not pack.tables or not _OF_THE_OFFER.match(context.turn.utterance.lower()):
        return ""
    subject, changed = [*_offered(context, pack)][-1:], {item[0] for item in context.changes}
    return subject[0] if subject and changed and subject[0] not in context.services() else ""


def _offered(context: Context, pack: Pack) -> dict[str, Row]:
    """Return each service's row that the user last heard of, the latest last."""
    rows: dict[str, Row] = {}
    for turn in context.history:
        for act in turn.acts or ():
            is_name = act.row is not None and act.slot == pack.key(act.service)
            # In a replayed corpus, the user heard other responses than these acts'.
            if is_name and normalise(act.value) in normalise(turn.response or ""):
                rows.pop(act.service, None)
                rows[act.service] = pack.tables[act.service][act.row or 0]
    return rows


def _forgotten(text: str, context: Context, pack: Pack) -> Iterator[str]:
    """A second service in one message, as in "a room and also a taxi"."""
    named = context.services()
    for service in pack.schema if named else ():
        is_new = service not in named and service not in context.state
        own = "|".join(map(re.escape, pack.wording.opens.get(service, ()))).lower()
        cue = _WANTS.format(nouns_of(service, pack)) + (f"|{own}" if own else "")
        if is_new and re.search(
            rf"(\band\b|\balso\b|\bplus\b).*?({cue})|({cue}).*\b(and|also)\b", text
        ):
            yield service


def _places(
    text: str, service: str, offered: dict[str, Row], context: Context, pack: Pack
) -> Iterator[Triple]:
    ends = _ends(service, pack)
    names = {
        s: row[key]
        for s, row in offered.items()
        if (key := pack.key(s)) in pack.schema[s].state_slots and key in row
    }
    if len(ends) != 2 or not names:
        return
    found = {}
    if there := _THERE.search(text):
        found[ends[not there[1]]] = [*names.values()][-1], "there"
    for other, name in names.items():
        # Also by its own kind, as in "the guesthouse".
        kinds = [v for s, v in offered[other].items() if pack.slot(other, s).is_noun]
        nouns = "|".join([nouns_of(other, pack), *map(re.escape, kinds)])
        for way, noun in re.findall(rf"\b(from|to) (?:the|my|our|that) ({nouns})\b", text):
            found[ends[way == "to"]] = name, noun
    taken = {normalise(states.get(context.state, service, end)) for end in ends}
    for slot, (name, word) in found.items():
        value = states.get(context.state, service, slot)
        is_given = (service, slot, value) in context.changes and normalise(value) != normalise(word)
        if not is_given and normalise(name) not in taken:
            yield service, slot, name


def _untangled(
    text: str, service: str, offered: dict[str, Row], context: Context, pack: Pack
) -> Iterator[Triple]:
    """A journey with one place at both ends was misheard: "from" and "to" say which is which."""
    ends = _ends(service, pack)
    values = {normalise(states.get(context.state, service, end)) for end in ends}
    if len(ends) != 2 or len(values) != 1 or "" in values:
        return
    parts = re.split(r"\b(from|up at|to)\b", text)
    found = {
        ends[way == "to"]: names[0].name
        for way, rest in zip(parts[1::2], parts[2::2], strict=True)
        if (names := pack.names.mentions(rest))
    }
    if found and len(set(found.values())) == len(found):
        is_settled = len(found) == 1 and normalise(*found.values()) not in values
        yield from ((service, e, found.get(e, "")) for e in ends if e in found or not is_settled)


def _ends(service: str, pack: Pack) -> list[str]:
    return [s for s in pack.schema[service].state_slots if pack.slot(service, s).kind == "place"]


def _same(
    text: str, service: str, offered: dict[str, Row], context: Context, pack: Pack
) -> Iterator[Triple]:
    others = [row for name, row in reversed(offered.items()) if name != service]
    for word, _ in _SAME.findall(text):
        word = "area" if not word or word in _PLACE_WORDS else word
        for slot in pack.columns.get(service, ()):
            is_meant = word in (slot, *Phrases(pack, service).label(slot).split()[:1])
            value = next((row[slot] for row in others if slot in row), "")
            is_told = any(states.get(context.previous_state, s, slot) == value for s in offered)
            is_open = slot in pack.schema[service].state_slots and slot != pack.key(service)
            is_set = is_told and states.get(context.state, service, slot)
            if is_meant and value and is_open and not is_set:
                yield service, slot, value
