"""A study's form for one item: its questions and, in a turn review, the editor."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from dialogue_engine import dialogue
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import Triple
from evaluation.studies.models import Item, Study
from evaluation.studies.questions import ACTS, STATE, Answers, Question, Value
from portal.forms.editor import Earlier, TurnEditor

_NOTHING_TO_EDIT = dialogue.Turn(""), Pack({})


class AnswerForm(TurnEditor):
    def __init__(
        self,
        study: Study,
        item: Item,
        earlier: Answers | None,
        data: QueryDict | None,
        is_swapped: bool = False,
        carried: Sequence[Triple] = (),
    ) -> None:
        own, (record, pack) = earlier or Answers(), _NOTHING_TO_EDIT
        if study.kind == Study.Kind.REVIEW and item.turn:
            record, pack = item.outputs[0], item.turn.conversation.working_pack()
        start = Earlier(own.values.get(STATE.key), own.values.get(ACTS.key), own.state, own.acts)
        super().__init__(record, pack, start, data, carried)
        self.pack, self._questions = pack, study.questions
        # The page knows only A and B, in the order shown.
        self._wins = dict(
            zip(("a", "tie", "b"), (0, 0.5, 1) if is_swapped else (1, 0.5, 0), strict=True)
        )
        for question in study.questions:
            self.fields[question.key] = _field(question)
            self.initial[question.key] = self._as_posted(question, own.values.get(question.key))

    def questions(self) -> list[tuple[Question, forms.BoundField]]:
        return [(question, self[question.key]) for question in self._questions]

    def answers(self) -> Answers:
        values: dict[str, Value] = {}
        review = self.review()
        state, acts = review.edits(self.record)
        # An edit makes that part wrong, whatever the verdict says.
        if self.record.state is not None:
            values[STATE.key] = float(review.state_right and state is None)
        if self.record.acts is not None:
            values[ACTS.key] = float(review.acts_right and acts is None)
        for question in self._questions:
            given = self.cleaned_data[question.key]
            if question.kind == "tags":
                values[question.key] = tuple(sorted(set(map(int, given))))
            elif question.kind == "preference":
                values[question.key] = self._wins[given]
            elif given:
                values[question.key] = given if question.kind == "text" else float(given)
        return Answers(values, state, acts)

    def _as_posted(self, question: Question, value: Value | None) -> Any:
        if isinstance(value, tuple):
            return list(map(str, value))
        if value is None or isinstance(value, str):
            return value
        if question.kind == "preference":
            return next(side for side, win in self._wins.items() if win == value)
        return f"{value:g}"


def _field(question: Question) -> forms.Field:
    about: dict[str, Any] = {"label": question.text, "required": question.is_required}
    if question.kind == "text":
        return forms.CharField(max_length=2000, **about)
    choices = [(str(n), text) for n, text in enumerate(question.options, question.kind == "scale")]
    if question.kind == "preference":
        choices = [("a", "A is better"), ("tie", "A tie"), ("b", "B is better")]
    kind = forms.MultipleChoiceField if question.kind == "tags" else forms.ChoiceField
    return kind(choices=choices, **about)
