from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine import dialogue
from evaluation.annotation import services
from evaluation.annotation.queues import Queue, find_queue, summaries
from evaluation.conversations.models import Turn
from portal.accounts import account
from portal.editor import ReviewForm
from portal.inspector import inspect_turn


@login_required
def queues(request: HttpRequest) -> HttpResponse:
    return render(
        request, "annotation/queues.html", {"summaries": list(summaries(account(request)))}
    )


@login_required
def next_turn(request: HttpRequest, key: str, after: int = 0) -> HttpResponse:
    if turn := _queue(key).next_for(account(request), after):
        return redirect("review", key, turn.pk)
    messages.success(request, "There are no more turns for you in that queue.")
    return redirect("queues")


@login_required
def review(request: HttpRequest, key: str, pk: int) -> HttpResponse:
    queue = _queue(key)
    turn = get_object_or_404(queue.turns.select_related("conversation"), pk=pk)
    form = _judged_form(request, turn)
    if form.is_valid():
        return next_turn(request, key, pk)
    context = {
        "queue": queue,
        "form": form,
        "history": _heard_before(turn),
        "inspected": inspect_turn(turn),
        "previous": queue.before(turn),
        "judged": queue.judged_by(account(request)),
        "total": queue.turns.count(),
    }
    return render(request, "annotation/review.html", context)


def _queue(key: str) -> Queue:
    if queue := find_queue(key):
        return queue
    raise Http404


def _judged_form(request: HttpRequest, turn: Turn) -> ReviewForm:
    """Return the turn's form, having saved it if it was posted and is valid."""
    earlier = turn.judgements.filter(annotator=account(request)).first()
    form = ReviewForm(turn, earlier, request.POST if request.method == "POST" else None)
    if form.is_valid():
        services.judge(turn, account(request), form.review())
    return form


def _heard_before(turn: Turn) -> tuple[dialogue.Turn, ...]:
    """In a run, the system heard the corpus's earlier responses, not its own."""
    gold = turn.conversation.gold
    return gold.record.turns[: turn.index] if gold else turn.context().history
