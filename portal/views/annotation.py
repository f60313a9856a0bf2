from dataclasses import replace

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.annotation import services
from evaluation.annotation.queues import Queue, find_queue, summaries
from evaluation.conversations.models import Turn
from evaluation.studies.models import Study
from portal.accounts import account
from portal.forms.editor import ReviewForm
from portal.inspector import inspect_turn
from portal.visibility import secret_runs, without_secrets


@login_required
def queues(request: HttpRequest) -> HttpResponse:
    secret = secret_runs(request)
    context = {
        "summaries": [s for s in summaries(account(request)) if s.queue.run_id not in secret],
        "studies": Study.objects.filter(is_open=True).exclude(kind=Study.Kind.LIVE),
    }
    return render(request, "annotation/queues.html", context)


@login_required
def next_turn(request: HttpRequest, key: str, after: int = 0) -> HttpResponse:
    if turn := _queue(request, key).next_for(account(request), after):
        return redirect("review", key, turn.pk)
    messages.success(request, "There are no more turns for you in that queue.")
    return redirect("queues")


@login_required
def review(request: HttpRequest, key: str, pk: int) -> HttpResponse:
    queue = _queue(request, key)
    turn = get_object_or_404(queue.turns.select_related("conversation"), pk=pk)
    form = _judged_form(request, turn)
    if form.is_valid():
        return next_turn(request, key, pk)
    context = {
        "queue": queue,
        "form": form,
        "history": turn.heard_before(),
        "inspected": inspect_turn(turn),
        "previous": queue.before(turn),
        "judged": queue.judged_by(account(request)),
        "total": queue.turns.count(),
    }
    return render(request, "annotation/review.html", context)


def _queue(request: HttpRequest, key: str) -> Queue:
    queue = find_queue(key)
    if queue and queue.run_id not in secret_runs(request):
        return replace(queue, turns=without_secrets(queue.turns, request))
    raise Http404


def _judged_form(request: HttpRequest, turn: Turn) -> ReviewForm:
    """Return the turn's form, having saved it if it was posted and is valid."""
    earlier = turn.judgements.filter(annotator=account(request)).first()
    offered = [] if earlier else services.carried_to(turn, account(request))
    form = ReviewForm(turn, earlier, request.POST if request.method == "POST" else None, offered)
    if form.is_valid():
        services.judge(turn, account(request), form.review())
    return form
