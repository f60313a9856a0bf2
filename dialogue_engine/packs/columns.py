"""A table's column as arrays, so that a search costs little however many rows there are."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from dialogue_engine.language import scales
from dialogue_engine.language.dates import day_of, weekday_of
from dialogue_engine.language.numbers import amount, duration, unit_of
from dialogue_engine.language.times import DAY, minutes
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import LIST_SEPARATOR, LISTING_KINDS, Pack
from dialogue_engine.values import ALTERNATIVE, normalise

Mask = NDArray[np.bool_]
Ranks = NDArray[np.float64]
_Ranking = Callable[[str], float | None]

_UNORDERED = ("name", "list", "description", "bookkeeping", "place", "stop")
# In these, "yoga" finds "Hatha Yoga" if no cell is just that.
_WORDED = ("name", "description", "category", "list")
# A column of numbers may have a few cells such as "POA".
_LEAST_NUMERIC = 0.7
_MOST_UNITS = 3


class Order:
    """A table's rows by their ranks, the lowest first and the unknown last."""

    def __init__(self, ranks: Ranks) -> None:
        self.ranks, self.rows = ranks, np.argsort(ranks, kind="stable")

    def end_of_tie(self, place: int) -> int:
        """Return the place after the last row that ranks the same as the one at a place."""
        rank = self.ranks[self.rows[min(place, len(self.rows) - 1)]]
        return int(np.searchsorted(self.ranks, rank, "right", self.rows))


class Column:
    def __init__(self, pack: Pack, service: str, slot: str) -> None:
        self._pack, self._service, self._slot = pack, service, slot
        self._kind = pack.kind(service, slot)
        codes: dict[str, int] = {}
        cells = [codes.setdefault(row.get(slot, ""), len(codes)) for row in pack.tables[service]]
        # The distinct values, "" for unknown among them, and which of them each row has.
        self.values, self.codes = list(codes), np.array(cells, np.intp)
        self.having = lru_cache(maxsize=32)(self._having)

    def _having(self, value: str) -> Mask:
        """Return which rows hold a value, or one of the several that it lists."""
        found = np.zeros(len(self.values), np.bool_)
        for each in value.split(ALTERNATIVE):
            found[self._codes_of(each)] = True
        return found.take(self.codes)

    def where(self, test: Callable[[str], bool]) -> Mask:
        """Return which rows have a value that passes a test."""
        return np.array([test(value) for value in self.values], np.bool_)[self.codes]

    @cached_property
    def is_ordered(self) -> bool:
        return self._ranking is not None

    @property
    def is_scale(self) -> bool:
        """Whether the order is plain from the values: numbers, times or sizes."""
        return self._scale is not None

    def rank(self, value: str) -> float:
        """Return where a value stands in the column's order, or NaN."""
        rank = self._ranking(value) if self._ranking and value else None
        return math.nan if rank is None else rank

    @cached_property
    def ranks(self) -> Ranks:
        """Each row's rank. An end that comes before its start is on the next day."""
        ranks = self._value_ranks[self.codes]
        pack, service = self._pack, self._service
        if self._kind == "time" and pack.slot(service, self._slot).bound == "upper":
            is_next_day = ranks == 0
            for start in pack.starts(service):
                is_next_day |= ranks < column(pack, service, start).ranks
            ranks[is_next_day] += DAY
        return ranks

    @cached_property
    def rising(self) -> Order:
        return Order(self.ranks)

    @cached_property
    def falling(self) -> Order:
        return Order(-self.ranks)

    def _codes_of(self, value: str) -> list[int]:
        is_amount = self._kind in ("number", "money") and not math.isnan(self.rank(value))
        if not is_amount and (exact := self._as_spelt(value) or self._index.get(normalise(value))):
            return exact
        said = _stems(value.removeprefix("the ")) if self._kind in _WORDED else []
        if said and (holding := set.intersection(*(self._by_word.get(w, set()) for w in said))):
            return sorted(holding)
        # 28 is "28 pounds".
        return np.flatnonzero(self._value_ranks == self.rank(value)).tolist()

    def _as_spelt(self, name: str) -> list[int]:
        """Finding a name as the table spells it saves normalising all the others."""
        return self._by_spelling.get(name.casefold(), []) if self._kind == "name" else []

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for code, value in enumerate(self.values):
            index[value.casefold()].append(code)
        return dict(index)

    @cached_property
    def _value_ranks(self) -> Ranks:
        return np.array([self.rank(value) for value in self.values])

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for code, value in enumerate(self.values):
            for part in value.split(LIST_SEPARATOR) if self._kind in LISTING_KINDS else [value]:
                index[normalise(part)].append(code)
        index.pop("", None)
        return dict(index)

    @cached_property
    def _by_word(self) -> dict[str, set[int]]:
        index = defaultdict(set)
        for code, value in enumerate(self.values):
            for word in _stems(value):
                index[word].add(code)
        return dict(index)

    @cached_property
    def _ranking(self) -> _Ranking | None:
        """Without a scale, the schema's own list is the best guess at an order."""
        listed = self._pack.schema[self._service].slot[self._slot].possible_values
        is_listed = listed and self._kind not in _UNORDERED
        return self._scale or (
            _ranking_of({v: n for n, v in enumerate(listed)}) if is_listed else None
        )

    @cached_property
    def _scale(self) -> _Ranking | None:
        known = [value for value in self.values if value]
        sample = known[:200]
        if self._kind in _UNORDERED:
            return None
        if self._kind == "date":
            return _ordinal
        if self._kind == "weekday":
            return lambda value: weekday_of(value.partition(LIST_SEPARATOR)[0])
        if self._kind in ("number", "money"):
            return amount
        if self._kind == "time" or all(":" in v and minutes(v) is not None for v in sample):
            return minutes
        if all(map(duration, sample)):
            return lambda value: duration(value) or amount(value)
        # Addresses hold numbers too, but do not share a unit.
        units = Counter(unit for unit in map(unit_of, sample) if unit is not None)
        is_numeric = units.total() >= _LEAST_NUMERIC * len(sample) and len(units) <= _MOST_UNITS
        is_bound = self._pack.slot(self._service, self._slot).bound
        if is_numeric or is_bound:
            return amount
        ranks = scales.ranks(known)
        return _ranking_of(ranks) if ranks else None


@lru_cache(maxsize=512)
def column(pack: Pack, service: str, slot: str) -> Column:
    return Column(pack, service, slot)


def _ranking_of(ranks: dict[str, int]) -> _Ranking:
    by_key = {normalise(value): rank for value, rank in ranks.items()}
    return lambda value: by_key.get(normalise(value))


def _stems(text: str) -> list[str]:
    return [word.removesuffix("s") if len(word) > 3 else word for word in words(text)]


def _ordinal(value: str) -> int | None:
    day = day_of(value, date.today())
    return day.toordinal() if day else None
