"""A study's form for one item: its questions and, in a turn review, the editor."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from dialogue_engine import dialogue
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import Triple
from evaluation.annotation.questions import ACTS, STATE, Answers, Question, Value, place_name
from evaluation.studies.models import Item, Study
from portal.forms.editor import Earlier, TurnEditor

_PREFERENCES = (("a", "A is better"), ("tie", "A tie"), ("b", "B is better"))


class Asked(NamedTuple):
    question: Question
    field: forms.BoundField
    # For each option: its value, its label, and what is typed to choose it.
    options: list[tuple[str, str, str]]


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
        own, record, pack = earlier or Answers(), dialogue.Turn(""), Pack({})
        if study.kind == Study.Kind.REVIEW:
            record = item.outputs[0]
            pack = item.conversation.working_pack() if item.conversation else pack
        start = Earlier(own.values.get(STATE.key), own.values.get(ACTS.key), own.state, own.acts)
        super().__init__(record, pack, start, data, carried)
        if item.is_erased:  # Its page may have been drawn before, with the acts on it.
            self.acts = ()
        self.pack, self._is_swapped = pack, is_swapped
        self._questions = [q for q in study.questions if q.kind != "marks"]
        self._marks = [q for q in study.questions if q.kind == "marks"]
        self._marked_places = list(_places(item.outputs)) if self._marks else []
        for question in self._questions:
            self._add(question, _name(question), own.values.get(question.key))
        for question in self._marks:
            marked: Any = own.values.get(question.key, {})
            for place in self._marked_places:
                self._add(question, _name(question, place), marked.get(place))

    def questions(self) -> list[Asked]:
        return [self._asked(question) for question in self._questions]

    def marks(self, turn: int) -> list[tuple[str, list[Asked]]]:
        """Return the places that can be marked in a turn, by their names, with their fields."""
        return [
            (place_name(place), [self._asked(question, place) for question in self._marks])
            for place in self._marked_places
            if place.partition(".")[0] == str(turn)
        ]

    def answers(self) -> Answers:
        judged = self.review().answers(self.record)
        values: dict[str, Value] = dict(judged.values)
        for question in self._questions:
            given = self.cleaned_data[_name(question)]
            if question.kind == "tags":
                values[question.key] = _tags(given)
            elif given and question.kind in ("preference", "text"):
                values[question.key] = question.read(given, self._is_swapped)
            elif given:
                values[question.key] = float(given)
        for question in self._marks:
            ticked = ((at, self.cleaned_data[_name(question, at)]) for at in self._marked_places)
            values[question.key] = {place: _tags(tags) for place, tags in ticked if tags}
        return Answers(values, judged.state, judged.acts)

    def _add(self, question: Question, name: str, value: Value | None) -> None:
        about: dict[str, Any] = {"label": question.text, "required": question.is_required}
        choices = [option[:2] for option in _options(question)]
        if question.kind == "text":
            self.fields[name] = forms.CharField(max_length=2000, **about)
        elif question.is_required:
            self.fields[name] = forms.ChoiceField(choices=choices, **about)
        else:
            self.fields[name] = forms.MultipleChoiceField(choices=choices, **about)
        self.initial[name] = self._as_posted(question, value)

    def _asked(self, question: Question, place: str = "") -> Asked:
        return Asked(question, self[_name(question, place)], _options(question))

    def _as_posted(self, question: Question, value: Value | None) -> Any:
        if isinstance(value, tuple):
            return list(map(str, value))
        if not isinstance(value, int | float):
            return value
        if question.kind == "preference":
            sides = (side for side, _ in _PREFERENCES)
            return next(side for side in sides if question.read(side, self._is_swapped) == value)
        return f"{value:g}"


class SettlingForm(AnswerForm):
    """A researcher's form, on which only the questions that are ticked need an answer."""

    def __init__(
        self, study: Study, item: Item, start: Answers, data: QueryDict | None, keys: Sequence[str]
    ) -> None:
        super().__init__(study, item, start, data)
        absent = {q.key for q in (STATE, ACTS) if getattr(self.record, q.key) is None}
        choices = [(q.key, q.text) for q in study.asked if q.kind != "text" and q.key not in absent]
        self.fields["settle"] = forms.MultipleChoiceField(
            choices=choices,
            label="Questions to settle",
            initial=list(keys),
            error_messages={"required": "Tick at least one."},
        )
        for question in self._questions:
            if data is None or question.key not in data.getlist("settle"):
                self.fields[_name(question)].required = False


def _name(question: Question, place: str = "") -> str:
    """A key that the researcher has chosen must not meet the name of another field."""
    name = question.key if re.fullmatch(r"q\d+", question.key) else f"q_{question.key}"
    return f"{name}:{place}" if place else name


def _options(question: Question) -> list[tuple[str, str, str]]:
    if question.kind == "preference":
        return [(*option, str(key)) for key, option in enumerate(_PREFERENCES, 1)]
    numbered = enumerate(zip(question.numbers, question.options, strict=True), 1)
    is_scale = question.kind == "scale"
    return [(str(n), label, str(n if is_scale else key)) for key, (n, label) in numbered]


def _places(turns: Sequence[dialogue.Turn]) -> Iterator[str]:
    for number, turn in enumerate(turns, 1):
        yield str(number)
        yield from (f"{number}.{call}" for call, _ in enumerate(turn.tool_calls, 1))


def _tags(ticked: Sequence[str]) -> tuple[int, ...]:
    return tuple(sorted(set(map(int, ticked))))
