"""The forms that set a study up: one for each kind, and a row for each question."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from dialogue_engine.errors import InputError
from evaluation.annotation.question_files import MAX_QUESTIONS, WrittenQuestion
from evaluation.annotation.questions import Question, make_question
from evaluation.annotation.queues import Queue, all_queues, find_queue
from evaluation.catalog.models import BUILT_IN_PACK, Pack, System
from evaluation.runs.models import Run
from evaluation.studies.blinding import PARTS
from evaluation.studies.models import Study, new_token, valid_code
from evaluation.studies.plans import MAX_ITEMS, MAX_OVERLAP, Plan, as_plan, plan_of
from evaluation.studies.questionnaires import USUAL, USUAL_INSTRUCTIONS

_KINDS = {"scale": "Scale", "choice": "Choice", "tags": "Tags", "text": "Free text"}
_PREFERENCE = {"preference": "A, tie or B"}


def _count(label: str, initial: int | None, least: int, most: int, about: str = "") -> forms.Field:
    limits: dict[str, Any] = {"min_value": least, "max_value": most}
    return forms.IntegerField(
        label=label, initial=initial, help_text=about, required=initial is not None, **limits
    )


def _code(label: str, about: str) -> forms.Field:
    return forms.CharField(
        label=label, max_length=40, required=False, validators=[valid_code], help_text=about
    )


def _text(about: str = "") -> forms.Field:
    area = forms.Textarea({"rows": 4})
    return forms.CharField(widget=area, max_length=10_000, required=False, help_text=about)


def question_rows(questions: Sequence[Question], keep_keys: bool = False) -> list[dict[str, str]]:
    """Return questions as the rows of the form have them."""
    rows = []
    for question in questions:
        options = question.written_options
        separator = "; " if any("," in option for option in options) else ", "
        row = {"text": question.text, "kind": question.kind, "options": separator.join(options)}
        # A key by position would clash once the rows have changed.
        is_named = keep_keys and not question.key.removeprefix("q").isdecimal()
        rows.append(row | {"key": question.key if is_named else ""})
    return rows


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=300, required=False)
    kind = forms.ChoiceField(required=False, initial="scale")
    options = forms.CharField(max_length=3000, required=False)
    key = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, kinds: dict[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["kind"].choices = kinds  # type: ignore[attr-defined]

    def clean(self) -> None:
        data = self.cleaned_data
        data["kind"] = data.get("kind") or "text"
        try:
            if data.get("text"):
                make_question("", data["kind"], data["text"], data.get("options", ""))
        except InputError as error:
            self.add_error("options", str(error))


_Questions = forms.formset_factory(QuestionForm, extra=1, max_num=MAX_QUESTIONS, validate_max=True)


class StudyForm(forms.Form):
    kind: Study.Kind
    about: str
    question_kinds = _KINDS

    name = forms.CharField(max_length=100)
    instructions = _text()
    consent = _text("Who runs the study, why, and whom to contact. Participants agree to it first.")
    sample = _count("Items", 100, 1, MAX_ITEMS, "Drawn at random, with the seed.")
    seed = _count("Seed", 0, 0, 2**31 - 1)
    overlap = _count("Annotators for each item", 2, 1, MAX_OVERLAP)
    quota = _count("Items for each person", None, 1, MAX_ITEMS, "Empty for no limit.")
    check_every = _count("Items between hidden checks", 10, 0, 1000, "0 for no checks.")
    completion_code = _code("Completion code", "For whoever finishes, as Prolific needs.")
    no_consent_code = _code("Code for no consent", "For whoever declines or withdraws.")
    no_work_code = _code("Code for no work", "For whoever finds it full or closed.")
    # So that a form that is sent twice makes one study.
    token = forms.RegexField(r"\A[0-9a-f]{24}\Z", widget=forms.HiddenInput, required=False)

    def __init__(self, data: QueryDict | None, given: QueryDict, like: Study | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.initial.update(instructions=USUAL_INSTRUCTIONS[self.kind], token=new_token())
        self.initial.update(self._as_fields(like) if like else {})
        for name in set(given) & set(self.fields):
            is_several = isinstance(self.fields[name].widget, forms.CheckboxSelectMultiple)
            self.initial[name] = given.getlist(name) if is_several else given[name]
        rows = question_rows(like.questions if like else USUAL[self.kind], keep_keys=bool(like))
        self.questions = _Questions(data, initial=rows, form_kwargs={"kinds": self.question_kinds})
        self.offer_sources()
        self.order_fields(["name", "source", "runs", "within", "parts", "systems", "pack"])

    def offer_sources(self) -> None:
        raise NotImplementedError

    def plan(self) -> Plan | None:
        """Return the design, or None if the form has errors to show."""
        if not all([self.is_valid(), self.questions.is_valid()]):
            return None
        data = self.cleaned_data
        rows = [WrittenQuestion(**row) for row in self.questions.cleaned_data if row.get("text")]
        fields = {name: value for name, value in data.items() if name in Plan.__struct_fields__}
        fields |= {"kind": self.kind.value, "questions": msgspec.to_builtins(rows)}
        if "runs" in data:
            fields["runs"] = sorted(run.pk for run in data["runs"])
            fields["source"] = data["within"] or None
        if "systems" in data:
            fields |= {"systems": list(map(str, data["systems"])), "pack": str(data["pack"])}
        return as_plan(fields)

    def _offer_queues(self, field: str, queues: list[Queue], empty: str = "") -> None:
        """A selection that was made for a study is in no list, and comes by its key."""
        asked_for = find_queue(self[field].value() or "")
        titles = {queue.key: queue.title for queue in filter(None, [*queues, asked_for])}
        self.fields[field].choices = {"": empty, **titles} if empty else titles  # type: ignore[attr-defined]

    def _as_fields(self, like: Study) -> dict[str, Any]:
        fields = msgspec.structs.asdict(plan_of(like))
        return fields | {
            "name": f"Copy of {like}"[:100],
            "within": fields["source"],
            "systems": list(like.systems.values_list("pk", flat=True)),
            "pack": like.pack_id,
        }


class ReviewStudyForm(StudyForm):
    kind = Study.Kind.REVIEW
    about = "Annotators judge and correct each turn's state and acts, and answer your questions."
    source = forms.ChoiceField(label="Turns from")

    def offer_sources(self) -> None:
        self._offer_queues("source", list(all_queues()))


class ConversationStudyForm(ReviewStudyForm):
    kind = Study.Kind.CONVERSATION
    about = "Annotators read a whole conversation, mark its turns and calls, and judge the whole."
    question_kinds = _KINDS | {"marks": "Marks"}
    source = forms.ChoiceField(label="Conversations from")
    check_every = None  # type: ignore[assignment]


class _RunsField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, run: Run) -> str:
        return f"{run} on {run.corpus}, {run.split}"


class PairwiseStudyForm(StudyForm):
    kind = Study.Kind.PAIRWISE
    about = "Annotators see two systems' outputs for one turn, in random order, and choose."
    question_kinds = _PREFERENCE | _KINDS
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
        selections = [queue for queue in all_queues() if queue.run_id and not queue.is_whole_run]
        self._offer_queues("within", selections, empty="All that the runs share")


class LiveStudyForm(StudyForm):
    kind = Study.Kind.LIVE
    about = "Each participant pursues a goal with a system that is drawn for them."
    systems = forms.ModelMultipleChoiceField(
        System.objects.all(), widget=forms.CheckboxSelectMultiple
    )
    pack = forms.ModelChoiceField(Pack.objects.all(), empty_label=None)
    sample = _count("Goals", 30, 1, MAX_ITEMS, "Each is pursued with each system.")
    overlap = _count("People for each goal and system", 1, 1, MAX_OVERLAP)
    quota = _count("Tasks for each person", 1, 1, MAX_ITEMS)
    check_every = None  # type: ignore[assignment]

    def offer_sources(self) -> None:
        self.initial.setdefault("pack", Pack.objects.filter(name=BUILT_IN_PACK).first())


class ArenaStudyForm(LiveStudyForm):
    kind = Study.Kind.ARENA
    about = "Each participant types once to two systems, for as long as they like, and votes."
    question_kinds = _PREFERENCE | _KINDS
    sample = _count("Votes", 200, 1, MAX_ITEMS, "Each pair of systems gets as many.")
    overlap = None  # type: ignore[assignment]
    quota = _count("Votes for each person", None, 1, MAX_ITEMS, "Empty for no limit.")
    is_public = forms.BooleanField(
        label="Open to visitors",
        required=False,
        help_text="Every page then links to it, and anyone can chat with these systems in it.",
    )


FORMS = {
    form.kind.value: form
    for form in (
        ReviewStudyForm,
        PairwiseStudyForm,
        ConversationStudyForm,
        LiveStudyForm,
        ArenaStudyForm,
    )
}
