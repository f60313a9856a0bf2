"""What a report reads from the database: the human figures, and every turn."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from dialogue_engine.dialogue import Dialogue, Turn
from evaluation.annotation.models import COMMENT, RATING, Judgement
from evaluation.annotation.questions import ACTS, STATE, Answers
from evaluation.judging.figures import with_judgements
from evaluation.metrics.errors import compare
from evaluation.metrics.human import human_figures
from evaluation.reports.report import Human, Report
from evaluation.runs.models import Run
from evaluation.runs.storage import load


class ExportedTurn(NamedTuple):
    dialogue: Dialogue
    number: int
    turn: Turn
    gold: Turn
    state_right: bool | None
    judgements: list[dict[str, Any]]


def current_report(run: Run) -> Report:
    judged = Judgement.objects.in_passing().filter(conversation__run=run)
    rows: list[Any] = [
        (author, chat, turn, *(answers.values.get(q.key) for q in (RATING, STATE, ACTS)))
        for author, chat, turn, answers in judged.values_list(
            "author", "conversation", "turn", "answers"
        )
    ]
    turns, annotators = {row[2] for row in rows}, {row[0] for row in rows}
    human = Human(len(turns), len(annotators), human_figures(row[1:] for row in rows))
    report: Report = replace(run.report, human=human)
    return with_judgements(run, report)


def exported_turns(run: Run) -> Iterator[ExportedTurn]:
    """Annotators appear by number, not by name."""
    judgements, numbers = defaultdict(list), dict[int | None, int]()
    rows = Judgement.objects.in_passing().filter(conversation__run=run).order_by("pk")
    columns = ("conversation__gold", "turn__index", "author", "answers")
    for gold_id, index, author, answers in rows.values_list(*columns):
        number = numbers.setdefault(author, len(numbers) + 1)
        judgements[gold_id, index].append({"annotator": number} | _said(answers))
    for stored in load(run):
        dialogue = stored.gold.record
        for index, (gold, turn) in enumerate(zip(dialogue.turns, stored.turns, strict=False)):
            right = (
                None
                if gold.state is None or turn.state is None
                else gold.state == turn.state or not compare(gold.state, turn.state).errors
            )
            yield ExportedTurn(
                dialogue, index + 1, turn, gold, right, judgements.get((stored.gold.pk, index), [])
            )


def _said(answers: Answers) -> dict[str, Any]:
    values: dict[str, Any] = answers.values
    kinds = (("rating", RATING, int), ("state_right", STATE, bool), ("acts_right", ACTS, bool))
    said = {name: kind(values[q.key]) for name, q, kind in kinds if q.key in values}
    more = {"state": answers.state, "acts": answers.acts, "comment": values.get(COMMENT.key)}
    return said | {name: value for name, value in more.items() if value is not None}
