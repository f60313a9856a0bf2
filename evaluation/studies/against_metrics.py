"""People against the automatic metrics: how well they agree, and what that says of a whole run."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evaluation.annotation.questions import ACTS, STATE, SUCCESS
from evaluation.metrics.agreement import cohens_kappa
from evaluation.metrics.intervals import correlation, mean_of, prediction_powered
from evaluation.metrics.turn_scores import TITLES
from evaluation.reports.tables import Cell, Share, Table, number, share
from evaluation.studies.models import Study
from evaluation.studies.ratings import Rated, Ratings

# The verdicts that ask what a metric measures.
_SAME_MATTER = {"state_match": STATE, "acts_match": ACTS}
_NOT_RANDOM = (
    "No estimate is made: it needs a random sample of one run, and these items are hand-picked "
    "or come from chats."
)


class _Paired(NamedTuple):
    human: list[float]
    automatic: list[float]
    dialogues: list[int]


def metric_tables(ratings: Ratings) -> list[Table]:
    study, asked = ratings.study, {q.key: q for q in ratings.study.asked if q.is_numeric}
    paired: dict[tuple[str, str], _Paired] = defaultdict(lambda: _Paired([], [], []))
    for item in ratings.judged:
        scores = _scores(item, study)
        for key in asked if scores else ():
            if (mean := item.mean(key)) is not None:
                for metric, score in scores.items():
                    human, automatic, dialogues = paired[metric, key]
                    human.append(mean)
                    automatic.append(score)
                    dialogues.append(item.dialogue)
    correlations = [
        (TITLES[metric], asked[key].text, len(each.human), number(correlation(*each[:2])))
        for (metric, key), each in paired.items()
    ]
    verdicts = {m: paired[m, q.key] for m, q in _SAME_MATTER.items() if (m, q.key) in paired}
    tables = [
        Table(
            "correlations",
            "How well each metric follows people",
            ("Metric", "Question", "Items", "Pearson's r"),
            correlations,
            "By the gap between the two outputs' scores." if study.is_paired else "",
        )
    ]
    if study.kind == Study.Kind.REVIEW:
        tables[:0] = _overruled(verdicts), _estimates(verdicts, study.population)
    return tables


def _scores(item: Rated, study: Study) -> dict[str, float]:
    first, *other = (side.scores for side in item.sides)
    if other:
        return {name: first[name] - other[0][name] for name in first if name in other[0]}
    success = item.mean(SUCCESS.key) if study.kind == Study.Kind.LIVE else None
    return first if success is None else {SUCCESS.key: success}


def _overruled(verdicts: dict[str, _Paired]) -> Table:
    def rows() -> Iterator[tuple[Cell, ...]]:
        for metric, each in verdicts.items():
            wrong = [(h, d) for h, score, d in zip(*each, strict=True) if not score]
            accepted = mean_of([h for h, _ in wrong], [d for _, d in wrong])
            # A turn on which annotators are evenly split has no verdict.
            pairs = [(h > 0.5, bool(s)) for h, s, _ in zip(*each, strict=True) if h != 0.5]
            same = Share(sum(a == b for a, b in pairs) / len(pairs)) if pairs else None
            kappa = number(cohens_kappa(pairs))
            yield TITLES[metric], len(each.human), same, kappa, len(wrong), share(accepted)

    columns = ("Metric", "Items", "Same verdict", "Kappa", "Marked wrong", "Of those, accepted")
    return Table("overruled", "Wrong by the metric, but accepted by people", columns, list(rows()))


def _estimates(verdicts: dict[str, _Paired], population: dict[str, float] | None) -> Table:
    rows = [
        (
            _SAME_MATTER[metric].text,
            len(each.human),
            Share(population[metric]),
            share(mean_of(each.human, each.dialogues)),
            share(prediction_powered(*each, population[metric])),
        )
        for metric, each in verdicts.items()
        if population and metric in population
    ]
    note = (
        "Prediction-powered inference: the metric's score on the whole run, corrected by how "
        "people differ from it on the sample. Skipped items make a sample less random."
    )
    return Table(
        "estimates",
        "The whole run, as people would judge it",
        ("Question", "Items", "The metric", "The sample alone", "Estimate"),
        rows,
        _NOT_RANDOM if population is None else note,
        stands_empty=population is None,
    )
