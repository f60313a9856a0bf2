"""The rows that a search found. They are put in order only as far as they are looked at."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import overload

import numpy as np

from dialogue_engine.packs.columns import Mask, Order

_FIRST_PAGE = 32
_FIRST_STRETCH = 2048


class Matches(Sequence[int]):
    def __init__(self, mask: Mask, orders: Sequence[Order] = (), first: Sequence[int] = ()) -> None:
        """The `first` rows come before the others, which go by each of the `orders` in turn."""
        self.mask, self._orders, self._first = mask, orders, first

    def __len__(self) -> int:
        return int(np.count_nonzero(self.mask))

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int) and 0 <= row < len(self.mask) and bool(self.mask[row])

    def __iter__(self) -> Iterator[int]:
        yield from (row for row in self._first if row in self)
        for stretch in self._stretches():
            yield from (row for row in map(int, stretch) if row not in self._first)

    @overload
    def __getitem__(self, at: int) -> int: ...

    @overload
    def __getitem__(self, at: slice) -> list[int]: ...

    def __getitem__(self, at: int | slice) -> int | list[int]:
        ends = (at.start or 0, at.stop) if isinstance(at, slice) else (at, at + 1)
        is_near = all(end is not None and 0 <= end <= _FIRST_PAGE for end in ends)
        return (self._first_page if is_near else self._all)[at]

    def without(self, rows: Iterable[int]) -> "Matches":
        mask = self.mask.copy()
        mask[list(rows)] = False
        return Matches(mask, self._orders, self._first)

    def preferring(self, rows: Sequence[int]) -> "Matches":
        return Matches(self.mask, self._orders, rows)

    @cached_property
    def _first_page(self) -> list[int]:
        return list(islice(self, _FIRST_PAGE))

    @cached_property
    def _all(self) -> list[int]:
        return list(iter(self))

    def _stretches(self) -> Iterator[Iterable[int]]:
        """Yield the matches in order, from ever longer stretches of the table."""
        start = 0
        while start < len(self.mask):
            end = 4 * start + _FIRST_STRETCH
            if not self._orders:
                yield start + np.flatnonzero(self.mask[start:end])
            else:
                # A stretch ends between two ranks, so that the other orders can settle its ties.
                main = self._orders[0]
                end = main.end_of_tie(end) if self._orders[1:] else end
                rows = main.rows[start:end][self.mask[main.rows[start:end]]]
                yield rows[np.lexsort([order.ranks[rows] for order in reversed(self._orders)])]
            start = end
