"""What the tables make plain in an utterance, for a tracker that has never seen the pack."""

import re
from collections.abc import Iterator
from functools import lru_cache

from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, nouns_of
from dialogue_engine.policies.memory import recall
from dialogue_engine.state import Triple
from dialogue_engine.values import words

_LONGEST_VALUE = 5
_DENIALS = {"not", "non", "without", "than", "isnt"}
_SWITCHED = {"yes", "no", "true", "false", "dontcare"}


def cued(context: Context, pack: Pack) -> list[str]:
    """Return the services that an utterance names, or names a row of."""
    text = context.turn.utterance.lower()
    rows = {name.service for name in pack.names.mentions(text)}
    return [s for s in pack.schema if s in rows or re.search(rf"\b({nouns_of(s, pack)})\b", text)]


def in_hand(context: Context) -> str:
    """Return the service that the system last spoke of."""
    return recall(context.history).topic or context.previous_topic()


def spotted(context: Context, service: str, pack: Pack) -> Iterator[Triple]:
    """Yield the names and values that stand in the utterance, and can only be one slot's."""
    text, key = context.turn.utterance, pack.key(service)
    names = [name.name for name in pack.names.mentions(text) if name.service == service]
    if len(names) == 1:
        yield service, key, names[0]
    said, index = words(text), _index(pack, service)
    free = set(said) - {word for name in names for word in words(name)}
    found: dict[str, set[str]] = {}
    for start, word in enumerate(said):
        if (
            word in free
            and said[max(start - 2, 0) : start] != ["instead", "of"]
            and _DENIALS.isdisjoint(said[max(start - 1, 0) : start])
        ):
            for end in range(start + 1, min(start + _LONGEST_VALUE, len(said)) + 1):
                if place := index.get(" ".join(said[start:end])):
                    found.setdefault(place[0], set()).add(place[1])
    yield from ((service, slot, v.pop()) for slot, v in found.items() if len(v) == 1)
    yield from _counts(" ".join(said), context, service, pack)


def _counts(said: str, context: Context, service: str, pack: Pack) -> Iterator[Triple]:
    """A number before its unit, as in "3 days", or alone in answer to "how many?"."""
    question, numbers = recall(context.history).question, re.findall(r"\b\d+\b", said)
    for slot in pack.schema[service].state_slots:
        after = pack.slot(service, slot).after
        units = re.search(r"\{(\w+)/(\w+)\}", after) if isinstance(after, str) else None
        is_asked = question is not None and (question.service, question.slot) == (service, slot)
        if units and (counted := re.findall(rf"\b(\d+) (?:{units[1]}|{units[2]})\b", said)):
            yield service, slot, counted[-1]
        elif units and is_asked and len(numbers) == 1 and len(said.split()) <= 4:
            yield service, slot, numbers[0]


@lru_cache(maxsize=256)
def _index(pack: Pack, service: str) -> dict[str, tuple[str, str]]:
    """Each value that only one slot has, by its words."""
    found: dict[str, set[tuple[str, str]]] = {}
    for slot in set(pack.schema[service].state_slots) - {pack.key(service)}:
        about = pack.slot(service, slot)
        for key, value in pack.choices(service, slot).items() if about.kind == "text" else ():
            if key not in _SWITCHED and not about.bound and not key.isdecimal():
                for spelling in (value, Phrases(pack, service).value(slot, value)):
                    found.setdefault(" ".join(words(spelling)), set()).add((slot, value))
    return {text: places.pop() for text, places in found.items() if len(places) == 1}
