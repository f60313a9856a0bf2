"""A participant's page of one item."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from dialogue_engine.errors import InputError
from evaluation.conversations.tasks import wake_a_worker
from evaluation.studies import answering, arena, progress, queue
from evaluation.studies.live import finish_task
from evaluation.studies.models import Assignment, Draft, Study
from portal import throttle
from portal.accounts import person_of
from portal.forms.answers import AnswerForm
from portal.transcript import transcript
from portal.views.studies.showing import item_context, template_of

_KEPT_APART = "That item no longer needed your answer. It is kept apart, and counts as your work."


class _Visit(forms.Form):
    """Which drawing of an item's page a post comes from."""

    visit = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    draft_number = forms.IntegerField(min_value=0, max_value=2**53, required=False)


class _Message(forms.Form):
    message = forms.CharField(required=False)
    key = forms.SlugField(max_length=64)


def item(request: HttpRequest, pk: int) -> HttpResponse:
    assignment, is_post = _assignment(request, pk), request.method == "POST"
    study = assignment.participant.study
    if study.kind == Study.Kind.ARENA and assignment.judgement:
        return _go(request, request.path) if is_post else _reveal(request, assignment)
    is_over = study.is_live and (assignment.judgement or not assignment.conversation)
    if is_over or (assignment.item.is_erased and not is_post):
        return _go(request, reverse("next_item", args=[study.token]))
    draft = assignment.draft and QueryDict(urlencode(assignment.draft, doseq=True))
    form = AnswerForm(
        study,
        assignment.item,
        assignment.answers,
        request.POST if is_post else draft or None,
        assignment.is_swapped,
        progress.carried_to(assignment),
    )
    if is_post and (address := _move(request, assignment, form)):
        return _go(request, address)
    answering.show(assignment)
    context = item_context(study, assignment.item, form, assignment.is_swapped) | {
        "pk": pk,
        "visit": assignment.visits,
        "is_draft": bool(draft) and not is_post,
        "is_saved": assignment.judgement is not None,
        "progress": progress.progress_of(assignment.participant),
        "has_previous": _earlier(assignment).exists(),
    }
    return render(request, template_of(study), context | _chatting(assignment))


@require_POST
def draft(request: HttpRequest, pk: int) -> HttpResponse:
    assignment, page = _assignment(request, pk), _Visit(request.POST)
    if not page.is_valid():
        return HttpResponse(status=400)
    number = page.cleaned_data["draft_number"] or 0
    answering.keep_draft(assignment, _draft(request), page.cleaned_data["visit"], number)
    return HttpResponse(status=204)


def exchanges(request: HttpRequest, pk: int) -> HttpResponse:
    """The conversation with two systems. A post adds a message to it."""
    assignment, form, refusal = _assignment(request, pk), _Message(request.POST), ""
    if assignment.participant.study.kind != Study.Kind.ARENA:
        raise Http404
    if request.method == "POST":
        try:
            if not form.is_valid():
                raise InputError("That message could not be read.")
            throttle.check("messages", request.META["REMOTE_ADDR"])
            arena.say(assignment, form.cleaned_data["message"], form.cleaned_data["key"])
            answering.show(assignment)
        except InputError as error:
            refusal = str(error)
    context = _chatting(assignment)
    if context["is_waiting"]:
        wake_a_worker()
    return render(request, "studies/exchanges.html", context | {"pk": pk, "refusal": refusal})


def _move(request: HttpRequest, assignment: Assignment, form: AnswerForm) -> str | None:
    """Save, skip or go back, and return where to. With None, the page must be shown again."""
    participant, go = assignment.participant, request.POST.get("go")
    try:
        # Moving off an answered item saves it, as its page says "saved".
        if go in ("back", "skip") and not (assignment.judgement or participant.study.is_live):
            page = _Visit(request.POST)
            given = page.cleaned_data if page.is_valid() else {"visit": -1}
            touched = _draft(request) if given.get("draft_number") else None
            answering.leave(assignment, touched, given["visit"], skips=go == "skip")
        elif not _can_save(assignment, form):
            return None
        else:
            is_task = participant.study.kind == Study.Kind.LIVE
            if not (finish_task if is_task else answering.save)(assignment, form.answers()):
                messages.warning(request, _KEPT_APART)
    except InputError as error:
        messages.error(request, str(error))
    if participant.study.kind == Study.Kind.ARENA:
        return request.path
    if go == "back":
        return reverse("item", args=[(_earlier(assignment).last() or assignment).pk])
    if following := queue.next_for(participant, assignment.pk):
        return reverse("item", args=[following.pk])
    return reverse("next_item", args=[participant.study.token])


def _can_save(assignment: Assignment, form: AnswerForm) -> bool:
    if form.is_valid() and assignment.rival and not arena.can_vote(assignment):
        form.add_error(None, "Please send a message, and wait for both replies.")
    elif form.is_valid() and assignment.conversation and not assignment.conversation.turns.exists():
        form.add_error(None, "Please chat with the system first.")
    return form.is_valid()


def _go(request: HttpRequest, address: str) -> HttpResponse:
    """The page's script follows an address itself, so that the next page is drawn only once."""
    if request.headers.get("Sent-By") == "script":
        return HttpResponse(status=204, headers={"Location": address})
    return redirect(address)


def _chatting(assignment: Assignment) -> dict[str, Any]:
    if assignment.participant.study.kind == Study.Kind.ARENA:
        said = arena.exchanges(assignment)
        return {"exchanges": said, "is_waiting": not all(each.replies for each in said)}
    if chat := assignment.conversation:
        return {"conversation": {"key": chat.key, "in_study": True}, "turns": transcript(chat)}
    return {}


def _reveal(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    study, answers = assignment.participant.study, assignment.answers
    assert answers is not None
    won = answers.values[next(q.key for q in study.questions if q.kind == "preference")]
    context = {
        "study": study,
        "names": arena.names_shown(assignment),
        "winner": None if won == 0.5 else assignment.item.sides[won == 0].system,
    }
    return render(request, "studies/revealed.html", context | _chatting(assignment))


def _earlier(assignment: Assignment) -> QuerySet[Assignment]:
    return assignment.participant.assignments.filter(pk__lt=assignment.pk, item__is_erased=False)


def _assignment(request: HttpRequest, pk: int) -> Assignment:
    mine = Assignment.objects.filter(
        participant__owner=person_of(request).pk or 0, participant__study__is_queue=False
    )
    related = mine.select_related("participant__study", "item__turn", "item__conversation")
    found = get_object_or_404(related, pk=pk)
    if found.item.turn and found.item.conversation:
        found.item.turn.conversation = found.item.conversation
    return found


def _draft(request: HttpRequest) -> Draft:
    return {name: values for name, values in request.POST.lists() if name != "csrfmiddlewaretoken"}
