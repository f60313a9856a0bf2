"""A researcher's overviews: the home page with its samples, and the page of models."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import capfirst
from django.views.decorators.http import require_POST, require_safe

from dialogue_engine.errors import InputError
from evaluation.catalog.models import LanguageModel, Pack, PackDraft, System
from evaluation.gates.models import Check
from evaluation.runs.models import Run
from evaluation.studies.models import Study
from evaluation.studies.progress import with_progress
from evaluation.training.models import Training
from portal.accounts import account, researcher_required
from portal.samples import SAMPLES

_LATEST, _TRAININGS = 5, 20


@require_safe
@researcher_required
def overview(request: HttpRequest) -> HttpResponse:
    drafts = PackDraft.objects.filter(owner=account(request)).only("name")
    latest = {
        "runs": Run.objects.for_listing(),
        "checks": Check.objects.only("name", "status"),
        "studies": with_progress(Study.objects.filter(is_queue=False)),
        "drafts": drafts.order_by("-pk"),
        "packs": Pack.objects.order_by("-pk"),
        "trainings": Training.objects.order_by("-pk").only("name", "status"),
    }
    context = {name: rows[:_LATEST] for name, rows in latest.items()}
    return render(request, "home/overview.html", context)


@require_POST
@researcher_required
def sample(request: HttpRequest, name: str) -> HttpResponse:
    if name not in SAMPLES:
        raise Http404
    try:
        return redirect(SAMPLES[name](account(request)))
    except InputError as error:
        messages.error(request, capfirst(f"{error}."))
        return redirect("overview")


@require_safe
@researcher_required
def models(request: HttpRequest) -> HttpResponse:
    context = {
        "systems": System.objects.all(),
        "language_models": LanguageModel.objects.all(),
        "trainings": Training.objects.order_by("-pk").only("name", "status")[:_TRAININGS],
    }
    return render(request, "home/models.html", context)
