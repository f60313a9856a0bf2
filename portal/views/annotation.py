from dataclasses import replace

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.annotation import services
from evaluation.annotation.models import Source
from evaluation.annotation.queues import Queue, find_queue, summaries
from evaluation.conversations.models import Turn
from evaluation.people.models import Person
from evaluation.studies.models import Study
from portal.accounts import person_of
from portal.forms.editor import ReviewForm
from portal.inspector import inspect_turn
from portal.visibility import SAVED_AS_SECRET, judgeable_turns, secret_runs, without_secrets


@login_required
def queues(request: HttpRequest) -> HttpResponse:
    secret, me = secret_runs(request), person_of(request).stored()
    context = {
        "summaries": [each for each in summaries(me) if each.queue.run_id not in secret],
        "studies": Study.objects.filter(is_open=True).exclude(kind=Study.Kind.LIVE),
    }
    return render(request, "annotation/queues.html", context)


@login_required
def next_turn(request: HttpRequest, key: str, after: int = 0) -> HttpResponse:
    if (queue := _readable(request, find_queue(key))) is None:
        raise Http404
    if turn := queue.next_for(person_of(request).stored(), after):
        return redirect("review", key, turn.pk)
    messages.success(request, "There are no more turns for you in that queue.")
    return redirect("queues")


@login_required
def review(request: HttpRequest, key: str, pk: int) -> HttpResponse:
    if (whole := find_queue(key)) is None:
        raise Http404
    queue, me = _readable(request, whole), person_of(request).stored()
    turn = get_object_or_404(judgeable_turns(request), pk=pk)
    # A researcher judges a live task's turns too, though no queue hands them out.
    is_task = key == "chats" and turn.conversation.in_study
    if not (is_task or whole.turns.filter(pk=pk).exists()):
        raise Http404
    if not (queue and (is_task or queue.turns.filter(pk=pk).exists())):
        return _save_secret(request, turn, me)
    form = _judged_form(request, turn, me)
    if form.is_valid():
        return next_turn(request, key, pk)
    context = {
        "queue": queue,
        "form": form,
        "history": turn.heard_before(),
        "inspected": inspect_turn(turn),
        "previous": queue.before(turn),
        "judged": queue.judged_by(me),
        "total": queue.size(),
    }
    return render(request, "annotation/review.html", context)


def _readable(request: HttpRequest, queue: Queue | None) -> Queue | None:
    if queue and queue.run_id not in secret_runs(request):
        return replace(queue, turns=without_secrets(queue.turns, request))
    return None


def _save_secret(request: HttpRequest, turn: Turn, me: Person) -> HttpResponse:
    """A study may have opened on a turn since its form was drawn. The judgement is not lost."""
    if request.method != "POST":
        raise Http404
    form = _judged_form(request, turn, me)
    if not form.is_valid():
        return render(request, "annotation/form_alone.html", {"form": form})
    messages.success(request, SAVED_AS_SECRET)
    return redirect("queues")


def _judged_form(request: HttpRequest, turn: Turn, me: Person) -> ReviewForm:
    """Return the turn's form, having saved it if it was posted and is valid."""
    earlier = services.own_judgement(turn, me)
    offered = [] if earlier and earlier.source != Source.STARS else services.carried_to(turn, me)
    form = ReviewForm(turn, earlier, request.POST if request.method == "POST" else None, offered)
    if form.is_valid():
        services.judge(turn, me, form.review(), Source.QUEUE)
    return form
