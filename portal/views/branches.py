"""Editing a turn in the inspector: to replay it, or to save the edit as a correction."""

from dataclasses import replace

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from dialogue_engine.errors import InputError
from evaluation.annotation import services
from evaluation.annotation.models import Source
from evaluation.conversations.branches import plan_branch
from evaluation.conversations.models import Branch
from evaluation.conversations.tasks import grow_branch
from evaluation.jobs.queues import send_later
from portal.accounts import account, person_of
from portal.forms.editor import ReviewForm
from portal.inspector import inspect_turn
from portal.visibility import SAVED_AS_SECRET, judgeable_turns, readable_turns


@login_required
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    readable, author = readable_turns(request), person_of(request)
    # A study may have made the turn secret since its form was drawn. The edit is saved even so.
    is_post = request.method == "POST"
    turn = get_object_or_404(judgeable_turns(request) if is_post else readable, pk=pk)
    earlier = services.own_judgement(turn, author)
    form = ReviewForm(turn, earlier, request.POST if is_post else None)
    if form.is_valid():
        review = form.review()
        # The stars beside the chat may have changed since this form was drawn.
        if str(review.rating) == request.POST.get("rating_shown"):
            review = replace(review, rating=None)
        services.judge(turn, author.stored(), review, Source.EDIT)
        if not readable.filter(pk=pk).exists():
            return HttpResponse(SAVED_AS_SECRET)
        context = {"inspected": inspect_turn(turn), "saved": True}
        return render(request, "turns/inspector.html", context)
    return render(request, "annotation/correct.html", {"form": form})


@require_POST
@login_required
def replay(request: HttpRequest, pk: int) -> HttpResponse:
    turn = get_object_or_404(readable_turns(request), pk=pk)
    form = ReviewForm(turn, None, request.POST)
    try:
        if not form.is_valid():
            raise InputError(" ".join(str(e) for errors in form.errors.values() for e in errors))
        owner = person_of(request).stored()
        made = plan_branch(turn, owner, *form.review().edits(turn.record))
    except InputError as error:
        return render(request, "turns/branch.html", {"branch": Branch(error=str(error))})
    send_later(grow_branch, made.pk)
    return render(request, "turns/branch.html", {"branch": made})


@require_safe
@login_required
def branch(request: HttpRequest, pk: int) -> HttpResponse:
    mine = Branch.objects.filter(owner__user=account(request))
    return render(request, "turns/branch.html", {"branch": get_object_or_404(mine, pk=pk)})
