from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from dialogue_engine.corpora.predictions import read_references
from dialogue_engine.users.served import PERSONAS
from evaluation.annotation.models import Judgement
from evaluation.catalog.models import (
    BUILT_IN_CORPUS,
    BUILT_IN_PACK,
    DEFAULT_SYSTEM,
    Corpus,
    LanguageModel,
    Pack,
    System,
)
from evaluation.jobs.queues import dispatch
from evaluation.runs import services, uploads
from evaluation.runs.models import Run, Setup, Simulation, Upload
from evaluation.runs.scoring import score_again
from evaluation.runs.simulation import (
    MAX_DIALOGUES,
    check_simulation,
    plan_simulation,
    usual_wording,
    with_opening,
)
from evaluation.studies.models import Study
from portal.accounts import account
from portal.admin.base import ModelForm, OneActionAdmin, as_form_error
from portal.files import located

_HELP = {
    "protocol": "rollout: the tracker builds on its own states. gold-state: it is handed the "
    "gold previous state, and the policy the gold current one. gold-acts: only the responder "
    "runs, on the gold acts.",
    "pack": "The tables to search. Leave it empty for the corpus's own.",
}


class RunForm(ModelForm):
    references_file = forms.FileField(
        label="References",
        required=False,
        help_text="Optional: reference responses for BLEU, as JSON.",
    )

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        run, data = self.instance, self.cleaned_data
        run.corpus, run.split, run.protocol = data["corpus"], data["split"], data["protocol"]
        with as_form_error():
            if data["references_file"]:
                path, name = located(data["references_file"])
                run.references = read_references(path, run.corpus.family, name)
            self.check(run)

    def check(self, run: Run) -> None:
        raise NotImplementedError


class LaunchForm(RunForm):
    limit = forms.IntegerField(
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="Dialogues, drawn as a seeded sample. Leave it empty for the whole split.",
    )

    class Meta:
        model = Run
        fields = ("system", "corpus", "split", "protocol", "limit", "pack", "references_file")
        help_texts = _HELP

    def check(self, run: Run) -> None:
        run.system = self.cleaned_data["system"]
        services.check_run(run)


class UploadForm(RunForm):
    file = forms.FileField(
        label="Predictions", help_text="mwzeval's format, SGD's (one file or a zip), or JSON Lines."
    )

    class Meta:
        model = Upload
        fields = ("name", "file", "corpus", "split", "protocol", "references_file")
        help_texts = _HELP | {"name": "The system's name in reports."}

    def check(self, run: Run) -> None:
        self.dialogues = uploads.read_upload(run, *located(self.cleaned_data["file"]))


class SimulationForm(ModelForm):
    pack = forms.ModelChoiceField(Pack.objects.all())
    count = forms.IntegerField(label="Dialogues", initial=100, min_value=1, max_value=MAX_DIALOGUES)
    borrows = forms.BooleanField(
        label="Real users' wording",
        initial=True,
        required=False,
        help_text="From the dev split of an imported corpus that fits the pack, if there is one.",
    )

    trials = forms.IntegerField(initial=1, min_value=1, required=False, help_text="Of each goal.")
    user = forms.ModelChoiceField(
        LanguageModel.objects.all(), label="Played by", empty_label="Rules", required=False
    )
    persona = forms.ChoiceField(
        choices=[("", "Drawn for each goal"), *zip(PERSONAS, PERSONAS, strict=True)],
        required=False,
        help_text="For users that a model plays.",
    )
    conversation = forms.IntegerField(
        label="Carry on conversation",
        min_value=1,
        max_value=2**31,
        required=False,
        help_text="Its number.",
    )
    after = forms.IntegerField(label="After its turn", min_value=1, required=False)

    class Meta:
        model = Simulation
        fields = ("system", "pack", "count", "seed")

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            data, run = self.cleaned_data, self.instance
            run.system, run.pack, run.dialogues = data["system"], data["pack"], data["count"]
            asked = Setup(str(data["user"] or ""), data["persona"], data["trials"] or 1)
            with as_form_error():
                run.setup = with_opening(asked, data["conversation"], data["after"], data["pack"])
                check_simulation(run)


@admin.register(Run)
class RunAdmin(OneActionAdmin):
    add_form: type[ModelForm] = LaunchForm
    add_title, add_button = "Launch an evaluation", "Launch"
    list_display = ("__str__", "corpus", "split", "protocol", "dialogues", "status", "created")
    list_filter = ("status", "corpus")
    fields = readonly_fields = ("name", "corpus", "split", "protocol", "status", "error")
    actions = ("cancel", "score_again")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.for_listing()

    def view_on_site(self, run: Run) -> str:
        return reverse("run", args=[run.pk])

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        usual = {
            "system": System.objects.filter(name=DEFAULT_SYSTEM).first(),
            "corpus": Corpus.objects.filter(name=BUILT_IN_CORPUS).first(),
        }
        return usual | super().get_changeform_initial_data(request)

    def save_model(self, request: HttpRequest, obj: Run, form: Any, change: bool) -> None:
        if not change:
            dispatch(services.plan_run(obj, account(request)))

    def response_add(
        self, request: HttpRequest, obj: Run, post_url_continue: Any = None
    ) -> HttpResponse:
        return redirect("run", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every turn."""
        judgements = Judgement.objects.filter(conversation__run__in=list(objs)).count()
        counts = {"runs": len(objs), "ratings and corrections of their turns": judgements}
        studies = [f"Study {study}" for study in Study.objects.filter(runs__in=list(objs))]
        return [f"Run {run}" for run in objs], counts, set(), studies

    @admin.action(description="Cancel the selected runs")
    def cancel(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        for run in runs:
            run.cancel()

    @admin.action(description="Score the selected runs again")
    def score_again(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        for run in Run.objects.done().filter(pk__in=[run.pk for run in runs]):
            score_again(run)


@admin.register(Upload)
class UploadAdmin(RunAdmin):
    add_form, add_title, add_button = UploadForm, "Score a predictions file", "Score"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).filter(system=None)

    def save_model(self, request: HttpRequest, obj: Run, form: Any, change: bool) -> None:
        if not change:
            obj.created_by = account(request)
            uploads.add_upload(obj, form.dialogues)


@admin.register(Simulation)
class SimulationAdmin(RunAdmin):
    add_form, add_title, add_button = SimulationForm, "Simulate users", "Launch"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).exclude(seed=None)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        usual = {"pack": Pack.objects.filter(name=BUILT_IN_PACK).first(), "seed": 0}
        return usual | super().get_changeform_initial_data(request)

    def save_model(self, request: HttpRequest, obj: Run, form: Any, change: bool) -> None:
        if not change:
            if obj.pack and form.cleaned_data["borrows"]:
                obj.wording = usual_wording(obj.pack)
            dispatch(plan_simulation(obj, account(request)))
