"""How far annotators agree beyond chance."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np

Level = Literal["nominal", "ordinal", "interval"]


def krippendorff_alpha(units: Iterable[Iterable[Any]], level: Level = "nominal") -> float:
    """Return alpha for units that each list their ratings. None and NaN are missing ratings.

    It is NaN where it is undefined: if no unit has two ratings, or all ratings are the same.
    """
    return alpha_of_patterns(Counter(map(tuple, units)), level)


def alpha_of_patterns(patterns: Mapping[tuple[Any, ...], int], level: Level) -> float:
    """The same, given how many units have each list of ratings."""
    if level not in get_args(Level):
        raise ValueError(f"level must be one of {', '.join(get_args(Level))}, not {level!r}")
    given = (([r for r in unit if r is not None and r == r], n) for unit, n in patterns.items())
    units = [(Counter(unit), len(unit), n) for unit, n in given if len(unit) > 1 and n]
    totals = Counter[Any]()
    for unit, _, n in units:
        totals.update({value: count * n for value, count in unit.items()})
    if len(totals) < 2:
        return float("nan")
    places = None if level == "nominal" else _places(totals, level)
    observed = sum(n * _disagreement(unit, places) / (size - 1) for unit, size, n in units)
    return 1 - (totals.total() - 1) * observed / _disagreement(totals, places)


def cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float:
    """Return unweighted kappa for two annotators' answers to the same items, or NaN."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance, whole = sum(n * second[value] for value, n in first.items()), len(pairs) ** 2
    agreed = sum(a == b for a, b in pairs) * len(pairs)
    return (agreed - by_chance) / (whole - by_chance) if whole > by_chance else float("nan")


def _places(totals: Counter[Any], level: Level) -> dict[Any, float]:
    """The ordinal distance is the interval distance between two values' mid-ranks."""
    values = sorted(totals)
    counts = np.array([totals[value] for value in values])
    places = values if level == "interval" else counts.cumsum() - counts / 2
    return dict(zip(values, map(float, places), strict=True))


def _disagreement(counts: Counter[Any], places: dict[Any, float] | None) -> float:
    """Sum the squared distance over all ordered pairs of ratings, without listing the pairs."""
    size = counts.total()
    if places is None:
        return size**2 - sum(count**2 for count in counts.values())
    mean = sum(places[value] * count for value, count in counts.items()) / size
    return 2 * size * sum(count * (places[value] - mean) ** 2 for value, count in counts.items())
