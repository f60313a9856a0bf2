"""What annotators make of a run's turns."""

from collections import defaultdict
from collections.abc import Iterable

from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.intervals import mean_of

# Each figure's least and greatest value.
_SPANS = {"human_rating": (1, 5), "human_state_right": (0, 1), "human_acts_right": (0, 1)}

# A dialogue's id, a turn's id, and then a value or None for each figure.
Verdict = tuple[int, int, float | None, float | None, float | None]


def human_figures(verdicts: Iterable[Verdict]) -> dict[str, Figure]:
    """Each judged turn counts once, with the mean of its annotators' answers."""
    answers: dict[str, dict[tuple[int, int], list[float]]] = {n: defaultdict(list) for n in _SPANS}
    for dialogue, turn, *values in verdicts:
        for name, value in zip(_SPANS, values, strict=True):
            if value is not None:
                answers[name][dialogue, turn].append(value)
    figures = {
        name: mean_of(
            [sum(given) / len(given) for given in turns.values()],
            [d for d, _ in turns],
            *_SPANS[name],
        )
        for name, turns in answers.items()
    }
    return {name: each for name, each in figures.items() if each}
