from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import capfirst
from msgspec.structs import fields

from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from evaluation.catalog.models import Checkpoint, Corpus, System
from evaluation.jobs.queues import dispatch
from evaluation.training import services
from evaluation.training.models import Training
from evaluation.training.options import HELP, Options, flag
from portal.admin.base import ModelForm, OneActionAdmin

_BY_TYPE: dict[type, type[forms.Field]] = {
    str: forms.CharField,
    int: forms.IntegerField,
    float: forms.FloatField,
}
_BY_NAME = {
    "parent": Checkpoint,
    "system": System,
    "focus": Corpus,
    "hold_out": Corpus,
    "dev": Corpus,
}


def _field(name: str, kind: type, default: object) -> forms.Field:
    about: dict[str, Any] = {"help_text": capfirst(HELP[name]), "required": default != ""}
    if name in _BY_NAME:
        return forms.ModelChoiceField(_BY_NAME[name]._default_manager.all(), **about)
    return _BY_TYPE[kind](initial=default, **about)


class TrainingForm(ModelForm):
    method = forms.ChoiceField(
        choices=[(name, f"{name} ({m.stage})") for name, m in METHODS.items()]
    )
    corpus = forms.ModelMultipleChoiceField(
        Corpus.objects.all(), widget=forms.CheckboxSelectMultiple, label="Corpora"
    )

    class Meta:
        model = Training
        fields = ("name",)

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            data = self.cleaned_data
            chosen = {name: str(data[name] or "") for name in _BY_NAME}
            given: dict[str, Any] = {name: data[name] for name in HELP} | chosen
            self.instance.options = Options(
                data["method"], tuple(map(str, data["corpus"])), **given
            )
            try:
                services.check_training(data["name"], self.instance.options)
            except InputError as error:
                raise forms.ValidationError(self._in_own_words(str(error))) from None

    def _in_own_words(self, message: str) -> str:
        """The checks name the command's flags, and the form has labels in their place."""
        for name in HELP:
            message = message.replace(flag(name), f"“{self[name].label}”")
        return capfirst(message)


TrainingForm.base_fields |= {
    f.name: _field(f.name, f.type, f.default) for f in fields(Options) if f.name in HELP
}


@admin.register(Training)
class TrainingAdmin(OneActionAdmin):
    add_form, add_title, add_button = TrainingForm, "Train a checkpoint", "Train"
    list_display = ("name", "status", "step", "created")

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Training:
        form.save(commit=False)
        training = services.plan_training(form.instance.name, form.instance.options, is_queued=True)
        dispatch(training)
        return training

    def save_model(self, request: HttpRequest, obj: Training, form: Any, change: bool) -> None:
        """It is saved already, and a worker may have started on it."""

    def response_add(
        self, request: HttpRequest, obj: Training, post_url_continue: Any = None
    ) -> HttpResponse:
        return redirect("training", obj.pk)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return redirect(
            "training", get_object_or_404(Training, pk=object_id if object_id.isdecimal() else 0).pk
        )
