"""Paired tests between systems that were scored on the same dialogues."""

import math
from collections.abc import Sequence

import numpy as np

from evaluation.metrics.bootstrap import Estimate

_MANY_DIALOGUES = 30


def p_value(gap: Estimate, dialogues: int) -> float:
    """Two-sided: twice the share of resamples in which the gap has the rarer sign, or none."""
    resampled = gap[1:][~np.isnan(gap[1:])]
    rarer = int(min((resampled <= 0).sum(), (resampled >= 0).sum()))
    counted = min(1.0, 2 * (rarer + 1) / (len(resampled) + 1))
    if rarer or dialogues < _MANY_DIALOGUES or not resampled.any():
        return counted
    # Counting cannot go below 0.002, which no table of 25 tests would pass once it is corrected.
    spread = max(float(resampled.std()), 1e-12)
    return min(counted, math.erfc(abs(gap[0]) / spread / math.sqrt(2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for their number, by Holm's (1979) method."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(
        np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return [float(p) for p in corrected.clip(max=1)]
