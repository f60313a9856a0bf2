"""A participant's pages. They need the study's link, and no account."""

import time

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST, require_safe

from evaluation.studies import participants, progress, queue
from evaluation.studies.live import finish_task
from evaluation.studies.models import Assignment, Draft, Participant, Study
from portal import throttle
from portal.accounts import owner_of, person_of
from portal.forms.answers import AnswerForm
from portal.transcript import transcript
from portal.views.studies.showing import item_context

_PROLIFIC = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


class _Joining(forms.Form):
    name = forms.CharField(max_length=150, required=False)
    PROLIFIC_PID = forms.SlugField(max_length=64, required=False)
    STUDY_ID = forms.SlugField(max_length=64, required=False)
    SESSION_ID = forms.SlugField(max_length=64, required=False)


class _Visit(forms.Form):
    """Which drawing of an item's page a post comes from."""

    visit = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    opened = forms.FloatField()
    draft_number = forms.IntegerField(min_value=0, max_value=2**53, required=False)


def welcome(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    form = _Joining({**request.GET.dict(), "name": request.POST.get("name", "")})
    if request.method == "POST" and form.is_valid():
        prolific = participants.Prolific(*(form.cleaned_data[name] for name in _PROLIFIC))
        is_back = prolific.pid and study.participants.filter(prolific_pid=prolific.pid).exists()
        if study.is_open or is_back or _participant(request, study):
            throttle.check("conversations", request.META["REMOTE_ADDR"])
            participants.join(study, owner_of(request), form.cleaned_data["name"], prolific)
            return redirect("next_item", token)
    context = {"study": study, "form": form, "participant": _participant(request, study)}
    return render(request, "studies/welcome.html", context)


@require_safe
def next_item(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    if (participant := _participant(request, study)) is None:
        return redirect("join", token)
    if study.is_open and (assignment := queue.next_for(participant)):
        return redirect("item", assignment.pk)
    mine = participant.assignments.order_by("pk")
    skipped = mine.filter(status=Assignment.Status.SKIPPED, item__places__gt=0)
    context = {
        "study": study,
        "participant": participant,
        "done": queue.done_by(participant),
        "skipped": skipped.first() if study.is_open else None,
        "last": mine.last() if study.is_open and study.kind != Study.Kind.LIVE else None,
    }
    return render(request, "studies/finished.html", context)


def item(request: HttpRequest, pk: int) -> HttpResponse:
    assignment = _assignment(request, pk)
    participant, is_post = assignment.participant, request.method == "POST"
    study, chat = participant.study, assignment.conversation
    is_live = study.kind == Study.Kind.LIVE
    if not study.is_open or (is_live and (assignment.answers or not chat)):
        return redirect("next_item", study.token)
    draft = assignment.draft and QueryDict(urlencode(assignment.draft, doseq=True))
    data = request.POST if is_post else draft or None
    offered = [] if data else progress.carried_to(assignment)
    form = AnswerForm(
        study, assignment.item, assignment.answers, data, assignment.is_swapped, offered
    )
    if is_post and (moved := _move(request, assignment, form)):
        return moved
    context = item_context(assignment.item, form, assignment.is_swapped) | {
        "study": study,
        "pk": pk,
        "visit": assignment.visits,
        "opened": request.POST.get("opened") or f"{time.time():.1f}",
        "is_draft": bool(draft) and not is_post,
        "is_saved": assignment.answers is not None,
        "progress": progress.progress_of(participant),
        "has_previous": participant.assignments.filter(pk__lt=pk).exists(),
    }
    if chat:
        shown = {"key": chat.key, "in_study": True}
        context |= {"conversation": shown, "turns": transcript(chat, request.user)}
    return render(request, "studies/live.html" if is_live else "studies/item.html", context)


@require_POST
def draft(request: HttpRequest, pk: int) -> HttpResponse:
    assignment, page = _assignment(request, pk), _Visit(request.POST)
    if not page.is_valid():
        return HttpResponse(status=400)
    number = page.cleaned_data["draft_number"] or 0
    queue.keep_draft(assignment, _draft(request), page.cleaned_data["visit"], number)
    return HttpResponse(status=204)


def _move(request: HttpRequest, assignment: Assignment, form: AnswerForm) -> HttpResponse | None:
    """Save, skip or go back. Returns None if the page must be shown again."""
    page, participant, go = _Visit(request.POST), assignment.participant, request.POST.get("go")
    given = page.cleaned_data if page.is_valid() else {"visit": -1, "opened": 0}
    visit = given["visit"], time.time() - given["opened"]
    if go in ("back", "skip") and not assignment.conversation:
        touched = _draft(request) if given.get("draft_number") else None
        queue.leave(assignment, touched, *visit, skips=go == "skip")
    elif not form.is_valid():
        return None
    elif assignment.conversation and not assignment.conversation.turns.exists():
        form.add_error(None, "Please chat with the system first.")
        return None
    else:
        save = finish_task if assignment.conversation else queue.save
        if not save(assignment, form.answers(), *visit):
            messages.warning(request, "Others finished that item first. Your answer is kept apart.")
    if go == "back":
        before = participant.assignments.filter(pk__lt=assignment.pk).order_by("pk").last()
        return redirect("item", (before or assignment).pk)
    if following := queue.next_for(participant, assignment.pk):
        return redirect("item", following.pk)
    return redirect("next_item", participant.study.token)


def _participant(request: HttpRequest, study: Study) -> Participant | None:
    owner = person_of(request)
    return study.participants.filter(owner=owner).first() if owner.pk else None


def _assignment(request: HttpRequest, pk: int) -> Assignment:
    mine = Assignment.objects.filter(participant__owner=person_of(request).pk or 0)
    related = ("participant__study", "item__turn__conversation__gold", "conversation")
    return get_object_or_404(mine.select_related(*related), pk=pk)


def _draft(request: HttpRequest) -> Draft:
    return {name: values for name, values in request.POST.lists() if name != "csrfmiddlewaretoken"}
