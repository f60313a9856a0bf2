"""Putting a study's corrections to use: as a corpus, and to fine-tune a system."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dialogue_engine.errors import InputError
from evaluation.catalog.models import Pack, System
from evaluation.conversations.models import Conversation
from evaluation.studies.corrections import Edits, publish, settled_corrections
from evaluation.studies.models import Study
from evaluation.training.models import Training
from evaluation.training.tuning import fine_tune
from portal.accounts import researcher_required
from portal.views.studies.results import study_context

# The stage that each part of a correction teaches.
_STAGES = {"tracker": "state", "policy": "acts"}


@researcher_required
def corrections(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "corrections")
    if request.method == "POST":
        try:
            return _use_corrections(request, study)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("corrections", pk)
    edits, barred = settled_corrections(study)
    settled = [each for own in edits.values() for each in own.values()]
    versions = list(study.versions.select_related("corpus__pack").order_by("-pk"))
    names = {version.corpus.name for version in versions}
    context |= {
        "states": sum(each.state is not None for each in settled),
        "acts": sum(each.acts is not None for each in settled),
        "barred": barred,
        "versions": versions,
        "tunable": {stage: _tunable(stage, edits) for stage in _STAGES},
        "studied": study.runs.values_list("system", flat=True).first(),
        "trainings": [t for t in Training.objects.order_by("-pk") if t.options.focus in names],
    }
    return render(request, "studies/corrections.html", context)


def _tunable(stage: str, edits: Edits) -> list[System]:
    """Return the systems in which this stage is a model that some of the corrections can teach."""
    part = _STAGES[stage]
    taught = [pk for pk in edits if any(getattr(e, part) is not None for e in edits[pk].values())]
    ids = set(Conversation.objects.filter(pk__in=taught).values_list("pack", flat=True))
    packs = list(Pack.objects.filter(pk__in=ids - {None}))
    systems = System.objects.exclude(**{stage: None}).select_related("tracker", "policy")
    return [each for each in systems if None in ids or any(map(each.can_serve, packs))]


def _use_corrections(request: HttpRequest, study: Study) -> HttpResponse:
    versions = publish(study)
    if (stage := request.POST.get("stage", "")) not in _STAGES:
        messages.success(request, f"The corrections are in {', '.join(map(str, versions))}.")
        return redirect("corrections", study.pk)
    system = next(
        (s for s in System.objects.all() if str(s.pk) == request.POST.get("system")), None
    )
    if system is None:
        raise InputError("Choose a system to fine-tune.")
    fitting = [v for v in versions if not v.corpus.pack or system.can_serve(v.corpus.pack)]
    version = max(fitting or versions, key=lambda v: v.states if stage == "tracker" else v.acts)
    if not (version.states if stage == "tracker" else version.acts):
        raise InputError(f"None of these corrections is for the {stage}.")
    return redirect("training", fine_tune(system, stage, version.corpus).pk)
