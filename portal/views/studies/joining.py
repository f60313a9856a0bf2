"""A participant's way into a study and out of it. It needs the study's link, and no account."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from dialogue_engine.errors import InputError
from evaluation.studies import participants, queue
from evaluation.studies.arena import public_arenas
from evaluation.studies.models import Participant, Study
from portal import throttle
from portal.accounts import owner_of, person_of

_PROLIFIC = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


class _Joining(forms.Form):
    name = forms.CharField(max_length=150, required=False)
    PROLIFIC_PID = forms.SlugField(max_length=64, required=False)
    STUDY_ID = forms.SlugField(max_length=64, required=False)
    SESSION_ID = forms.SlugField(max_length=64, required=False)


def welcome(request: HttpRequest, token: str) -> HttpResponse:
    """The consent page. Nothing is stored of whoever declines or finds no work."""
    study, participant = _place(request, token)
    form = _Joining({**request.GET.dict(), "name": request.POST.get("name", "")})
    context: dict[str, Any] = {"study": study, "form": form}
    if not form.is_valid():
        return render(request, "studies/welcome.html", context)
    prolific = participants.Prolific(*(form.cleaned_data[name] for name in _PROLIFIC))
    if prolific.pid:
        participant = study.participants.filter(prolific_pid=prolific.pid).first()
    if "decline" in request.POST and not participant:
        return _leaving(request, study, "declined", study.no_consent_code, prolific.pid)
    if request.method == "POST":
        throttle.check("conversations", request.META["REMOTE_ADDR"])
        try:
            if participants.join(study, owner_of(request), form.cleaned_data["name"], prolific):
                return redirect("next_item", token)
        except InputError as error:
            return render(request, "studies/welcome.html", context | {"error": error}, status=403)
    elif participant or queue.has_work(study):
        return render(request, "studies/welcome.html", context | {"is_back": bool(participant)})
    return _leaving(request, study, "no work", study.no_work_code, prolific.pid)


@require_safe
def public_arena(request: HttpRequest) -> HttpResponse:
    if (study := public_arenas().first()) is None:
        raise Http404
    return redirect("join", study.token)


@require_safe
def next_item(request: HttpRequest, token: str) -> HttpResponse:
    study, participant = _place(request, token)
    if participant is None:
        return redirect("join", token)
    pid = participant.prolific_pid
    if participant.withdrawn:
        return _leaving(request, study, "withdrawn", study.no_consent_code, pid)
    if assignment := queue.next_for(participant):
        return redirect("item", assignment.pk)
    skipped, done = participants.skipped_by(participant).first(), queue.done_by(participant)
    if not (done or skipped):
        return _leaving(request, study, "no work", study.no_work_code, pid, has_joined=True)
    answered = participant.assignments.exclude(judgement=None).filter(item__is_erased=False)
    can_revise = study.is_open and not study.is_live
    context = {
        "done": done,
        "skipped": skipped,
        "last": answered.order_by("pk").last() if can_revise else None,
        "unsaved": answered.exclude(draft=None).first() if can_revise else None,
        "has_joined": True,
    }
    if participants.finish(participant):
        return _leaving(request, study, "finished", study.completion_code, pid, **context)
    return _leaving(request, study, "unfinished", "", pid, **context)


def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    study, participant = _place(request, token)
    if participant and request.method == "POST":
        participants.withdraw(participant)
    elif participant and not participant.withdrawn:
        return render(request, "studies/withdraw.html", {"study": study})
    return redirect("next_item", token)


def _leaving(
    request: HttpRequest, study: Study, outcome: str, code: str, pid: str, **more: object
) -> HttpResponse:
    context = {"study": study, "outcome": outcome, "code": code, "is_prolific": bool(pid)}
    return render(request, "studies/finished.html", context | more)


def _place(request: HttpRequest, token: str) -> tuple[Study, Participant | None]:
    study, owner = get_object_or_404(Study, token=token, is_queue=False), person_of(request)
    return study, study.participants.filter(owner=owner).first() if owner.pk else None
