"""Listing studies, and setting one up: its form, its preview and its size."""

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from dialogue_engine.errors import InputError
from evaluation.metrics.intervals import items_needed, margin_of
from evaluation.studies import design
from evaluation.studies.models import Study
from evaluation.studies.plans import MAX_ITEMS, MAX_OVERLAP
from evaluation.studies.progress import with_progress
from evaluation.studies.questionnaires import QUESTIONNAIRES
from evaluation.studies.undesigned import queue_study
from portal.accounts import researcher_required
from portal.forms.answers import AnswerForm
from portal.forms.design import FORMS, question_rows
from portal.views.studies.showing import item_context, template_of

_PAGE = 30


class _Size(forms.Form):
    margin = forms.FloatField(min_value=0.5, max_value=40)
    sample = forms.IntegerField(min_value=1, max_value=MAX_ITEMS)
    overlap = forms.IntegerField(min_value=1, max_value=MAX_OVERLAP, required=False)


@researcher_required
def studies(request: HttpRequest) -> HttpResponse:
    designed = with_progress(Study.objects.filter(is_queue=False))
    page = Paginator(designed, _PAGE).get_page(request.GET.get("page"))
    return render(request, "studies/studies.html", {"page": page})


@researcher_required
def chats_and_queues(request: HttpRequest) -> HttpResponse:
    return redirect("study", queue_study().pk)


@researcher_required
def new_study(request: HttpRequest, kind: str, like: int = 0) -> HttpResponse:
    if kind not in FORMS:
        raise Http404
    copied = get_object_or_404(Study, pk=like, kind=kind, is_queue=False) if like else None
    form = FORMS[kind](request.POST if request.method == "POST" else None, request.GET, copied)
    try:
        if plan := form.plan():
            if "preview" in request.POST:
                return _preview(request, design.draw(plan))
            return redirect("study", design.create_study(plan, form.cleaned_data["token"]).pk)
    except InputError as error:
        form.add_error(None, str(error))
    ready = {name: question_rows(questions) for name, questions in QUESTIONNAIRES.items()}
    context = {"form": form, "kinds": Study.Kind.choices, "questionnaires": ready}
    return render(request, "studies/new.html", context)


@require_safe
@researcher_required
def precision(request: HttpRequest) -> HttpResponse:
    """Say how many answers a margin needs, and what margin the planned sample gives."""
    form, context = _Size(request.GET), {}
    if form.is_valid():
        items = items_needed(form.cleaned_data["margin"] / 100)
        context = form.cleaned_data | {
            "items": items,
            "answers": items * (form.cleaned_data["overlap"] or 1),
            "reached": 100 * margin_of(form.cleaned_data["sample"]),
        }
    return render(request, "studies/precision.html", context)


def _preview(request: HttpRequest, drawn: design.Drawn) -> HttpResponse:
    """Show the consent page and the first item as a participant gets them. Nothing is stored."""
    study, item = drawn.study, drawn.items[0]
    context = item_context(study, item, AnswerForm(study, item, None, None))
    total = min(study.quota or len(drawn.items), len(drawn.items))
    context |= {"is_preview": True, "progress": {"done": 0, "of": total}}
    return render(request, template_of(study), context)
