"""Ratings that were made elsewhere, by people or by a model."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from django.db import transaction

from dialogue_engine.errors import InputError
from dialogue_engine.files import open_files
from dialogue_engine.transcripts.tables import DIALOGUE, TABLES, table_rows
from dialogue_engine.values import normalise
from evaluation.annotation.batches import Entry, store
from evaluation.annotation.models import Batch, Source
from evaluation.annotation.questions import MAX_OPTIONS, Answers, Question, Value
from evaluation.conversations.models import Turn
from evaluation.runs.models import Run

MAX_QUESTIONS = 100

_COLUMNS = {
    "dialogue": DIALOGUE,
    "rater": "rater annotator judge worker",
    "question": "question criterion",
    "value": "value rating score answer",
}
_UNANSWERED = ("", "na", "n/a", "nan", "null", "-", "?")
_NUMBER = re.compile(r"[+-]?\d{1,9}(?:[.,]\d+)?")


class Rating(NamedTuple):
    place: str
    dialogue: str
    rater: str
    question: str
    value: str
    # Counted from 1, or "" for the whole dialogue.
    turn: str = ""


def read_ratings(path: Path, name: str | None = None) -> list[Rating]:
    with open_files(path, name) as files:
        if not (paths := files.glob(*TABLES, "*.json")):
            raise InputError(f"{files.name}: ratings are a table in CSV, Excel or JSON")
        rows = [row for each in paths for row in table_rows(files, each, _COLUMNS)]
    return [
        Rating(
            place,
            **{column: row[column].strip() for column in _COLUMNS},
            turn=next(
                (cell.strip() for heading, cell in row.items() if normalise(heading) == "turn"), ""
            ),
        )
        for place, row in rows
    ]


@transaction.atomic
def add_ratings(run: Run, ratings: Iterable[Rating], is_model: bool) -> int:
    """Store ratings, all or none, and return how many. One that is given again is revised."""
    if not Run.objects.done().select_for_update(no_key=True).filter(pk=run.pk).values_list("pk"):
        raise InputError(f"the run {run} is not finished")
    given = [rating for rating in ratings if rating.value.lower() not in _UNANSWERED]
    if not given:
        raise InputError("there are no ratings in it")
    name = "Imported ratings by models" if is_model else "Imported ratings"
    batch, _ = Batch.objects.get_or_create(
        {"name": name, "questions": ()}, run=run, source=Source.IMPORT, is_model=is_model
    )
    questions = _questions(given, batch.questions)
    new: dict[tuple[int, int | None, str], dict[str, Value]] = defaultdict(dict)
    for rating, conversation, turn in _placed(run, given):
        question = questions[_key(rating)]
        value = _number(rating.value) if question.kind == "scale" else question.read(rating.value)
        if new[conversation, turn, rating.rater[:200]].setdefault(question.key, value) != value:
            raise InputError(f"{rating.place}: {rating.rater} has another answer to this already")
    rows = batch.judgements.values_list("conversation", "turn", "rater", "answers")
    old = {tuple(row[:3]): row[3].values for row in rows}
    batch.questions = tuple(questions.values())
    batch.save(update_fields=["questions"])
    store(
        batch,
        (
            Entry(c, rater, Answers(old.get((c, t, rater), {}) | own), t)
            for (c, t, rater), own in new.items()
        ),
    )
    return sum(map(len, new.values()))


def _key(rating: Rating) -> str:
    key = "_".join(re.findall(r"\w+", rating.question.lower()))[:100]
    if not key or not rating.rater:
        raise InputError(f"{rating.place}: it names no {'rater' if key else 'question'}")
    return key


def _number(text: str) -> float:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan


def _questions(ratings: list[Rating], known: Iterable[Question]) -> dict[str, Question]:
    """Numbers make a scale, and a few words a choice. A question keeps the kind that it had."""
    questions, by_key = {question.key: question for question in known}, defaultdict(list)
    for rating in ratings:
        by_key[_key(rating)].append(rating)
    for key, own in by_key.items():
        old, wordy = questions.get(key), [r for r in own if math.isnan(_number(r.value))]
        is_scale = old.kind == "scale" if old else len(wordy) <= len(own) / 2
        if is_scale and wordy:
            raise InputError(
                f"{wordy[0].place}: {wordy[0].value!r} is no number, as the others are"
            )
        said = (rating.value.lower() for rating in own)
        options = tuple(dict.fromkeys([*(old.options if old else ()), *said]))
        if is_scale:
            questions[key] = Question(key, "scale", own[0].question)
        elif old.kind == "choice" if old else len(options) <= MAX_OPTIONS:
            questions[key] = Question(key, "choice", own[0].question, options)
        else:
            questions[key] = Question(key, "text", own[0].question)
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"a run can have ratings on {MAX_QUESTIONS} questions at most")
    return questions


def _placed(run: Run, ratings: list[Rating]) -> Iterator[tuple[Rating, int, int | None]]:
    ids = dict(run.conversations.values_list("gold__key", "pk"))
    ids = {key.lower(): pk for key, pk in ids.items()} | ids
    rows = (
        Turn.objects.of_run(run) if any(rating.turn for rating in ratings) else Turn.objects.none()
    )
    turns = {
        (c, index + 1.0): pk for c, index, pk in rows.values_list("conversation", "index", "pk")
    }
    for rating in ratings:
        # A spreadsheet may have saved the id 7 as 7.0.
        spellings = (rating.dialogue, rating.dialogue.lower(), rating.dialogue.removesuffix(".0"))
        if (conversation := next((ids[key] for key in spellings if key in ids), None)) is None:
            raise InputError(f"{rating.place}: the run has no dialogue {rating.dialogue!r}")
        is_whole = rating.turn.lower() in _UNANSWERED
        turn = None if is_whole else turns.get((conversation, _number(rating.turn)))
        if turn is None and not is_whole:
            raise InputError(
                f"{rating.place}: the dialogue has no turn {rating.turn}, counted from 1"
            )
        yield rating, conversation, turn
