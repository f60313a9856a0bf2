"""The form that judges and corrects a turn. Its fields come from the schema and the tables."""

from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, GENERAL_INTENTS, SERVICE_INTENTS, Act
from dialogue_engine.packs.pack import Pack
from dialogue_engine.values import DONTCARE, normalise
from evaluation.annotation.models import RATINGS, Judgement
from evaluation.annotation.services import Review
from evaluation.catalog.selection import working_pack
from evaluation.conversations.models import Turn

_SUGGESTIONS = 300
_LONGEST_VALUE = 300
_VERDICTS = (("right", "Right"), ("wrong", "Wrong"))
_ACT_PARTS = ("service", "intent", "slot", "value")


class SlotField(NamedTuple):
    field: forms.BoundField
    suggestions: list[str]


class ServiceFields(NamedTuple):
    name: str
    is_used: bool
    slots: list[SlotField]


class ReviewForm(forms.Form):
    state_verdict = forms.ChoiceField(choices=_VERDICTS, widget=forms.RadioSelect, required=False)
    acts_verdict = forms.ChoiceField(choices=_VERDICTS, widget=forms.RadioSelect, required=False)
    rating = forms.TypedChoiceField(
        choices=RATINGS, coerce=int, empty_value=None, widget=forms.RadioSelect, required=False
    )
    comment = forms.CharField(max_length=2000, required=False, label="Comment")

    def __init__(
        self, turn: Turn, earlier: Judgement | None, data: QueryDict | None = None
    ) -> None:
        earlier = earlier or Judgement()
        initial = {
            "state_verdict": "wrong" if earlier.state_right is False else "right",
            "acts_verdict": "wrong" if earlier.acts_right is False else "right",
            "rating": earlier.rating,
            "comment": earlier.comment,
        }
        super().__init__(data, initial=initial, label_suffix="")
        self.turn, self._pack = turn, _pack_of(turn)
        self._state = (turn.record.state or {}) if earlier.state is None else earlier.state
        self._places: dict[str, tuple[str, str]] = {}
        self.services = [self._add_service(name) for name in {**self._state, **self._pack.schema}]
        self.acts: tuple[Act, ...] = (
            (turn.record.acts or ()) if earlier.acts is None else earlier.acts
        )
        if data is not None:
            rows = zip(*(data.getlist(f"act_{part}") for part in _ACT_PARTS), strict=False)
            self.acts = tuple(Act(s, i, slot, v.strip()) for s, i, slot, v in rows if i)

    def _add_service(self, name: str) -> ServiceFields:
        schema, values = self._pack.schema.get(name), self._state.get(name, {})
        fields = []
        # A slot that the schema lacks is shown too, so that it can be cleared.
        for slot in dict.fromkeys([*(schema.state_slots if schema else ()), *values]):
            about, value = schema.slot.get(slot) if schema else None, values.get(slot, "")
            key, suggestions = f"slot:{name}:{slot}", list[str]()
            common: dict[str, Any] = {"label": slot, "initial": value, "required": False}
            if about and about.is_categorical and about.possible_values:
                choices = dict.fromkeys(["", *about.possible_values, DONTCARE, value])
                self.fields[key] = forms.ChoiceField(choices=[(c, c) for c in choices], **common)
            else:
                known = self._pack.choices(name, slot).values() if about else ()
                suggestions = [*sorted(known)[:_SUGGESTIONS], DONTCARE]
                widget = forms.TextInput({"list": f"list_{key}", "autocomplete": "off"})
                longest = max(_LONGEST_VALUE, len(value))
                self.fields[key] = forms.CharField(max_length=longest, widget=widget, **common)
            self.fields[key].widget.attrs["title"] = (
                about.description if about else "not in the schema"
            )
            self._places[key] = name, slot
            fields.append(SlotField(self[key], suggestions))
        return ServiceFields(name, bool(values), fields)

    def act_choices(self) -> dict[str, Any]:
        """What an act's parts can be: the schema's names, and whatever the system itself used."""
        own = self.turn.record.acts or ()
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

    def act_rows(self) -> list[tuple[Act, dict[str, list[str]]]]:
        """Each act with its service's choices, and last a blank one for the page to copy."""
        choices = self.act_choices()
        blank = Act(next(iter(choices)), "")
        return [(act, choices.get(act.service, {})) for act in (*self.acts, blank)]

    def clean(self) -> None:
        choices = self.act_choices()
        for act in self.acts:
            known = choices.get(act.service)
            if not known or act.intent not in known["intent"] or act.slot not in known["slot"]:
                self.add_error(None, f"{act} is not an act in this schema.")
            if len(act.value) > _LONGEST_VALUE and act.value not in (
                a.value for a in self.turn.record.acts or ()
            ):
                self.add_error(None, f"The value of {act} is over {_LONGEST_VALUE} characters.")
        for key, (service, slot) in self._places.items():
            value, kind = self.cleaned_data.get(key, ""), self._pack.slot(service, slot).kind
            is_edited = normalise(value) != normalise(self.fields[key].initial)
            if is_edited and kind in ("time", "number"):
                if (snapped := self._pack.snap(service, slot, value)) is None:
                    self.add_error(
                        key, "Write a time as 19:30." if kind == "time" else "Write a number."
                    )
                else:
                    self.cleaned_data[key] = snapped

    def review(self) -> Review:
        data = self.cleaned_data
        return Review(
            state_right=data["state_verdict"] != "wrong",
            acts_right=data["acts_verdict"] != "wrong",
            state=states.build((*place, data[key]) for key, place in self._places.items()),
            acts=self.acts,
            rating=data["rating"],
            comment=data["comment"],
        )


def _pack_of(turn: Turn) -> Pack:
    conversation = turn.conversation
    if conversation.pack:
        return conversation.pack.load()
    assert conversation.run is not None
    return working_pack(conversation.run.corpus, None)
