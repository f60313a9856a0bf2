"""The forms that set a study up: one for each kind, and a row for each question."""

import re
from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.http import QueryDict

from dialogue_engine.errors import InputError
from evaluation.annotation.queues import all_queues
from evaluation.catalog.models import BUILT_IN_PACK, Pack, System
from evaluation.runs.models import Run
from evaluation.studies import design
from evaluation.studies.blinding import PARTS
from evaluation.studies.models import Study
from evaluation.studies.questions import USUAL, USUAL_INSTRUCTIONS, Question

_KINDS = {"scale": "Scale", "choice": "Choice", "tags": "Tags", "text": "Free text"}


def _count(label: str, initial: int | None, least: int, most: int, about: str = "") -> forms.Field:
    limits: dict[str, Any] = {
        "min_value": least,
        "max_value": most,
        "required": initial is not None,
    }
    return forms.IntegerField(label=label, initial=initial, help_text=about, **limits)


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=300, required=False)
    kind = forms.ChoiceField(choices=_KINDS, required=False, initial="scale")
    options = forms.CharField(max_length=3000, required=False)

    def __init__(self, *args: Any, is_pairwise: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if is_pairwise:
            self.fields["kind"].choices = {"preference": "A, tie or B"} | _KINDS  # type: ignore[attr-defined]

    def clean(self) -> None:
        data = self.cleaned_data
        written = data.get("options", "")
        options = [o.strip() for o in written.split(";" if ";" in written else ",") if o.strip()]
        if data.get("kind") == "scale" and (span := re.fullmatch(r"1 ?(?:-|to) ?(\d\d?)", written)):
            options = [""] * int(span[1])
        has_options = data.get("text") and data.get("kind") in ("scale", "choice", "tags")
        least = 1 if data.get("kind") == "tags" else 2
        if has_options and not least <= len(options) <= design.MAX_OPTIONS:
            self.add_error("options", f"Give {least} to {design.MAX_OPTIONS}, with commas between.")
        data["options"] = tuple(options) if has_options else ()


_Questions = forms.formset_factory(
    QuestionForm, extra=1, max_num=design.MAX_QUESTIONS, validate_max=True
)


class StudyForm(forms.Form):
    kind: Study.Kind

    name = forms.CharField(max_length=100)
    instructions = forms.CharField(
        widget=forms.Textarea({"rows": 4}), max_length=10_000, required=False
    )
    sample = _count("Items", 100, 1, design.MAX_ITEMS, "Drawn at random, with the seed.")
    seed = _count("Seed", 0, 0, 2**31 - 1)
    overlap = _count("Annotators for each item", 2, 1, design.MAX_OVERLAP)
    quota = _count("Items for each person", None, 1, design.MAX_ITEMS, "Empty for no limit.")
    check_every = _count("Items between hidden checks", 10, 0, 1000, "0 for no checks.")
    completion_code = forms.CharField(
        max_length=40,
        required=False,
        validators=[RegexValidator(r"\A[\w-]+\Z", "A code has letters and digits only.")],
        help_text="Shown to whoever finishes, as Prolific needs.",
    )

    def __init__(self, data: QueryDict | None, given: QueryDict) -> None:
        super().__init__(data, label_suffix="")
        self.initial["instructions"] = USUAL_INSTRUCTIONS[self.kind]
        for name in set(given) & set(self.fields):
            is_several = isinstance(self.fields[name].widget, forms.CheckboxSelectMultiple)
            self.initial[name] = given.getlist(name) if is_several else given[name]
        usual = [
            {"text": q.text, "kind": q.kind, "options": ", ".join(q.options)}
            for q in USUAL[self.kind]
        ]
        about = {"is_pairwise": self.kind == Study.Kind.PAIRWISE}
        self.questions = _Questions(data, initial=usual, form_kwargs=about)
        self.offer_sources()
        self.order_fields(["name", "source", "runs", "within", "parts", "systems", "pack"])

    def offer_sources(self) -> None:
        raise NotImplementedError

    def start(self, study: Study) -> Study:
        raise NotImplementedError

    def save(self) -> Study | None:
        """Return the new study, or None if the form now has errors to show."""
        if not all([self.is_valid(), self.questions.is_valid()]):
            return None
        rows = [row for row in self.questions.cleaned_data if row.get("text")]
        questions = tuple(
            Question(f"q{number}", row["kind"] or "text", row["text"], row["options"])
            for number, row in enumerate(rows, 1)
        )
        own = {f.name for f in Study._meta.fields if f.editable} & set(self.cleaned_data)
        study = Study(kind=self.kind, questions=questions, **{n: self.cleaned_data[n] for n in own})
        try:
            if len({question.text for question in study.asked}) < len(study.asked):
                raise InputError("Two questions have the same words.")
            return self.start(study)
        except InputError as error:
            self.add_error(None, str(error))
            return None


class ReviewStudyForm(StudyForm):
    kind = Study.Kind.REVIEW
    source = forms.ChoiceField(label="Turns from")

    def offer_sources(self) -> None:
        self._queues = {queue.key: queue for queue in all_queues()}
        self.fields["source"].choices = {key: q.title for key, q in self._queues.items()}  # type: ignore[attr-defined]

    def start(self, study: Study) -> Study:
        data = self.cleaned_data
        return design.start_review(study, self._queues[data["source"]], data["sample"])


class _RunsField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, run: Run) -> str:
        return f"{run} on {run.corpus}, {run.split}"


class PairwiseStudyForm(StudyForm):
    kind = Study.Kind.PAIRWISE
    runs = _RunsField(
        Run.objects.done().for_listing().filter(seed=None),
        widget=forms.CheckboxSelectMultiple,
        help_text="Two or more finished runs, of one corpus and split.",
    )
    within = forms.ChoiceField(label="Turns from", required=False)
    parts = forms.MultipleChoiceField(
        label="Show",
        choices=[(part, part) for part in PARTS],
        initial=PARTS[:2],
        widget=forms.CheckboxSelectMultiple,
    )

    def offer_sources(self) -> None:
        self._queues = {q.key: q for q in all_queues() if q.run_id and not q.is_whole_run}
        titles = {key: queue.title for key, queue in self._queues.items()}
        self.fields["within"].choices = {"": "All that the runs share"} | titles  # type: ignore[attr-defined]

    def start(self, study: Study) -> Study:
        data = self.cleaned_data
        runs, within = list(data["runs"].order_by("pk")), self._queues.get(data["within"])
        return design.start_pairwise(study, runs, within, data["parts"], data["sample"])


class LiveStudyForm(StudyForm):
    kind = Study.Kind.LIVE
    systems = forms.ModelMultipleChoiceField(
        System.objects.all(), widget=forms.CheckboxSelectMultiple
    )
    pack = forms.ModelChoiceField(Pack.objects.all(), empty_label=None)
    sample = _count("Goals", 30, 1, design.MAX_ITEMS, "Each is pursued with each system.")
    overlap = _count("People for each goal and system", 1, 1, design.MAX_OVERLAP)
    quota = _count("Tasks for each person", 1, 1, design.MAX_ITEMS)
    check_every = None  # type: ignore[assignment]

    def offer_sources(self) -> None:
        self.initial.setdefault("pack", Pack.objects.filter(name=BUILT_IN_PACK).first())

    def start(self, study: Study) -> Study:
        data = self.cleaned_data
        return design.start_live(study, data["pack"], list(data["systems"]), data["sample"])


FORMS = {str(form.kind): form for form in (ReviewStudyForm, PairwiseStudyForm, LiveStudyForm)}
