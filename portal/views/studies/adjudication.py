"""Settling what annotators disagree on."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine import state as states
from evaluation.annotation.questions import Answers
from evaluation.studies.models import Study
from evaluation.studies.ratings import Rated, Ratings, ratings_of
from evaluation.studies.resolutions import laid_over, settle
from portal.accounts import person_of, researcher_required
from portal.forms.answers import SettlingForm
from portal.views.studies.results import in_words, study_context
from portal.views.studies.showing import item_context

_PAGE = 40


@researcher_required
def disputes(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "disputes")
    found = sorted(ratings_of(study).disputed, key=lambda each: not each[1])
    context["page"] = Paginator(found, _PAGE).get_page(request.GET.get("page"))
    context["open"] = sum(bool(left) for _, left in found)
    return render(request, "studies/disputes.html", context)


@researcher_required
def adjudicate(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    item = get_object_or_404(study.items, number=number)
    if study.is_live:
        raise Http404
    rated, is_post = Ratings(study, only=item).rated(item), request.method == "POST"
    if is_post and "withdraw" in request.POST:
        settle(item, Answers(), (), person_of(request).stored())
        return redirect("adjudicate", pk, number)
    disputed = [question.key for question in rated.disputes(study.asked)]
    keys = [*disputed, *(rated.resolution.values if rated.resolution else ())]
    start = _start(rated, request.GET.get("as", ""))
    form = SettlingForm(study, item, start, request.POST if is_post else None, keys)
    if form.is_valid() and not item.is_check:
        settle(item, form.answers(), form.cleaned_data["settle"], person_of(request).stored())
        left = [each.number for each, questions in ratings_of(study).disputed if questions]
        following = next((other for other in left if other > number), min(left, default=None))
        return redirect("adjudicate", pk, following) if following else redirect("disputes", pk)
    own = item.outputs[0].state or {}
    given = [
        (
            each,
            list(zip(study.reported, in_words(study, each.answers), strict=True)),
            [] if each.answers.state is None else states.changes(own, each.answers.state),
        )
        for each in rated.ratings
    ]
    context = item_context(study, item, form) | {"item": item, "given": given}
    return render(request, "studies/adjudicate.html", context)


def _start(rated: Rated, annotator: str) -> Answers:
    """Return what the form starts from: one annotator's answers, or else any resolution too."""
    if chosen := [each for each in rated.ratings if str(each.by) == annotator]:
        return chosen[0].answers
    first = rated.ratings[0].answers if rated.ratings else Answers()
    return laid_over(first, rated.resolution or Answers())
