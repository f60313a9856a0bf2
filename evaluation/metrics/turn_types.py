"""How well task turns are told from chit-chat."""

from collections import Counter

from evaluation.metrics.bootstrap import Counts
from evaluation.metrics.classes import Classes, count_classes
from evaluation.metrics.scoring import Scores, Scoring


def score(scoring: Scoring, scores: Scores) -> None:
    if reason := scoring.lacks("type", "turn types"):
        scores.skip(reason, "task_f1", "chitchat_f1")
        return
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair in zip(counts, scoring.pairs, strict=True):
        for gold, predicted in pair.turns():
            if gold.type:
                count_classes(
                    own, "type", {gold.type}, {predicted.type} if predicted.type else set()
                )
    for name, row in Classes(scoring.resampler.totals(counts), "type").table().items():
        scores.add({f"{name}_f1": row.measures["f1"]}, sum(map(bool, counts)))
