"""The table's values that resemble a message's words. The model decides if they were meant."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from dialogue_engine.language.words import words
from dialogue_engine.methods.meanings.lines import plain
from dialogue_engine.packs.pack import LIST_SEPARATOR, Pack
from dialogue_engine.state import Triple

# A slot with no more values than this has them all in the schema's text.
MOST_LISTED = 8

_MOST_HINTS = 3
_ALIKE = 82
_SHORTEST_WORD, _SHORTEST_MISSPELT = 3, 5
# Of a value's letters, weighed by how rare its words are, the message must hold this share.
_LEAST_SHARE = 0.35
_FILLERS = frozenset("the and for with from that this you our all one not any place".split())
_UNNAMED_KINDS = ("time", "date", "number", "money", "stock", "description", "bookkeeping", "place")


@lru_cache(maxsize=4096)
def known_values(pack: Pack, service: str, slot: str) -> tuple[str, ...]:
    """Return the values that a slot lists, or else those that its column holds."""
    cells = [row[slot] for row in pack.tables.get(service, ()) if row.get(slot)]
    if pack.slot(service, slot).kind == "list":
        cells = [part.strip() for cell in cells for part in cell.split(LIST_SEPARATOR)]
    return tuple(dict.fromkeys(pack.schema[service].slot[slot].possible_values or cells))


def wished_slots(pack: Pack, service: str) -> list[str]:
    """Return the slots that users are likely to set. Free text is more often asked about."""
    own = pack.schema[service].state_slots
    others = ("text", "description")
    return [s for s in pack.settable(service) if s in own or pack.kind(service, s) not in others]


def resembling(text: str, pack: Pack, services: Sequence[str]) -> list[Triple]:
    """Return the likeliest few values, the best first, with each slot that holds them."""
    return _index(pack).find(text, services)


class _Index:
    def __init__(self, pack: Pack) -> None:
        unlisted, ordinary = [], set(words(" ".join(pack.schema)))
        for service in pack.schema.values():
            about = (f"{plain(slot.name)} {slot.description}" for slot in service.slots)
            ordinary.update(words(" ".join((service.description, *about))))
            for slot in wished_slots(pack, service.name):
                values = known_values(pack, service.name, slot)
                if len(values) <= MOST_LISTED and slot != pack.key(service.name):
                    ordinary.update(words(" ".join(values)))
                elif pack.slot(service.name, slot).kind not in _UNNAMED_KINDS:
                    unlisted += [(service.name, slot, value) for value in values]
        holders: dict[str, list[Triple]] = defaultdict(list)
        for held in unlisted:
            for word in _telling(held[2]):
                holders[word].append(held)
        self._ordinary = ordinary | {word.removesuffix("s") for word in ordinary}
        self._slot_names = " ".join(plain(s) for each in pack.schema.values() for s in each.slot)
        self._holders, self._words = dict(holders), list(holders)
        self._weights = {word: len(word) / len(held) ** 0.5 for word, held in holders.items()}

    def find(self, text: str, services: Sequence[str]) -> list[Triple]:
        said = _telling(text)
        heard = {word: 1.0 for word in said if word in self._holders}
        unknown = [w for w in said if w not in heard and self._may_be_misspelt(w)]
        if unknown and self._words:
            near = process.cdist(unknown, self._words, scorer=fuzz.ratio, score_cutoff=_ALIKE)
            best = near.max(0)
            heard = {self._words[at]: best[at] / 100 for at in np.flatnonzero(best)} | heard
        scores: dict[Triple, float] = defaultdict(float)
        for word, likeness in heard.items():
            for held in self._holders[word]:
                if held[0] in services:
                    scores[held] += likeness * self._weights[word]
        found: list[Triple] = []
        explained: set[str] = set()
        shares = {held: score / self._weight(held[2]) for held, score in scores.items()}
        for held in sorted(scores, key=lambda held: (-scores[held] * shares[held], held)):
            own = heard.keys() & _telling(held[2])
            is_telling = shares[held] >= _LEAST_SHARE and not own <= explained | self._ordinary
            if is_telling or any(held[2] == other[2] for other in found):
                found.append(held)
                # A value that is said whole leaves its words to no other.
                explained |= own if len(own) == len(_telling(held[2])) else set()
        best_values = list(dict.fromkeys(value for _, _, value in found))[:_MOST_HINTS]
        return [held for held in found if held[2] in best_values]

    def _may_be_misspelt(self, word: str) -> bool:
        """A word of the schema's own, such as "price", is no slip for "prince"."""
        is_ordinary = word in self._ordinary or word[:_SHORTEST_MISSPELT] in self._slot_names
        return len(word) >= _SHORTEST_MISSPELT and not is_ordinary

    def _weight(self, value: str) -> float:
        return sum(self._weights[word] for word in _telling(value))


def _telling(text: str) -> list[str]:
    found = (word for word in words(text) if len(word) >= _SHORTEST_WORD)
    return list(dict.fromkeys(word for word in found if word not in _FILLERS))


_index = lru_cache(maxsize=256)(_Index)
