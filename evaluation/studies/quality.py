"""How far a study's annotators can be trusted: their agreement, their checks and their pace."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from itertools import combinations
from statistics import median
from typing import Any, NamedTuple

from dialogue_engine import state as states
from dialogue_engine.dialogue import Turn
from dialogue_engine.state import State
from dialogue_engine.values import normalise
from evaluation.annotation.questions import ACTS, STATE, Answers, Question
from evaluation.metrics.agreement import Level, alpha_of_patterns, cohens_kappa, krippendorff_alpha
from evaluation.reports.tables import Cell, Table, number
from evaluation.studies.checks import passes
from evaluation.studies.models import Participant
from evaluation.studies.ratings import KEPT, Ratings, options_in

# What an annotator holds to be right of a turn, by slot or by act. None if they have not said.
Labels = Callable[[Turn, Answers | None], dict[str, Hashable]]


class Record(NamedTuple):
    participant: Participant
    items: int
    seconds: float | None
    checks: int
    passed: int


@lru_cache(maxsize=KEPT)
def records(ratings: Ratings) -> list[Record]:
    """In the study of chats and queues, a person is there only through their answers."""
    people = (person for person in ratings.people.values() if not person.withdrawn)
    return [
        record_of(person, ratings)
        for person in people
        if ratings.of[person.number] or not ratings.study.is_queue
    ]


def record_of(person: Participant, ratings: Ratings) -> Record:
    own = ratings.of[person.number]
    checks = [passes(rating.answers, item.known) for item, rating in own if item.known]
    is_timed = own and not ratings.study.is_queue
    seconds = round(median(rating.seconds for _, rating in own), 1) if is_timed else None
    return Record(person, len(own) - len(checks), seconds, len(checks), sum(checks))


@lru_cache(maxsize=KEPT)
def quality_tables(ratings: Ratings) -> list[Table]:
    people = [
        (str(r.participant), *r[1:], "yes" if r.participant.is_excluded else "no")
        for r in records(ratings)
    ]
    columns = ("Annotator", "Items", "Median seconds", "Checks", "Passed", "Excluded")
    tables = [Table("annotators", "Annotators", columns, people)]
    if ratings.study.is_live:
        return tables
    return [
        Table(
            "alpha",
            "Agreement on each question",
            ("Question", "Level", "Items", "Krippendorff's alpha"),
            [row for question in ratings.study.asked for row in _alphas(ratings, question)],
            "On the items that two or more have answered, before adjudication. "
            "Alpha is undefined where all answers are the same.",
        ),
        _corrections(ratings, STATE, "slot", _slots),
        _corrections(ratings, ACTS, "act", _acts),
        kappa_table(ratings),
        *tables,
    ]


def kappa_table(ratings: Ratings, only: int | None = None) -> Table:
    asked = [question for question in ratings.study.asked if question.is_required]
    shared = defaultdict(list)
    for item in ratings.judged if only is None else [item for item, _ in ratings.of[only]]:
        if item.known:
            continue
        for a, b in combinations(sorted((r.by, r.answers.values) for r in item.ratings), 2):
            if only in (None, a[0], b[0]):
                shared[a[0], b[0]].append((a[1], b[1]))

    def kappa(answers: list[tuple[Any, Any]], key: str) -> Cell:
        return number(cohens_kappa([(a[key], b[key]) for a, b in answers if key in a and key in b]))

    rows = [
        (f"{a} and {b}", len(answers), *(kappa(answers, question.key) for question in asked))
        for (a, b), answers in sorted(shared.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]
    columns = ("Annotators", "Shared items", *(question.text for question in asked))
    return Table("kappa", "Cohen's kappa for each pair", columns, rows, "Unweighted.")


def _alphas(ratings: Ratings, question: Question) -> Iterator[tuple[Cell, ...]]:
    units: list[list[Any]] = [u for item in ratings.judged if (u := item.given(question.key))[1:]]
    if units and question.kind in ("tags", "marks"):
        for tag, name in enumerate(question.options):
            alpha = krippendorff_alpha([tag in options_in(tags) for tags in unit] for unit in units)
            yield f"{question.text} {name}", "nominal", len(units), number(alpha)
    elif units and question.is_required:
        # A tie lies between the two preferences.
        level: Level = "ordinal" if question.kind in ("scale", "preference") else "nominal"
        yield question.text, level, len(units), number(krippendorff_alpha(units, level))


def _corrections(ratings: Ratings, verdict: Question, what: str, labels: Labels) -> Table:
    """A unit is a turn. Whoever finds it right is taken to give the system's own labels."""
    patterns: dict[str, Counter[tuple[Hashable, ...]]] = defaultdict(Counter)
    sizes, touched = Counter[int](), Counter[str]()
    for item in ratings.judged:
        said = [
            rating.answers
            for rating in item.ratings
            if rating.answers.values.get(verdict.key)
            or getattr(rating.answers, verdict.key) is not None
        ]
        if said[1:]:
            own = labels(item.outputs[0], None)
            each = [own if a.values[verdict.key] else labels(item.outputs[0], a) for a in said]
            sizes[len(said)] += 1
            for name in set(own).union(*each):
                unit = tuple([given.get(name, "") for given in each])
                patterns[name][unit] += 1
                touched[name] += unit.count(own.get(name, "")) < len(unit)
    rows = []
    for name in sorted(+touched):
        absent = sizes.copy()
        for unit, count in patterns[name].items():
            absent[len(unit)] -= count
        units = patterns[name] + Counter({("",) * size: count for size, count in absent.items()})
        rows.append((name, touched[name], number(alpha_of_patterns(units, "nominal"))))
    columns = (what.capitalize(), "Turns corrected", "Krippendorff's alpha")
    note = (
        f"Nominal, over all turns that two or more have judged, for each {what} that was corrected."
    )
    return Table(f"alpha_by_{what}", f"Agreement on corrections, by {what}", columns, rows, note)


def _slots(output: Turn, answers: Answers | None) -> dict[str, Hashable]:
    state: State = (answers.state if answers else output.state) or {}
    return {f"{s}-{slot}": normalise(value) for s, slot, value in states.triples(state)}


def _acts(output: Turn, answers: Answers | None) -> dict[str, Hashable]:
    return dict.fromkeys(map(str, (answers.acts if answers else output.acts) or ()), "there")
