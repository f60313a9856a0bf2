"""In seeded simulations, 95% intervals must cover the truth 93% to 97% of the time."""

import numpy as np
import pytest

from evaluation.metrics.intervals import mean_of, prediction_powered
from evaluation.metrics.ranking import Contest, bradley_terry

TRIALS = 1500


def covers(figures, truth):
    return np.mean([figure.low <= truth <= figure.high for figure in figures])


def dialogues_of(random, count, turns, share):
    """Each dialogue has a chance of its own, so its turns are alike."""
    chances = random.beta(4 * share, 4 * (1 - share), count).repeat(turns)
    return chances, np.arange(count).repeat(turns)


@pytest.mark.parametrize(("count", "turns", "share"), [(30, 1, 0.5), (40, 5, 0.7), (100, 2, 0.9)])
def test_shares_and_win_rates(count, turns, share):
    random, figures = np.random.default_rng(0), []
    for _ in range(TRIALS):
        chances, dialogues = dialogues_of(random, count, turns, share)
        figures.append(mean_of(random.binomial(2, chances) / 2, dialogues))
    assert 0.93 <= covers(figures, share) <= 0.97


def test_means_on_a_scale():
    random, figures = np.random.default_rng(1), []
    for _ in range(TRIALS):
        chances, dialogues = dialogues_of(random, 25, 4, 0.7)
        figures.append(mean_of(1 + random.binomial(4, chances), dialogues, 1, 5))
    assert 0.93 <= covers(figures, 3.8) <= 0.97


@pytest.mark.parametrize(("size", "lenient", "strict"), [(100, 0.2, 0.03), (300, 0.7, 0.05)])
def test_prediction_powered_estimates_cover_and_are_narrower(size, lenient, strict):
    random = np.random.default_rng(2)
    chances, dialogues = dialogues_of(random, 3000, 7, 0.6)
    automatic = random.binomial(1, chances)
    human = random.binomial(1, np.where(automatic, 1 - strict, lenient))
    samples = [random.choice(len(human), size, replace=False) for _ in range(TRIALS)]
    powered = [
        prediction_powered(human[s], automatic[s], dialogues[s], automatic.mean()) for s in samples
    ]
    plain = [mean_of(human[s], dialogues[s]) for s in samples]
    assert 0.93 <= covers(powered, human.mean()) <= 0.97
    assert sum(f.high - f.low for f in powered) < sum(f.high - f.low for f in plain)


def contests(random, strengths, count):
    pairs = (random.choice(len(strengths), 2, replace=False) for _ in range(count))
    return [
        Contest(n, str(a), str(b), random.random() < 1 / (1 + np.exp(strengths[b] - strengths[a])))
        for n, (a, b) in enumerate(pairs)
    ]


def test_bradley_terry_finds_the_strengths_and_covers_them():
    random, strengths = np.random.default_rng(3), (0.8, 0.0, -0.8)
    trials = [bradley_terry(contests(random, strengths, 200)) for _ in range(200)]
    found = [(s.strength, strengths[int(s.system)]) for trial in trials for s in trial]
    assert 0.93 <= np.mean([f.low <= truth <= f.high for f, truth in found]) <= 0.97
    assert np.mean([trial[0].strength.value for trial in trials]) == pytest.approx(0.8, abs=0.05)


def test_a_system_that_never_wins_is_last_with_a_finite_strength():
    lost = [Contest(n, "abc"[n % 2], "c", 1) for n in range(20)] + [Contest(20, "a", "b", 0.5)]
    last = bradley_terry(lost)[-1]
    assert (last.system, last.best, last.worst) == ("c", 3, 3) and last.strength.low > -10
