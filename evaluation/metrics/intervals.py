"""95% intervals for what people say of a sample of items.

Samples are small, where the bootstrap's intervals are too narrow. So these use Student's t, with
a variance that is clustered by dialogue.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from evaluation.metrics.bootstrap import Figure

_Z = NormalDist().inv_cdf(0.975)

Values = NDArray[np.float64]


def mean_of(
    values: Sequence[float], dialogues: Sequence[int], least: float = 0, most: float = 1
) -> Figure | None:
    """Return the mean of bounded values, with Wilson's interval at the effective sample size."""
    if not len(values):
        return None
    shares = (np.asarray(values, float) - least) / (most - least)
    mean, (variance, groups) = float(shares.mean()), _variance(shares - shares.mean(), dialogues)
    low, high = 0.0, 1.0
    if groups > 1:
        # With no spread to go by, each dialogue counts as one observation.
        size = mean * (1 - mean) / variance if variance > 1e-12 else groups
        weight = _quantile(groups) ** 2 / size
        centre = (mean + weight / 2) / (1 + weight)
        reach = (weight * mean * (1 - mean) + weight**2 / 4) ** 0.5 / (1 + weight)
        low, high = centre - reach, centre + reach
    span = most - least
    return _figure(least + span * mean, least + span * low, least + span * high, groups)


def prediction_powered(
    human: Sequence[float], automatic: Sequence[float], dialogues: Sequence[int], overall: float
) -> Figure | None:
    """Estimate the share of a whole run that people accept, from a random sample of its turns.

    `overall` is the automatic score's mean over the whole run. The score is weighted by how well
    it predicts people (PPI++, Angelopoulos et al. 2023), so a useless one does no harm.
    """
    if len(set(dialogues)) < 3:
        return None
    judged, scored = np.asarray(human, float), np.asarray(automatic, float)
    spread = scored.var()
    weight = np.clip(np.cov(judged, scored, bias=True)[0, 1] / spread, 0, 1) if spread else 0
    residuals = judged - weight * scored
    value = float(residuals.mean() + weight * overall)
    variance, groups = _variance(residuals - residuals.mean(), dialogues)
    # One imagined disagreement, as a sample that happens to hold none would claim certainty.
    reach = _quantile(groups - 1) * (variance + 1 / len(judged) ** 2) ** 0.5
    low, middle, high = np.clip([value - reach, value, value + reach], 0, 1)
    return _figure(middle, low, high, groups)


def items_needed(margin: float) -> int:
    """Return how many independent items bring a share's interval within a margin, at the worst."""
    return max(math.ceil(_Z**2 * (0.25 / margin**2 - 1)), 2)


def margin_of(items: int) -> float:
    """The inverse of `items_needed`: half the width of Wilson's interval around 50%."""
    return 0.5 / math.sqrt(1 + items / _Z**2)


def correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """Return Pearson's r, or NaN if either side never varies."""
    varies = len(set(first)) > 1 and len(set(second)) > 1
    return float(np.corrcoef(first, second)[0, 1]) if varies else float("nan")


def _variance(residuals: Values, dialogues: Sequence[int]) -> tuple[float, int]:
    """Return the variance of a mean, and the number of dialogues."""
    sums = np.bincount(np.unique(dialogues, return_inverse=True)[1], residuals)
    groups = len(sums)
    return float(sums @ sums) * groups / max(groups - 1, 1) / len(residuals) ** 2, groups


def _quantile(groups: int) -> float:
    from scipy.special import stdtrit  # Only here, as it would slow the start of every command.

    return float(stdtrit(groups - 1, 0.975))


def _figure(value: float, low: float, high: float, dialogues: int) -> Figure:
    value, low, high = (round(float(x), 6) for x in (value, min(low, value), max(high, value)))
    return Figure(value, low, high, dialogues)
