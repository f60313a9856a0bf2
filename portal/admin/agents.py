"""The admin's pages for language models, agents, transcripts and checks."""

from typing import Any

import msgspec
from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from dialogue_engine.agents.own_tools import read_tools
from dialogue_engine.suites import read_suite
from evaluation.catalog import served
from evaluation.catalog.models import (
    BUILT_IN_PACK,
    DEFAULT_SYSTEM,
    TRANSCRIPTS,
    Agent,
    LanguageModel,
    Pack,
    System,
)
from evaluation.catalog.models.addresses import valid_secret
from evaluation.catalog.models.served import StoredReply
from evaluation.catalog.services import check_new_name
from evaluation.gates.models import Check
from evaluation.gates.services import check_plan
from evaluation.jobs.queues import dispatch
from evaluation.runs import transcripts
from evaluation.runs.models import Run, Transcripts
from portal.accounts import account
from portal.admin.base import ModelAdmin, ModelForm, OneActionAdmin, as_form_error
from portal.admin.runs import RunAdmin
from portal.files import located


class LanguageModelForm(ModelForm):
    """The key goes in, and never comes out."""

    new_key = forms.CharField(
        label="Key",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        required=False,
        max_length=500,
        validators=[valid_secret],
        help_text="Left empty, it stays, unless the address changes.",
    )

    class Meta:
        model = LanguageModel
        fields = (
            *("name", "url", "model_id", "new_key", "options", "concurrency", "seconds"),
            *("streams", "daily_tokens", "input_price", "output_price"),
        )

    def clean_options(self) -> Any:
        return self.cleaned_data["options"] or {}

    def _post_clean(self) -> None:
        """The test call needs the instance, which is filled in only here."""
        # Otherwise a new address could be used to read the old key.
        if self.cleaned_data.get("new_key") or "url" in self.changed_data:
            self.instance.key = self.cleaned_data.get("new_key", "")
        super()._post_clean()  # type: ignore[misc]
        if not self.errors and {"url", "model_id", "new_key", "options"} & {*self.changed_data}:
            try:
                with as_form_error():
                    served.check_model(self.instance)
            except forms.ValidationError as error:
                self.add_error(None, error)


@admin.register(LanguageModel)
class LanguageModelAdmin(ModelAdmin):
    form = LanguageModelForm
    list_display = ("name", "model_id", "url", "spent_today", "daily_tokens")
    actions = ("forget_replies",)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("name",) if obj else ()

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> Any:
        """Without Django's transaction, which would lock SQLite during the test call."""
        return self._changeform_view(request, object_id, form_url, extra_context)  # type: ignore[attr-defined]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every stored reply."""
        used = [f"Agent {agent}" for agent in Agent.objects.filter(model__in=list(objs))]
        for stage in ("tracker", "policy", "responder"):
            systems = System.objects.filter(**{f"{stage}_model__in": list(objs)})
            used += [f"System {system}" for system in systems]
        return list(map(str, objs)), {"models": len(objs)}, set(), used

    @admin.action(description="Forget the selected models' stored replies")
    def forget_replies(self, request: HttpRequest, models: QuerySet[LanguageModel]) -> None:
        forgotten, _ = StoredReply.objects.filter(model__in=models).delete()
        self.message_user(request, f"Forgot {forgotten:,} replies. Runs will ask for them again.")


class AgentForm(ModelForm):
    tool_set = forms.ChoiceField(
        label="Tools",
        choices=(("pack", "The pack's services"), ("own", "My own, below"), ("none", "None")),
    )
    own_tools = forms.JSONField(
        required=False,
        help_text="A JSON list. Each has a name, a description, parameters, and a url or a result.",
    )

    class Meta:
        model = Agent
        fields = ("name", "model", "prompt", "tool_set", "own_tools", "max_tool_calls")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        tools = self.instance.tools
        self.initial["tool_set"] = "pack" if tools is None else "own" if tools else "none"
        self.initial["own_tools"] = msgspec.to_builtins(tools or [])

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        data = self.cleaned_data
        with as_form_error():
            tools = read_tools(data["own_tools"], "Own tools") if data["tool_set"] == "own" else ()
            served.check_tools(tools)
            if not self.instance.pk:
                check_new_name(System, data["name"])
        self.instance.tools = None if data["tool_set"] == "pack" else tools


@admin.register(Agent)
class AgentAdmin(ModelAdmin):
    form = AgentForm
    list_display = ("name", "model", "created")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("name",) if obj else ()

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            served.add_agent(obj)


class TranscriptsForm(ModelForm):
    file = forms.FileField(
        help_text="OpenAI's or Anthropic's messages, tau-bench's results, a Langfuse export, "
        "Rasa's trackers, or a table with a row for each message."
    )

    class Meta:
        model = Transcripts
        fields = ("name", "file")

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            self.instance.name = self.cleaned_data["name"]
            with as_form_error():
                self.dialogues = transcripts.read_file(
                    self.instance, *located(self.cleaned_data["file"])
                )


@admin.register(Transcripts)
class TranscriptsAdmin(RunAdmin):
    add_form, add_title, add_button = TranscriptsForm, "Import transcripts", "Import"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).filter(corpus__layout=TRANSCRIPTS)

    def save_model(self, request: HttpRequest, obj: Run, form: Any, change: bool) -> None:
        if not change:
            obj.created_by = account(request)
            transcripts.add_transcripts(obj, form.dialogues)


class CheckForm(ModelForm):
    file = forms.FileField(label="Suite", help_text="Conversations in YAML, with what must hold.")

    class Meta:
        model = Check
        fields = ("file", "system", "pack", "trials", "judge")

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            path, name = located(self.cleaned_data["file"])
            given = {key: value for key, value in self.cleaned_data.items() if key != "file"}
            with as_form_error():
                self.instance.name, self.instance.cases = name[:200], read_suite(path, name)
                check_plan(Check(cases=self.instance.cases, **given))


@admin.register(Check)
class CheckAdmin(OneActionAdmin):
    add_form, add_title, add_button = CheckForm, "Check a suite", "Check"
    list_display = ("__str__", "system", "pack", "status", "created")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        system = System.objects.filter(name=DEFAULT_SYSTEM).first()
        return {"system": system, "pack": Pack.objects.filter(name=BUILT_IN_PACK).first()}

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        is_number = object_id.isdecimal()
        return redirect(reverse("check", args=[object_id]) if is_number else "admin:index")

    def save_model(self, request: HttpRequest, obj: Check, form: Any, change: bool) -> None:
        obj.created_by = account(request)
        obj.save()
        dispatch(obj)

    def response_add(
        self, request: HttpRequest, obj: Check, post_url_continue: Any = None
    ) -> HttpResponse:
        return redirect("check", obj.pk)
