from collections import Counter

import numpy as np

from evaluation.metrics.bootstrap import Resampler, figure, ratio
from evaluation.metrics.human import human_figures


def test_intervals_cover_the_truth_though_a_dialogues_turns_go_together():
    random, resampler, covered = np.random.default_rng(1), Resampler(200), 0
    for _ in range(600):
        right = random.binomial(8, random.beta(0.6, 0.4, size=200))
        totals = resampler.sums(np.column_stack([right, np.full(200, 8.0)]))
        found = figure(ratio(*totals), 200)
        covered += found.low <= 0.6 <= found.high
    assert 0.93 <= covered / 600 <= 0.97


def test_totals_are_the_same_across_batches_of_dialogues():
    totals = Resampler(2500).totals([Counter({"all": 1, "odd": n % 2}) for n in range(2500)])
    assert set(totals["all"]) == {2500}
    assert totals["odd"][0] == 1250 and totals["odd"].std() > 10


def test_a_turn_counts_once_however_many_judge_it():
    verdicts = [(1, 1, 5, True, None), (1, 1, 3, False, None), (2, 2, 1, True, None)]
    found = {name: each.value for name, each in human_figures(verdicts).items()}
    assert found == {"human_rating": 2.5, "human_state_right": 0.75}
