"""What annotators make of a run's turns."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from evaluation.metrics.bootstrap import Counts, Figure, Resampler, figure, ratio

_NAMES = ("human_rating", "human_state_right", "human_acts_right")

# A dialogue's id, a turn's id, and then a value or None for each name.
Verdict = tuple[int, int, int | None, bool | None, bool | None]


def human_figures(verdicts: Iterable[Verdict]) -> dict[str, Figure]:
    """Each judged turn counts once, with the mean of its annotators' answers."""
    answers = defaultdict(list)
    for dialogue, turn, *values in verdicts:
        for name, value in zip(_NAMES, values, strict=True):
            if value is not None:
                answers[dialogue, turn, name].append(value)
    counts: dict[int, Counts] = defaultdict(Counter)
    for (dialogue, _, name), given in sorted(answers.items()):
        counts[dialogue][name] += fmean(given)  # type: ignore[assignment]
        counts[dialogue]["turns", name] += 1
    totals = Resampler(len(counts)).totals(list(counts.values()))
    figures = {
        name: figure(
            ratio(totals[name], totals["turns", name]), sum(name in c for c in counts.values())
        )
        for name in _NAMES
    }
    return {name: each for name, each in figures.items() if each}
