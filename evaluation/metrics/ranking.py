"""Bradley-Terry strengths of several systems, from comparisons of two at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaluation.metrics.bootstrap import SEED, Figure, Resampler, figure

_ROUNDS = 40
_FEW_DIALOGUES = 30
# Wins that each system is lent over each other, so that one which never wins has a strength.
_PRIOR = 0.1


class Contest(NamedTuple):
    dialogue: int
    first: str
    second: str
    # The first's share of the win: a tie is a half.
    outcome: float


class Standing(NamedTuple):
    system: str
    # Its log-strength. All of them average zero, and a gap of 1 means winning 73% of the time.
    strength: Figure
    # The best and the worst rank in 95% of resamples of dialogues.
    best: int
    worst: int


def bradley_terry(contests: Sequence[Contest]) -> list[Standing]:
    """Return the systems, the strongest first."""
    names = sorted({name for contest in contests for name in (contest.first, contest.second)})
    if not names:
        return []
    size, number = len(names), {name: n for n, name in enumerate(names)}
    _, rows = np.unique([contest.dialogue for contest in contests], return_inverse=True)
    first, second = np.array([(number[c.first], number[c.second]) for c in contests]).T
    outcomes = np.array([contest.outcome for contest in contests])
    counts = np.zeros((rows.max() + 1, size, size))
    np.add.at(counts, (rows, first, second), outcomes)
    np.add.at(counts, (rows, second, first), 1 - outcomes)
    wins = Resampler(len(counts)).sums(counts.reshape(len(counts), -1)).reshape(size, size, -1)
    wins += _PRIOR * (1 - np.eye(size))[..., None]
    total = counts.sum(axis=0)
    have_met = total + total.T > 0
    if len(counts) < _FEW_DIALOGUES or not total[have_met].all():
        # Resampling so few dialogues, or a clean sweep, would claim certainty. So draw from the
        # posterior under Jeffreys' prior, with each dialogue as one contest.
        won = (counts / counts.sum(axis=(1, 2), keepdims=True)).sum(axis=0)
        draws = np.random.default_rng(SEED).gamma(won[..., None] + 0.5, size=wins[..., 1:].shape)
        wins[have_met, 1:] = draws[have_met]
    strengths = np.ones((size, wins.shape[2]))
    for _ in range(_ROUNDS):
        for own in range(size):  # Newman's (2023) update, for all resamples at once.
            sums = strengths[own] + strengths
            won = (wins[own] * strengths / sums).sum(axis=0)
            strengths[own] = won / (wins[:, own] / sums).sum(axis=0)
    logs = np.log(strengths) - np.log(strengths).mean(axis=0)
    ranks = 1 + (logs[None] > logs[:, None] + 1e-9).sum(axis=1)
    bounds = np.quantile(ranks, [0.025, 0.975], axis=1, method="nearest").T.tolist()
    standings = [
        Standing(name, found, *bounds[n])
        for n, name in enumerate(names)
        if (found := figure(logs[n], len(counts)))
    ]
    return sorted(standings, key=lambda standing: -standing.strength.value)
