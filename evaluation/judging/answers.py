"""A run's answers by question and item, with people's and each model's kept apart."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from evaluation.annotation.models import Batch, Judgement
from evaluation.annotation.questions import Question
from evaluation.metrics.judges import Answer, Item
from evaluation.runs.models import Run
from evaluation.studies.ratings import answers_on

_SWITCHES = {"yes": 1.0, "true": 1.0, "pass": 1.0, "no": 0.0, "false": 0.0, "fail": 0.0}


@dataclass
class Side:
    """All that one judge, or all people together, say to one question."""

    answers: dict[Item, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    reasons: dict[Item, str] = field(default_factory=dict)
    unscored: int = 0
    batch: int | None = None


@dataclass
class Answered:
    name: str
    question: Question
    people: Side = field(default_factory=Side)
    # By the model's name, with the latest last.
    judges: dict[str, Side] = field(default_factory=dict)


def answered_questions(run: Run) -> list[Answered]:
    """The same key on turns and on whole conversations, or against another rival, is apart."""
    found: dict[tuple[str, bool, int | None], Answered] = {}

    def note(rows: QuerySet[Judgement], questions: Iterable[Question], batch: Batch | None) -> None:
        fields = ("conversation", "rival", "turn__index", "rater", "answers")
        runs = ("conversation__run", "rival__run")
        scored = [question for question in questions if question.kind in _SCORED]
        for own, rival, index, rater, answers, *sides in rows.values_list(*fields, *runs):
            is_turned = sides[0] != run.pk
            item = Item(rival if is_turned else own, index)
            for question in scored:
                place = (question.key.lower(), index is not None, sides[not is_turned])
                value = answers.values.get(question.key)
                if value is None and question.key not in answers.unscored:
                    continue
                answered = found.setdefault(place, Answered(question.key, question))
                side = _side(answered, rater, batch)
                if value is None:
                    side.unscored += 1
                    continue
                side.answers[item].append(1 - value if is_turned else _comparable(question, value))
                side.reasons.setdefault(item, answers.reasons.get(question.key, ""))

    batches = list(run.batches.order_by("pk"))
    for batch in batches:
        note(batch.judgements.all(), batch.questions, batch)
    for question in {q for batch in batches if batch.is_model for q in batch.questions}:
        sampled = answers_on(run, [question])
        asking = [s for s in run.studies.all() if question in s.questions]
        note(sampled.filter(study__in=asking), [question], None)
    for (key, is_of_turns, rival), answered in found.items():
        answered.name += "_turn" if is_of_turns and (key, False, rival) in found else ""
        answered.name += f"_against_{rival}" if rival else ""
    return list(found.values())


_SCORED = ("scale", "choice", "preference", "verdict")


def _side(answered: Answered, rater: str, batch: Batch | None) -> Side:
    if batch is None or not batch.is_model:
        return answered.people
    side = answered.judges.get(rater)
    if side is None or side.batch != batch.pk:  # A model's later answers replace its earlier ones.
        answered.judges.pop(rater, None)
        side = answered.judges[rater] = Side(batch=batch.pk)
    return side


def _comparable(question: Question, value: Any) -> Answer:
    """A choice goes by its words, as two lists of options may differ in order."""
    if question.kind != "choice":
        return float(value)
    labels = [option.lower() for option in question.options]
    label = labels[int(value)]
    return _SWITCHES[label] if {*labels} <= _SWITCHES.keys() else label
