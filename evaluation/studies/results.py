"""What people made of each system, beside the automatic metrics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.intervals import mean_of
from evaluation.metrics.ranking import Contest, bradley_terry
from evaluation.reports.tables import Cell, Share, Table, share
from evaluation.studies.against_metrics import metric_tables
from evaluation.studies.questions import Question
from evaluation.studies.ratings import Rated, Ratings

_INTERVALS = "Each item counts once, with the mean of its answers. Intervals are 95%."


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
        (question.text, *systems, *_wins(question, items))
        for question in preferences
        for systems, items in sorted(groups.items())
    ]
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
            [row for question in preferences for row in _ranks(question, ratings.judged)],
            "Strengths are logarithms that average 0: a lead of 1 wins 73% of the time.",
        ),
        Table("means", "Means", ("Question", "System", "Items", "Mean"), means, _INTERVALS),
        *metric_tables(ratings),
    ]


def _means(question: Question, items: Sequence[Rated]) -> Iterator[tuple[str, int, Cell]]:
    answered: list[tuple[int, list[Any]]] = [
        (item.dialogue, values) for item in items if (values := item.final(question.key))
    ]
    if not answered or question.kind in ("text", "preference"):
        return
    dialogues, size = [dialogue for dialogue, _ in answered], len(answered)
    if question.is_numeric:
        means = [sum(values) / len(values) for _, values in answered]
        if question.kind == "scale":
            points = len(question.options)
            yield f"{question.text} (1 to {points})", size, mean_of(means, dialogues, 1, points)
        else:
            yield question.text, size, share(mean_of(means, dialogues))
        return
    is_tags = question.kind == "tags"
    for option, name in enumerate(question.options):
        means = [
            sum([option in value if is_tags else option == value for value in values]) / len(values)
            for _, values in answered
        ]
        yield f"{question.text} {name}", size, share(mean_of(means, dialogues))


def _wins(question: Question, items: Sequence[Rated]) -> tuple[Cell, ...]:
    answers = [item.final(question.key) for item in items]
    parts = (fmean(values.count(won) / len(values) for values in answers) for won in (1, 0.5, 0))
    means = [item.mean(question.key) or 0 for item in items]
    rate: Figure | None = mean_of(means, [item.dialogue for item in items])
    return len(items), *map(Share, parts), share(rate)


def _ranks(question: Question, items: Sequence[Rated]) -> Iterator[tuple[Cell, ...]]:
    contests = [
        Contest(i.dialogue, i.sides[0].system, i.sides[1].system, i.mean(question.key) or 0)
        for i in items
    ]
    if len({name for contest in contests for name in contest[1:3]}) > 2:
        for rank, each in enumerate(bradley_terry(contests), 1):
            yield question.text, rank, each.system, each.strength, f"{each.best} to {each.worst}"
