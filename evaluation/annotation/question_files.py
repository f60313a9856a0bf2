"""Questions as a file or the API gives them, for a study or a model judge."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dialogue_engine.documents import read_yaml
from dialogue_engine.errors import InputError
from evaluation.annotation.questions import ACTS, STATE, Question, make_question

MAX_QUESTIONS = 20


class WrittenQuestion(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=300)]
    kind: Literal["scale", "choice", "tags", "marks", "text", "preference"]
    # A list, or a text with commas.
    options: str | tuple[str | int | bool, ...] = ()
    # Its name in reports. Without one, the questions are q1, q2 and so on.
    key: Annotated[str, Meta(pattern=r"\A\w{0,40}\Z")] = ""

    @classmethod
    def of(cls, question: Question) -> "WrittenQuestion":
        assert question.kind != "verdict"
        return cls(question.text, question.kind, tuple(question.written_options), question.key)

    def read(self, number: int) -> Question:
        options: str | Sequence[str] = (
            self.options
            if isinstance(self.options, str)
            else [("no", "yes")[o] if isinstance(o, bool) else str(o) for o in self.options]
        )
        try:
            return make_question(self.key or f"q{number}", self.kind, self.text, options)
        except InputError as error:
            raise InputError(f"Question {number}: {error}") from None


WrittenQuestions = Annotated[tuple[WrittenQuestion, ...], Meta(max_length=MAX_QUESTIONS)]


def questions_of(written: Sequence[WrittenQuestion]) -> tuple[Question, ...]:
    questions = tuple(each.read(number) for number, each in enumerate(written, 1))
    check_distinct((STATE, ACTS, *questions))
    return questions


def check_distinct(questions: Sequence[Question]) -> None:
    if len({question.text for question in questions}) < len(questions):
        raise InputError("Two questions have the same words.")
    keys = [question.key for question in questions]
    if taken := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"The key {taken[0]!r} is taken by another question.")


def as_questions(given: Any) -> tuple[Question, ...]:
    """Take a list of questions, or anything that has one under `questions`, such as a design."""
    listed = given.get("questions") if isinstance(given, dict) else given
    if not listed:
        raise InputError("there are no questions in it")
    try:
        return questions_of(msgspec.convert(listed, WrittenQuestions))
    except msgspec.ValidationError as error:
        raise InputError(f"this is no list of questions: {error}") from None


def read_questions(path: Path, name: str | None = None) -> tuple[Question, ...]:
    written = read_yaml(path, name, as_written=True)
    try:
        return as_questions(written)
    except InputError as error:
        raise InputError(f"{name or path.name}: {error}") from None
