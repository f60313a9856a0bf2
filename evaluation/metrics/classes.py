"""Precision, recall and F1 for each of a set of classes: slots, domains, acts or turn types."""

from collections import defaultdict
from collections.abc import Hashable, Set

import numpy as np

from evaluation.metrics.bootstrap import RESAMPLES, Counts, Estimate, precision_recall_f1, ratio
from evaluation.metrics.scoring import Breakdown

OUTCOMES = ("hit", "extra", "missed")


def count_classes(counts: Counts, kind: str, gold: Set[str], predicted: Set[str]) -> None:
    for name in gold | predicted:
        outcome = "extra" if name not in gold else "hit" if name in predicted else "missed"
        counts[kind, name, outcome] += 1


class Classes:
    """The totals of the counts keyed (kind, class, outcome)."""

    def __init__(self, totals: defaultdict[Hashable, Estimate], kind: str) -> None:
        keys = (key for key in list(totals) if isinstance(key, tuple) and key[0] == kind)
        self.names = sorted({key[1] for key in keys})
        self._hit, self._extra, self._missed = (
            np.array([totals[kind, name, outcome] for name in self.names]).reshape(
                -1, 1 + RESAMPLES
            )
            for outcome in OUTCOMES
        )
        self._support = self._hit + self._missed
        self._each = precision_recall_f1(self._hit, self._extra, self._missed)

    def table(self) -> dict[str, Breakdown]:
        return {
            name: Breakdown(int(self._support[i, 0]), {m: e[i] for m, e in self._each.items()})
            for i, name in enumerate(self.names)
        }

    def micro(self) -> dict[str, Estimate]:
        return precision_recall_f1(self._hit.sum(0), self._extra.sum(0), self._missed.sum(0))

    def macro(self) -> dict[str, Estimate]:
        """The mean over the classes that occur on either side."""
        return {
            f"{name}_macro": ratio(np.nansum(each, 0), (~np.isnan(each)).sum(0))
            for name, each in self._each.items()
        }

    def weighted(self) -> dict[str, Estimate]:
        return {
            f"{name}_weighted": ratio(np.nansum(each * self._support, 0), self._support.sum(0))
            for name, each in self._each.items()
        }
