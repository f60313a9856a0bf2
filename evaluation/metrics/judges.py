"""People's answers to a question, a model judge's, and how far the judge can be trusted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evaluation.metrics.agreement import Level, alpha_of_patterns
from evaluation.metrics.bootstrap import SEED, Figure, figure
from evaluation.metrics.intervals import mean_of, prediction_powered

Answer = float | str

_RESAMPLES = 200
_LEAST_CHECKED = 10
# A random sample's judged mean is this many standard errors off about once in 15,000 times.
_UNLIKE = 4


class Item(NamedTuple):
    conversation: int
    turn: int | None = None


Answers = Mapping[Item, Sequence[Answer]]


class Checked(NamedTuple):
    figures: dict[str, Figure]
    # What is to be said of the judge, to follow its name.
    caveat: str = ""


def of_people(people: Answers) -> dict[str, Figure]:
    """A question's mean is the mean of its items' means."""
    units = [(item, tuple(own)) for item, own in people.items()]
    return _defined(mean=_mean(_means(people)), alpha=_alpha(units))


def of_judge(judge: Answers, people: Answers) -> Checked:
    """Its agreement is with one person at a time, so that it compares with people's own."""
    judged, human, shared = _means(judge), _means(people), [i for i in judge if people.get(i)]
    # The two orders of a pair come to one answer.
    said = {item: judged[item] if judged else judge[item][0] for item in shared}
    units = [(item, (said[item], answer)) for item in shared for answer in people[item]]
    figures = _defined(judged_mean=_mean(judged))
    if len(shared) < _LEAST_CHECKED:
        return Checked(
            figures, f"is unchecked: people have rated {len(shared) or 'none'} of its items"
        )
    figures |= _defined(judged_alpha=_alpha(units))
    if not judged or not human or len(shared) == len(judged):
        return Checked(figures)
    whole, sample = np.array([*judged.values()]), np.array([judged[item] for item in shared])
    groups = len({item.conversation for item in shared})
    if abs(sample.mean() - whole.mean()) > _UNLIKE * whole.std() / groups**0.5 + 1e-9:
        return Checked(
            figures, "is not corrected: the items that people rated are no random sample"
        )
    rated = {item: human[item] for item in shared}
    return Checked(figures | _corrected(judged, rated, sum(len(people[item]) for item in shared)))


def _corrected(
    judged: dict[Item, float], rated: dict[Item, float], ratings: int
) -> dict[str, Figure]:
    """Correct the judge's mean by people's sample, and say how many more ratings that is worth."""
    least, most = _bounds([*judged.values(), *rated.values()])
    span, dialogues = most - least, [item.conversation for item in rated]
    human = [(value - least) / span for value in rated.values()]
    automatic = [(judged[item] - least) / span for item in rated]
    share = prediction_powered(human, automatic, dialogues, (fmean(judged.values()) - least) / span)
    alone = prediction_powered(human, [0.0] * len(human), dialogues, 0)
    if share is None or alone is None:
        return {}
    worth = min(
        ((alone.high - alone.low) / (share.high - share.low)) ** 2, len(judged) / len(rated)
    )
    saved, covered = max(round(ratings * (worth - 1)), 0), len({i.conversation for i in judged})
    value, low, high = (round(least + span * x, 6) for x in (share.value, share.low, share.high))
    return {
        "corrected_mean": Figure(value, low, high, covered),
        "ratings_saved": Figure(saved, saved, saved, covered),
    }


def _defined(**figures: Figure | None) -> dict[str, Figure]:
    return {name: each for name, each in figures.items() if each}


def _means(answers: Answers) -> dict[Item, float]:
    """Words have no mean."""
    numbers = {item: [a for a in own if not isinstance(a, str)] for item, own in answers.items()}
    return {item: fmean(own) for item, own in numbers.items() if own}


def _bounds(values: Sequence[float]) -> tuple[float, float]:
    return min(*values, 0), max(*values, 1)


def _mean(means: dict[Item, float]) -> Figure | None:
    values = list(means.values())
    return (
        mean_of(values, [item.conversation for item in means], *_bounds(values)) if means else None
    )


def _alpha(units: Sequence[tuple[Item, tuple[Answer, ...]]]) -> Figure | None:
    """Return alpha, with an interval from resampling conversations. Whole numbers are ordinal."""
    units = [(item, tuple(sorted(own, key=str))) for item, own in units if len(own) > 1]
    answers = {answer for _, own in units for answer in own}
    numbers = [answer for answer in answers if not isinstance(answer, str)]
    level: Level = "ordinal" if all(number == int(number) for number in numbers) else "interval"
    level = level if len(numbers) == len(answers) else "nominal"
    if not units:
        return None
    patterns = list(Counter(own for _, own in units))
    places = {own: place for place, own in enumerate(patterns)}
    kinds = np.array([places[own] for _, own in units])
    groups = np.unique([item.conversation for item, _ in units], return_inverse=True)[1]
    size, random = int(groups.max()) + 1, np.random.default_rng(SEED)
    weights = [np.ones(size), *random.multinomial(size, np.full(size, 1 / size), _RESAMPLES)]
    counts = (np.bincount(kinds, each[groups]).astype(int).tolist() for each in weights)
    alphas = [alpha_of_patterns(dict(zip(patterns, each, strict=True)), level) for each in counts]
    return figure(np.array(alphas), size)
