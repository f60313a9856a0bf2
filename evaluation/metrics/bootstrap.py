"""Intervals from resampling dialogues, because the turns of a dialogue are not independent.

Every metric is a function of counts that add up over dialogues. A count's total is kept as an
array: first for the real sample, then for each resample. Plain arithmetic on such arrays then
gives a metric together with its bootstrap distribution.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

RESAMPLES = 1000
SEED = 0

Estimate = NDArray[np.float64]
Counts = Counter[Hashable]

_DIALOGUES_AT_ONCE = 1024


class Figure(Struct, frozen=True):
    value: float
    low: float
    high: float
    # How many dialogues it rests on.
    dialogues: int


class Resampler:
    """The same number of dialogues always gets the same resamples, which pairs two runs' own."""

    def __init__(self, dialogues: int) -> None:
        random = np.random.default_rng(SEED)
        self._weights = np.ones((1 + RESAMPLES, dialogues), np.uint8)
        for weights in self._weights[1:] if dialogues else ():
            weights[:] = np.bincount(
                random.integers(dialogues, size=dialogues), minlength=dialogues
            )

    def sums(self, matrix: NDArray[np.float64], start: int = 0) -> NDArray[np.float64]:
        """Total a matrix of one row a dialogue. Each column becomes a row of estimates."""
        return matrix.T @ self._weights[:, start : start + len(matrix)].T.astype(np.float64)

    def totals(self, counts: Sequence[Counts]) -> defaultdict[Hashable, Estimate]:
        """Total each dialogue's counts by key. A key that never occurs totals zero."""
        columns = {key: i for i, key in enumerate({key: 0 for each in counts for key in each})}
        totals = np.zeros((len(columns), 1 + RESAMPLES))
        for start in range(0, len(counts), _DIALOGUES_AT_ONCE):
            part = counts[start : start + _DIALOGUES_AT_ONCE]
            matrix = np.zeros((len(part), len(columns)))
            for row, each in zip(matrix, part, strict=True):
                row[[columns[key] for key in each]] = list(each.values())
            totals += self.sums(matrix, start)
        return defaultdict(lambda: np.zeros(1 + RESAMPLES), zip(columns, totals, strict=True))


def ratio(part: Estimate, whole: Estimate, empty: float = np.nan) -> Estimate:
    result = np.full(np.shape(part), empty, float)
    np.divide(part, whole, out=result, where=whole > 0)
    return result


def precision_recall_f1(hit: Estimate, extra: Estimate, missed: Estimate) -> dict[str, Estimate]:
    """All three are undefined where a class occurs on neither side, and otherwise 0 for 0/0."""
    absent = np.where(hit + extra + missed > 0, 0, np.nan)
    return {
        "precision": ratio(hit, hit + extra, 0) + absent,
        "recall": ratio(hit, hit + missed, 0) + absent,
        "f1": ratio(2 * hit, 2 * hit + extra + missed),
    }


def figure(estimate: Estimate, dialogues: int) -> Figure | None:
    """Return the value with its 95% percentile interval, or None if it is undefined."""
    value = float(estimate[0])
    if np.isnan(value):
        return None
    resampled = np.sort(estimate[~np.isnan(estimate)])
    low, high = resampled[int(0.025 * len(resampled))], resampled[int(0.975 * len(resampled))]
    low, high = min(float(low), value), max(float(high), value)
    return Figure(round(value, 6), round(low, 6), round(high, 6), dialogues)
