"""Alpha and kappa against published worked examples, and against their definitions."""

import math
from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from evaluation.metrics import cohens_kappa, krippendorff_alpha

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, with gaps.
OBSERVERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
UNITS = [[None if v == "." else int(v) for v in unit] for unit in zip(*OBSERVERS, strict=True)]


@pytest.mark.parametrize(
    ("units", "level", "published"),
    [
        (UNITS, "nominal", 0.743),
        (UNITS, "ordinal", 0.815),
        (UNITS, "interval", 0.849),
        (zip("0100000010", "1110010000", strict=True), "nominal", 0.095),
        (zip("aabbdcccedda", "babbbccceddd", strict=True), "nominal", 0.692),
    ],
)
def test_alpha_matches_krippendorffs_examples(units, level, published):
    assert round(krippendorff_alpha(units, level), 3) == published


@given(st.lists(st.lists(st.integers(1, 6), min_size=2, max_size=4), min_size=1, max_size=8))
def test_alpha_is_its_definition(units):
    values = [value for unit in units for value in unit]
    assume(len(set(values)) > 1)
    within = sum((a - b) ** 2 / (len(u) - 1) for u in units for a, b in permutations(u, 2))
    overall = sum((a - b) ** 2 for a, b in permutations(values, 2)) / (len(values) - 1)
    assert krippendorff_alpha([*units, [3], []], "interval") == pytest.approx(1 - within / overall)


@pytest.mark.parametrize("units", [[], [[1], [2]], [[1, 1], [1, 1]], [[1, math.nan], [2, None]]])
def test_alpha_is_undefined_without_pairs_or_variation(units):
    assert math.isnan(krippendorff_alpha(units, "nominal"))


def test_an_unknown_level_is_refused():
    with pytest.raises(ValueError, match="nominal, ordinal, interval"):
        krippendorff_alpha(UNITS, "ratio")


def test_kappa_matches_cohens_example():
    # Cohen (1960), table 2: 200 units, and kappa = .492.
    table = ((88, 14, 18), (10, 40, 10), (2, 6, 12))
    pairs = [(a, b) for a, row in enumerate(table) for b, n in enumerate(row) for _ in range(n)]
    assert round(cohens_kappa(pairs), 3) == 0.492


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2))
def test_kappa_agrees_with_scikit_learn(pairs):
    assume(len({value for pair in pairs for value in pair}) > 1)
    assert cohens_kappa(pairs) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
