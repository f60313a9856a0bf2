"""What people made of each system, beside the automatic metrics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean

from evaluation.annotation.questions import Question
from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.intervals import mean_of
from evaluation.metrics.ranking import Contest, bradley_terry
from evaluation.reports.tables import Cell, Share, Table, share
from evaluation.studies.against_metrics import metric_tables
from evaluation.studies.models import Study
from evaluation.studies.ratings import KEPT, Rated, Ratings

_INTERVALS = "Each item counts once, with the mean of its answers. Intervals are 95%."


@lru_cache(maxsize=KEPT)
def result_tables(ratings: Ratings) -> list[Table]:
    study = ratings.study
    groups: dict[tuple[str, ...], list[Rated]] = defaultdict(list)
    for item in ratings.judged:
        groups[tuple(side.system for side in item.sides)].append(item)
    asked = study.reported
    means = [
        (title, " against ".join(systems), size, figure)
        for question in asked
        for systems, items in sorted(groups.items())
        for title, size, figure in _means(question, items)
    ]
    preferences = [question for question in asked if question.kind == "preference"]
    wins = [
        (question.text, *systems, *_wins(question, compared))
        for question in preferences
        for systems, items in sorted(groups.items())
        if (compared := [item for item in items if item.final(question.key)])
    ]
    note = _INTERVALS
    if any(question.kind == "marks" for question in asked):
        note += " A mark's figure is the share of conversations that have it anywhere."
    return [
        Table(
            "win_rates",
            "Win rates",
            ("Question", "System", "Against", "Items", "Wins", "Ties", "Losses", "Win rate"),
            wins,
            f"A tie counts as half a win. {_INTERVALS}",
        ),
        Table(
            "ranks",
            "Bradley-Terry ranks",
            ("Question", "Rank", "System", "Strength", "Ranks in 95% of resamples"),
            [row for question in preferences for row in _ranks(question, ratings)],
            "Strengths are logarithms that average 0: a lead of 1 wins 73% of the time.",
        ),
        Table("means", "Means", ("Question", "System", "Items", "Mean"), means, note),
        *metric_tables(ratings),
    ]


def mean_titles(question: Question) -> list[str]:
    """Return a title for each of `Rated.means`."""
    if question.kind == "scale":
        return [f"{question.text} ({min(question.numbers)} to {max(question.numbers)})"]
    if question.is_numeric:
        return [question.text]
    return [f"{question.text} {name}" for name in question.options]


def _means(question: Question, items: Sequence[Rated]) -> Iterator[tuple[str, int, Cell]]:
    answered = [(item.dialogue, means) for item in items if (means := item.means(question))]
    if not answered or question.kind == "preference":
        return
    dialogues = [dialogue for dialogue, _ in answered]
    for column, title in enumerate(mean_titles(question)):
        values = [means[column] for _, means in answered]
        if question.kind == "scale":
            span = min(question.numbers), max(question.numbers)
            yield title, len(values), mean_of(values, dialogues, *span)
        else:
            yield title, len(values), share(mean_of(values, dialogues))


def _wins(question: Question, items: Sequence[Rated]) -> tuple[Cell, ...]:
    answers = [item.final(question.key) for item in items]
    parts = (fmean(values.count(won) / len(values) for values in answers) for won in (1, 0.5, 0))
    means = [item.mean(question.key) or 0 for item in items]
    rate: Figure | None = mean_of(means, [item.dialogue for item in items])
    return len(items), *map(Share, parts), share(rate)


def _ranks(question: Question, ratings: Ratings) -> Iterator[tuple[Cell, ...]]:
    contests = [
        Contest(i.dialogue, i.sides[0].system, i.sides[1].system, i.mean(question.key) or 0)
        for i in ratings.judged
        if i.final(question.key)
    ]
    systems = {name for contest in contests for name in contest[1:3]}
    if len(systems) > 2 or ratings.study.kind == Study.Kind.ARENA:
        for rank, each in enumerate(bradley_terry(contests), 1):
            yield question.text, rank, each.system, each.strength, f"{each.best} to {each.worst}"
