"""The rows that a search found. They are put in order only as far as they are looked at."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from dialogue_engine.packs.columns import Mask, Ranks

_FIRST_PAGE = 32


class Matches(Sequence[int]):
    def __init__(self, mask: Mask, keys: Callable[[], list[Ranks]] = list) -> None:
        """`keys` gives what the table's rows are sorted by, the most important first."""
        self.mask, self._keys = mask, keys

    def __len__(self) -> int:
        return int(np.count_nonzero(self.mask))

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int) and 0 <= row < len(self.mask) and bool(self.mask[row])

    def __iter__(self) -> Iterator[int]:
        yield from self._first_page
        if len(self._first_page) == _FIRST_PAGE:
            yield from self._all[_FIRST_PAGE:]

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
        return Matches(mask, self._keys)

    def preferring(self, rows: Sequence[int]) -> "Matches":
        """Return the same matches, with some of them first."""
        places = np.full(len(self.mask), float(len(rows)))
        places[list(rows)] = range(len(rows))
        return Matches(self.mask, lambda: [places, *self._keys()])

    @cached_property
    def _first_page(self) -> list[int]:
        rows, keys = np.flatnonzero(self.mask), self._keys()
        if keys and len(rows) > _FIRST_PAGE:
            first = keys[0][rows]
            rows = rows[~(first > np.partition(first, _FIRST_PAGE)[_FIRST_PAGE])]
        return list(map(int, _in_order(rows, keys)[:_FIRST_PAGE]))

    @cached_property
    def _all(self) -> list[int]:
        return list(map(int, _in_order(np.flatnonzero(self.mask), self._keys())))


def _in_order(rows: NDArray[np.intp], keys: list[Ranks]) -> NDArray[np.intp]:
    return rows[np.lexsort([key[rows] for key in reversed(keys)])] if keys else rows
