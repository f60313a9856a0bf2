"""A study's rows for downloads: one for each answer, each item and each participant."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Prefetch

from evaluation.annotation.models import Judgement
from evaluation.annotation.questions import Question, Value
from evaluation.conversations.models import Turn
from evaluation.reports.sheets import as_json
from evaluation.reports.workbook import Cells
from evaluation.studies.checks import passes
from evaluation.studies.models import Assignment, Item, Study
from evaluation.studies.ratings import Ratings
from evaluation.studies.results import mean_titles

RESOLUTION = "resolution"

_COLUMNS = "item annotator counts is_check systems dialogue turn utterance seconds".split()


def answers_of(study: Study) -> Iterator[dict[str, Any]]:
    """Yield every answer and resolution. Its values under `counted` are those in the results."""
    given = Assignment.objects.exclude(judgement=None).select_related("participant", "judgement")
    lists = ("judgement__revisions", "conversation__turns", "rival__turns")
    answered = Prefetch("assignments", given.defer("draft").prefetch_related(*lists).order_by("pk"))
    texts = {question.key for question in study.questions if question.kind == "text"}
    for item in _items(study).prefetch_related(answered, "resolution__revisions").iterator(500):
        about, settled = _about(item), item.resolution.answers.values if item.resolution else {}
        about |= {"is_check": item.is_check, "goal": item.task}
        about |= {"resolution": item.resolution.answers if item.resolution else None}
        for each in item.assignments.all():
            assert each.judgement is not None
            values, why_not = each.judgement.answers.values, _why_not(each, item)
            overruled = {key: value for key, value in values.items() if key in settled}
            if overruled and not why_not and values.keys() <= overruled.keys() | texts:
                why_not = "overruled"
            counted = {key: value for key, value in values.items() if key not in settled}
            yield (
                about
                | _said(each.judgement, each.participant.number, why_not)
                | {
                    "counted": {} if why_not else counted,
                    "overruled": overruled,
                    "check_passed": passes(each.judgement.answers, item.known)
                    if item.known
                    else None,
                    "seconds": each.seconds,
                    "second_shown_first": each.is_swapped,
                    "outputs": item.outputs or _records(each.conversation),
                    "rival_outputs": _records(each.rival),
                }
            )
        if item.resolution:
            yield (
                about
                | _said(item.resolution, RESOLUTION, "")
                | {
                    "counted": settled,
                    "overruled": {},
                    "check_passed": None,
                    "seconds": None,
                    "second_shown_first": False,
                    "outputs": item.outputs,
                    "rival_outputs": [],
                }
            )


def answer_rows(study: Study) -> Iterator[Cells]:
    """An overruled value leaves its column, so that the rows that count give the page's figures."""
    asked = study.reported
    extras = ("why_not", "overruled", "check_passed", "scores", "is_erased", "rival_responses")
    yield (
        *_COLUMNS,
        *(q.text for q in asked),
        "corrected_state",
        "corrected_acts",
        "responses",
        *extras,
    )
    for row in answers_of(study):
        answers, overruled = row["answers"], row["overruled"]
        plain = row | {"systems": " against ".join(row["systems"])}
        yield (
            *(plain[column] for column in _COLUMNS),
            *(None if q.key in overruled else _cell(q, answers.values.get(q.key)) for q in asked),
            as_json(answers.state),
            as_json(answers.acts),
            _responses(row["outputs"]),
            row["why_not"],
            as_json(
                {q.text: _cell(q, overruled[q.key]) for q in asked if q.key in overruled} or None
            ),
            row["check_passed"],
            as_json(row["scores"]),
            row["is_erased"],
            _responses(row["rival_outputs"]),
        )


def item_rows(ratings: Ratings) -> Iterator[Cells]:
    """Each figure of the results is the mean of one of these columns, over a system's items."""
    asked = [question for question in ratings.study.reported if question.kind != "text"]
    titles = [title for question in asked for title in mean_titles(question)]
    columns = ("item", "systems", "dialogue", "turn", "utterance")
    yield *columns, "answers", "settled", *titles, "scores", "is_erased"
    rated = {item.number: item for item in ratings.items}
    for item in _items(ratings.study).filter(is_check=False).iterator(500):
        about, own = _about(item), rated.get(item.number)
        if own is None:  # It has come since the answers were read.
            continue
        about["systems"] = " against ".join(about["systems"])
        means: list[float | None] = []
        for question in asked:
            means += own.means(question) or [None] * len(mean_titles(question))
        settled = "; ".join(question.text for question in asked if own.is_settled(question.key))
        place = (about[column] for column in columns)
        yield *place, len(own.ratings), settled, *means, as_json(about["scores"]), item.is_erased


def participant_rows(study: Study) -> Iterator[Cells]:
    """Who has finished, for approving and paying them. It is the one download with names."""
    yield (
        *("annotator", "name", "prolific_pid", "prolific_study", "prolific_session", "outcome"),
        *("answers", "quota", "skipped", "seconds", "checks", "checks_passed", "is_excluded"),
        *("consented", "finished"),
    )
    work: dict[int, list[Any]] = defaultdict(list)
    rows = Assignment.objects.filter(participant__study=study)
    for by, *rest in rows.values_list(
        "participant", "status", "seconds", "judgement__answers", "item__known"
    ):
        work[by].append(rest)
    for each in study.participants.order_by("number"):
        own = work[each.pk]
        checks = [passes(answers, known) for *_, answers, known in own if answers and known]
        outcome = "withdrawn" if each.withdrawn else "finished" if each.finished else "unfinished"
        yield (
            *(each.number, each.name, each.prolific_pid, each.prolific_study),
            *(each.prolific_session, outcome),
            sum(status in Assignment.ANSWERED for status, *_ in own),
            study.quota,
            sum(status == Assignment.Status.SKIPPED for status, *_ in own),
            round(sum(seconds for _, seconds, *_ in own), 1),
            *(len(checks), sum(checks), each.is_excluded),
            each.created.isoformat(timespec="seconds"),
            each.finished.isoformat(timespec="seconds") if each.finished else None,
        )


def _items(study: Study) -> Any:
    items = study.items.select_related("turn", "conversation__gold", "resolution")
    return items.defer("turn__record", "conversation__gold__record").order_by("number")


def _about(item: Item) -> dict[str, Any]:
    gold = item.conversation.gold if item.conversation else None
    return {
        "item": item.number,
        "systems": [side.system for side in item.sides],
        "dialogue": gold.key if gold else item.dialogue,
        "turn": item.turn.index + 1 if item.turn else None,
        "utterance": item.outputs[0].utterance if item.outputs else None,
        "scores": [side.scores for side in item.sides],
        "is_erased": item.is_erased,
    }


def _said(judgement: Judgement, by: int | str, why_not: str) -> dict[str, Any]:
    return {
        "annotator": by,
        "counts": not why_not,
        "why_not": why_not,
        "answers": judgement.answers,
        "history": judgement.history,
    }


def _why_not(assignment: Assignment, item: Item) -> str:
    if assignment.status != Assignment.Status.DONE:
        return "late"
    if assignment.participant.is_excluded:
        return "excluded"
    return "check item" if item.is_check else ""


def _records(chat: Any) -> list[Any]:
    turns = sorted(chat.turns.all() if chat else (), key=lambda turn: turn.index)
    return [turn.record for turn in turns if turn.status == Turn.Status.DONE]


def _responses(outputs: list[Any]) -> str:
    return "\n".join(output.response or "" for output in outputs)


def _cell(question: Question, value: Value | None) -> Any:
    return value if question.kind == "scale" else question.in_words(value)
