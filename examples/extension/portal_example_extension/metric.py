"""A metric: the share of dialogues whose last state is right."""

from collections import Counter

from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.scoring import Scores, Scoring


def score(scoring: Scoring, scores: Scores) -> None:
    if reason := scoring.lacks("state", "states"):
        scores.skip(reason, "last_turn_accuracy")
        return
    # Counts for each dialogue are all that the interval and the paired tests need.
    counts: list[Counts] = [
        Counter(["scored", "wrong" if turns[-1].errors else "right"] if turns[-1] else [])
        for turns in scoring.comparisons
    ]
    totals = scoring.resampler.totals(counts)
    accuracy = ratio(totals["right"], totals["scored"])
    scores.add({"last_turn_accuracy": accuracy}, sum(map(bool, counts)))
