"""Settling what annotators disagree on, and putting their corrections to use."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine import state as states
from dialogue_engine.errors import InputError
from evaluation.catalog.models import System
from evaluation.studies.corrections import publish, settled_corrections
from evaluation.studies.models import Assignment, Study
from evaluation.studies.ratings import Ratings
from evaluation.training.models import Training
from evaluation.training.tuning import fine_tune
from portal.accounts import researcher_required
from portal.forms.answers import AnswerForm
from portal.views.studies.results import in_words, study_context
from portal.views.studies.showing import item_context

_PAGE = 40


@researcher_required
def disputes(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "disputes")
    found = sorted(Ratings(study).disputed(), key=lambda each: each[0].resolution is not None)
    context["page"] = Paginator(found, _PAGE).get_page(request.GET.get("page"))
    context["open"] = sum(item.resolution is None for item, _ in found)
    return render(request, "studies/disputes.html", context)


@researcher_required
def adjudicate(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    item = get_object_or_404(study.items.exclude(turn=None), number=number)
    counted = item.assignments.filter(status=Assignment.Status.DONE, participant__is_excluded=False)
    given = list(counted.select_related("participant").order_by("pk"))
    chosen = [each for each in given if str(each.participant.number) == request.GET.get("as")]
    start = chosen[0].answers if chosen else item.resolution or (given and given[0].answers) or None
    form = AnswerForm(study, item, start, request.POST if request.method == "POST" else None)
    if form.is_valid() and not item.is_check:
        study.items.filter(pk=item.pk).update(resolution=form.answers())
        left = [each.number for each, _ in Ratings(study).disputed() if not each.resolution]
        following = next((other for other in left if other > number), min(left, default=None))
        return redirect("adjudicate", pk, following) if following else redirect("disputes", pk)
    own = item.outputs[0].state or {}
    context = item_context(item, form) | {
        "study": study,
        "item": item,
        "given": [
            (
                each,
                list(zip(study.reported, in_words(study, each.answers), strict=True)),
                [] if each.answers.state is None else states.changes(own, each.answers.state),
            )
            for each in given
        ],
    }
    return render(request, "studies/adjudicate.html", context)


@researcher_required
def corrections(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "corrections")
    systems = System.objects.exclude(tracker=None).select_related("tracker", "policy")
    if request.method == "POST":
        try:
            return _use_corrections(request, study, list(systems))
        except InputError as error:
            messages.error(request, str(error))
            return redirect("corrections", pk)
    settled = settled_corrections(Ratings(study)).values()
    versions = list(study.versions.select_related("corpus__pack").order_by("-pk"))
    names = {version.corpus.name for version in versions}
    context |= {
        "states": sum(each.state is not None for each in settled),
        "acts": sum(each.acts is not None for each in settled),
        "versions": versions,
        "systems": systems,
        "studied": study.runs.values_list("system", flat=True).first(),
        "trainings": [t for t in Training.objects.order_by("-pk") if t.options.focus in names],
    }
    return render(request, "studies/corrections.html", context)


def _use_corrections(request: HttpRequest, study: Study, systems: list[System]) -> HttpResponse:
    versions = publish(study)
    if (stage := request.POST.get("stage")) not in ("tracker", "policy"):
        messages.success(request, f"The corrections are in {', '.join(map(str, versions))}.")
        return redirect("corrections", study.pk)
    system = next((s for s in systems if str(s.pk) == request.POST.get("system")), None)
    if system is None:
        raise InputError("Choose a system to fine-tune.")
    fitting = [v for v in versions if not v.corpus.pack or system.can_serve(v.corpus.pack)]
    version = max(fitting or versions, key=lambda v: v.states if stage == "tracker" else v.acts)
    if not (version.states if stage == "tracker" else version.acts):
        raise InputError(f"None of these corrections is for the {stage}.")
    return redirect("training", fine_tune(system, stage, version.corpus).pk)
