from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join

from dialogue_engine.corpora import read_corpus
from dialogue_engine.methods.registry import METHODS
from evaluation.catalog import outside, services
from evaluation.catalog.endpoints import add_endpoint
from evaluation.catalog.models import (
    BUILT_IN_CORPUS,
    Checkpoint,
    Corpus,
    Endpoint,
    System,
)
from evaluation.catalog.models.systems import STAGES
from evaluation.runs.models import Run
from portal.admin.base import (
    ModelAdmin,
    ModelForm,
    OneActionAdmin,
    as_form_error,
)
from portal.files import located


class CorpusUpload(ModelForm):
    file = forms.FileField(
        help_text="A zip or one file: MultiWOZ 2.0 to 2.4, SGD, FusedChat, ConvLab-3 or "
        "JSON Lines. A large corpus takes half a minute."
    )

    class Meta:
        model = Corpus
        fields = ("name", "file")

    def clean_file(self) -> Any:
        with as_form_error():
            return read_corpus(*located(self.cleaned_data["file"]))

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            with as_form_error():
                services.check_new_corpus(self.cleaned_data["name"], self.cleaned_data["file"])


@admin.register(Corpus)
class CorpusAdmin(OneActionAdmin):
    add_form, add_title, add_button = CorpusUpload, "Upload a corpus", "Upload"
    list_display = ("name", "layout", "created")
    fields = ("name", "layout", "credit")
    readonly_fields = ("name", "layout")

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        corpus = super().save_form(request, form, change)
        return corpus if change else services.add_corpus(corpus.name, form.cleaned_data["file"])

    def response_add(
        self, request: HttpRequest, obj: Corpus, post_url_continue: Any = None
    ) -> HttpResponse:
        return redirect("corpus", obj.pk)

    def has_delete_permission(self, request: HttpRequest, obj: Corpus | None = None) -> bool:
        return not obj or obj.name != BUILT_IN_CORPUS

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every dialogue."""
        corpora = list(objs)
        runs = Run.objects.filter(Q(corpus__in=corpora) | Q(wording__in=corpora)).for_listing()
        protected = [f"Run {run}" for run in runs]
        for corpus in corpora:
            if not self.has_delete_permission(request, corpus):
                protected.append(f"The corpus {corpus}, which is built in")
        return list(map(str, corpora)), {"corpora": len(corpora)}, set(), protected


class CheckpointImport(ModelForm):
    method = forms.ChoiceField(
        choices=[(name, name) for name in METHODS], help_text="Its text format."
    )
    source = forms.CharField(
        help_text="A folder on the server, or a Hugging Face name. Safetensors only."
    )

    class Meta:
        model = Checkpoint
        fields = ("name",)

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            with as_form_error():
                outside.read_card(**self.cleaned_data)


@admin.register(Checkpoint)
class CheckpointAdmin(OneActionAdmin):
    add_form, add_title, add_button = CheckpointImport, "Register a checkpoint", "Register"
    list_display = ("name", "stage", "digest", "is_built_in", "created")
    fields = readonly_fields = ("name", "stage", "digest", "model_card")

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Checkpoint:
        form.save(commit=False)
        return outside.add_outside_checkpoint(**form.cleaned_data)

    def model_card(self, checkpoint: Checkpoint) -> str:
        card = checkpoint.card
        lines = [
            f"Method: {card.method}, on {card.backbone}",
            *(f"Data: {name}. {credit}" for name, credit in card.data.items()),
            *(f"Command: {command}" for command in card.commands),
            f"Seed {card.seed}; {card.examples:,} examples in {card.minutes} minutes",
            *(f"{name}: {value}" for name, value in card.dev_scores.items()),
            card.notes,
        ]
        return format_html_join("", "<p>{}</p>", ([line] for line in lines))


@admin.register(System)
class SystemAdmin(ModelAdmin):
    list_display = ("name", "tracker", "endpoint", "agent", "policy", "responder", "is_public")
    fields = (
        *("name", "description", "is_public", "agent", "endpoint"),
        *((stage, f"{stage}_model") for stage in STAGES),
    )


class EndpointForm(ModelForm):
    """The secret goes in, and never comes out."""

    new_secret = forms.CharField(
        label="Secret",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        required=False,
        max_length=500,
        validators=Endpoint._meta.get_field("secret").validators,
        help_text="Sent as a bearer token. Left empty, it stays, unless the address changes.",
    )

    class Meta:
        model = Endpoint
        fields = ("name", "url", "new_secret", "is_whole", "seconds")

    def clean(self) -> None:
        super().clean()
        # Otherwise a new address could be used to read the old secret.
        if self.cleaned_data.get("new_secret") or "url" in self.changed_data:
            self.instance.secret = self.cleaned_data.get("new_secret", "")
        if not self.instance.pk and not self.errors:
            with as_form_error():
                services.check_new_name(System, self.cleaned_data["name"])


@admin.register(Endpoint)
class EndpointAdmin(ModelAdmin):
    form = EndpointForm
    list_display = ("name", "is_whole", "created")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("name", "is_whole") if obj else ()

    def save_model(self, request: HttpRequest, obj: Endpoint, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            add_endpoint(obj)
