"""The forms that judge and correct a turn. Their fields come from the schema and the tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.html import format_html_join

from dialogue_engine import constraints, dialogue
from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, GENERAL_INTENTS, SERVICE_INTENTS, Act
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State, Triple
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise
from evaluation.annotation.models import RATINGS, Judgement
from evaluation.annotation.services import Review, said
from evaluation.conversations.models import Turn

_SUGGESTIONS = 300
_LONGEST_VALUE = 300
_VERDICTS = (("right", "Right"), ("wrong", "Wrong"))
_ADVICE = {"time": "Write a time as 19:30.", "number": "Write a number."}
# Choosing this turns a slot's menu into a text box, in site.js.
_TYPE_YOUR_OWN = "other…"
_ACT_PARTS = ("service", "intent", "slot", "value")


class SlotField(NamedTuple):
    name: str
    slot: str
    description: str
    value: str
    # The system's own value, which comes back when the state is marked right.
    own: str
    # The options of a slot that can only take one of them, or else of its suggestions.
    choices: str
    suggestions: str


@dataclass(frozen=True)
class ServiceFields:
    name: str
    is_used: bool
    slots: tuple[SlotField, ...]

    def html(self) -> str:
        return _drawn(self)


class Earlier(NamedTuple):
    """What a form starts from: a person's own verdicts and corrections, if they have made any."""

    state_right: object = None
    acts_right: object = None
    state: State | None = None
    acts: tuple[Act, ...] | None = None


