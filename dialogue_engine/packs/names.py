"""Finding a table's names in text, however they are shortened or misspelt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from dialogue_engine.language.words import words
from dialogue_engine.values import normalise

_LONGEST_NAME = 9
_SIMILAR, _OWN_SIMILAR = 88, 75
_LEAST_OWN, _MANY_WORDS = 4, 3
# Shorter strings are one letter away from too many ordinary words.
_FUZZY_FROM = 7
_FILLER = {"the", "and", "of", "at", "a", "in", "by", "on", "for", "to"}
# "Bridge Street" is an address, not the Bridge Hotel.
_STREETS = {"street", "road", "lane"}
_NEVER_OWN = _FILLER | _STREETS


class Name(NamedTuple):
    service: str
    name: str


class NameIndex:
    """Knows each name by its full form and by the shorter forms that only it could mean."""

    def __init__(self, names: Iterable[Name], ordinary: Iterable[str]) -> None:
        """`ordinary` is text whose words never identify a name, such as "cheap" or "hotel"."""
        spelt = {name: _words(name.name) for name in names}
        uses = Counter(word for parts in spelt.values() for word in set(parts))
        generic = _NEVER_OWN | {w for text in ordinary for w in _words(text)}
        generic |= {word for word, count in uses.items() if count > 3}
        meanings: dict[str, list[Name]] = defaultdict(list)
        for name, parts in spelt.items():
            for form in set(_short_forms(parts, generic)):
                meanings[form].append(name)
        self._forms = {form: found[0] for form, found in meanings.items() if len(found) == 1}
        for name, parts in spelt.items():
            if len(parts) > 1 or not generic.issuperset(parts):
                self._forms["".join(parts)] = name
        self._fuzzy = [form for form in self._forms if len(form) >= _FUZZY_FROM and form.isalpha()]
        self._first_letters = {form[0] for form in self._forms}
        self._generic = generic | {f"{word}s" for word in generic}
        self.mentions = lru_cache(maxsize=8192)(self._mentions)

    def _mentions(self, text: str) -> tuple[Name, ...]:
        """Return the names in `text`, in order."""
        parts = _words(text)
        spans = [
            (start, end, "".join(parts[start:end]))
            for start in range(len(parts))
            if parts[start][0] in self._first_letters
            for end in range(start + 1, min(start + _LONGEST_NAME, len(parts)) + 1)
            if _STREETS.isdisjoint(parts[end : end + 1])
        ]
        found = [
            (len(s), start, end, self._forms[s]) for start, end, s in spans if s in self._forms
        ]
        near = self._near_misses(
            [
                (start, end, squashed)
                for start, end, squashed in spans
                if end - start <= 4
                and len(squashed) >= _FUZZY_FROM
                and squashed.isalpha()
                and not self._generic.issuperset(parts[start:end])
            ]
        )
        found += [each for each in near if self._is_alike(parts[each[1] : each[2]], each[3])]
        taken: dict[int, Name] = {}
        for _, start, end, name in sorted(found, reverse=True):
            if taken.keys().isdisjoint(range(start, end)):
                taken |= dict.fromkeys(range(start, end), name)
        return tuple(dict.fromkeys(taken[position] for position in sorted(taken)))

    def _near_misses(self, spans: list[tuple[int, int, str]]) -> list[tuple[int, int, int, Name]]:
        if not spans or not self._fuzzy:
            return []
        texts = [text for _, _, text in spans]
        scores = process.cdist(texts, self._fuzzy, scorer=fuzz.ratio, score_cutoff=_SIMILAR)
        near = []
        for index in np.flatnonzero(scores.any(axis=1)):
            start, end, text = spans[index]
            best = scores[index].argmax()
            form = self._fuzzy[best]
            # Each wrong letter costs more than a right one earns, so an exact match wins.
            wrong = round((100 - scores[index, best]) * (len(form) + len(text)) / 100)
            near.append((min(len(form), len(text)) - 2 * wrong, start, end, self._forms[form]))
        return near

    def _is_alike(self, said: list[str], name: Name) -> bool:
        """Ordinary words make no likeness: "or guesthouse" is no misspelt Acorn Guesthouse."""
        whole = _words(name.name)
        ours, theirs = (
            "".join(word for word in parts if word not in self._generic) for parts in (said, whole)
        )
        if len(theirs) < _LEAST_OWN:  # A name of ordinary words is known only by many of them.
            return len(said) >= len(whole) >= _MANY_WORDS
        return len(ours) >= _LEAST_OWN and fuzz.partial_ratio(ours, theirs) >= _OWN_SIMILAR

    def resolve(self, value: str, service: str | None = None) -> str | None:
        """Return the name that a whole value stands for, if any."""
        found = [n for n in self.mentions(value) if service in (None, n.service)]
        if len(found) != 1:
            return None
        name = found[0].name
        # "The Mill Street Grill" mentions "The Mill", but is another place.
        own = normalise(name)
        extra = [w for w in _words(value) if w not in self._generic and w not in own]
        same = all(fuzz.partial_ratio(word, own) >= 70 for word in extra)
        return name if same else None


def _words(text: str) -> list[str]:
    joined = " ".join(["", *words(text), ""])
    joined = joined.replace(" b and b ", " bed and breakfast ").replace(
        " guest house", " guesthouse"
    )
    return joined.removeprefix(" the").split() if joined.startswith(" the ") else joined.split()


def _short_forms(parts: list[str], generic: set[str]) -> Iterator[str]:
    own = [index for index, word in enumerate(parts) if word not in generic]
    if sum(len(parts[index]) for index in own) < 4:
        return
    if len(core := "".join(parts[own[0] : own[-1] + 1])) >= 5:
        yield core
    for start in {0, own[0]}:
        for end in range(own[0] + 1, len(parts) + 1):
            form = "".join(parts[start:end])
            if parts[end - 1] not in _NEVER_OWN and len(form) >= (7 if end - start > 1 else 8):
                yield form