class TurnEditor(forms.Form):
    state_verdict = forms.ChoiceField(choices=_VERDICTS, required=False)
    acts_verdict = forms.ChoiceField(choices=_VERDICTS, required=False)

    def __init__(
        self,
        record: dialogue.Turn,
        pack: Pack,
        earlier: Earlier,
        data: QueryDict | None,
        carried: Sequence[Triple] = (),
    ) -> None:
        initial = {
            "state_verdict": "wrong" if earlier.state_right == 0 or carried else "right",
            "acts_verdict": "wrong" if earlier.acts_right == 0 else "right",
        }
        super().__init__(data, initial=initial, label_suffix="")
        self.record, self.carried, self._pack = record, carried, pack
        self._state = (record.state or {}) if earlier.state is None else earlier.state
        self._state = states.update(self._state, carried) if carried else self._state
        self._places: dict[str, tuple[str, str]] = {}
        services = () if record.state is None else {**self._state, **record.state, **pack.schema}
        self.services = [self._add_service(name) for name in services]
        self.acts = self._acts = (record.acts or ()) if earlier.acts is None else earlier.acts
        if data is not None:
            rows = zip(*(data.getlist(f"act_{part}") for part in _ACT_PARTS), strict=False)
            self.acts = tuple(Act(s, i, slot, v.strip()) for s, i, slot, v in rows if i)

    def _add_service(self, name: str) -> ServiceFields:
        schema, values = self._pack.schema.get(name), self._state.get(name, {})
        fields = []
        # A slot that the schema lacks is shown too, so that it can be cleared.
        for slot in dict.fromkeys([*(schema.state_slots if schema else ()), *values]):
            about, value = schema.slot.get(slot) if schema else None, values.get(slot, "")
            key, choices, suggestions = f"slot:{name}:{slot}", "", ""
            longest = max(_LONGEST_VALUE, len(value))
            self.fields[key] = forms.CharField(
                max_length=longest, label=slot, initial=value, required=False
            )
            shown = self.data.get(key, "") if self.is_bound else value
            own = states.get(self.record.state or {}, name, slot)
            if about and about.is_categorical and about.possible_values:
                listed = ["", *about.possible_values, DONTCARE, own, value, shown, _TYPE_YOUR_OWN]
                choices = _options(tuple(dict.fromkeys(listed)), shown)
            elif about:
                suggestions = _suggestions(self._pack, name, slot)
            self._places[key] = name, slot
            description = about.description if about else "not in the schema"
            fields.append(SlotField(key, slot, description, shown, own, choices, suggestions))
        return ServiceFields(
            name, bool(values) or any(field.value for field in fields), tuple(fields)
        )

    def act_choices(self) -> dict[str, Any]:
        """What an act's parts can be: the schema's names, and whatever the system itself used."""
        own = self.record.acts or ()
        slots = {name: [*service.slot, "choice"] for name, service in self._pack.schema.items()}
        slots[GENERAL] = []
        for act in own:
            if act.slot not in slots.setdefault(act.service, []) and act.slot:
                slots[act.service].append(act.slot)
        intents = {
            name: [*(GENERAL_INTENTS if name == GENERAL else SERVICE_INTENTS)] for name in slots
        }
        for act in own:
            if act.intent not in intents[act.service]:
                intents[act.service].append(act.intent)
        return {name: {"intent": intents[name], "slot": ["", *slots[name]]} for name in slots}

    def act_rows(self) -> list[tuple[Act, str, str, str]]:
        """Each act with its parts' options, and last a blank one for the page to copy."""
        choices = self.act_choices()
        return [
            (
                act,
                _options(tuple(choices), act.service),
                _options(tuple(choices.get(act.service, {}).get("intent", ())), act.intent),
                _options(tuple(choices.get(act.service, {}).get("slot", ())), act.slot),
            )
            for act in (*self.acts, Act(next(iter(choices)), ""))
        ]

    def clean(self) -> None:
        choices = self.act_choices()
        for act in self.acts:
            known = choices.get(act.service)
            if not known or act.intent not in known["intent"] or act.slot not in known["slot"]:
                self.add_error(None, f"{act} is not an act in this schema.")
            if len(act.value) > _LONGEST_VALUE and act.value not in (
                a.value for a in self.record.acts or ()
            ):
                self.add_error(None, f"The value of {act} is over {_LONGEST_VALUE} characters.")
        for key, (service, slot) in self._places.items():
            value = self.cleaned_data.get(key, "")
            is_known = service in self._pack.schema and slot in self._pack.schema[service].slot
            if is_known and value and normalise(value) != normalise(self.fields[key].initial):
                self._clean_constraint(key, service, slot, value)

    def _clean_constraint(self, key: str, service: str, slot: str, text: str) -> None:
        """Times and numbers get their one spelling. Other words stay as the annotator has them."""
        pack, about = self._pack, self._pack.schema[service].slot[slot]
        kind = pack.slot(service, slot).kind
        if kind not in _ADVICE and not (about.is_categorical and about.possible_values):
            self.cleaned_data[key] = constraints.spaced(text)
            return
        clauses = []
        for operator, value in constraints.parse(constraints.spaced(text)):
            values = [pack.snap(service, slot, each) for each in value.split(ALTERNATIVE)]
            if None in values or (value and not all(values)):
                listed = f"Choose from {', '.join(about.possible_values)}."
                self.add_error(key, _ADVICE.get(kind, listed))
                return
            clauses.append(constraints.Clause(operator, ALTERNATIVE.join(filter(None, values))))
        self.cleaned_data[key] = constraints.spell(clauses)

    def review(self) -> Review:
        """Turning a verdict to "right" drops the correction that the form came with."""
        data, acts = self.cleaned_data, self.acts
        state = states.build((*place, data[key]) for key, place in self._places.items())
        if self._is_turned_right("state") and not self._places.keys() & self.changed_data:
            state = states.update(self.record.state or {}, ())
        if self._is_turned_right("acts") and said(acts) == said(self._acts):
            acts = self.record.acts or ()
        return Review(
            state_right=data["state_verdict"] != "wrong",
            acts_right=data["acts_verdict"] != "wrong",
            state=state,
            acts=acts,
            rating=data.get("rating"),
            comment=data.get("comment", ""),
        )

    def _is_turned_right(self, part: str) -> bool:
        name = f"{part}_verdict"
        return (self.initial[name], self.cleaned_data[name]) == ("wrong", "right")


class ReviewForm(TurnEditor):
    rating = forms.TypedChoiceField(choices=RATINGS, coerce=int, empty_value=None, required=False)
    comment = forms.CharField(max_length=2000, required=False, label="Comment")

    def __init__(
        self,
        turn: Turn,
        earlier: Judgement | None,
        data: QueryDict | None = None,
        carried: Sequence[Triple] = (),
    ) -> None:
        own = earlier or Judgement()
        start = Earlier(own.state_right, own.acts_right, own.state, own.acts)
        super().__init__(turn.record, turn.conversation.working_pack(), start, data, carried)
        self.turn = turn
        self.initial.update(rating=own.rating, comment=own.comment)


# A form has a thousand options, and the template engine would take most of a save's time on them.
@lru_cache(maxsize=4096)
def _options(values: tuple[str, ...], chosen: str | None = None) -> str:
    marked = ((value, " selected" * (value == chosen), value) for value in values)
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


@lru_cache(maxsize=256)
def _drawn(service: ServiceFields) -> str:
    """Most services are blank, and so the same, in most turns."""
    return render_to_string("annotation/service.html", {"service": service})


@lru_cache(maxsize=1024)
def _suggestions(pack: Pack, service: str, slot: str) -> str:
    known = sorted(pack.choices(service, slot).values())[:_SUGGESTIONS]
    return format_html_join("", '<option value="{}">', ([value] for value in (*known, DONTCARE)))
