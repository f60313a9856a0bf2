"""A researcher's pages of a study: its results, its quality and its annotators."""

from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from evaluation.reports.tables import shown
from evaluation.studies import participants
from evaluation.studies.checks import passes
from evaluation.studies.exports import STUDY_FORMATS
from evaluation.studies.models import Study
from evaluation.studies.progress import with_progress
from evaluation.studies.quality import kappa_table, quality_tables, records
from evaluation.studies.questions import Answers
from evaluation.studies.ratings import Ratings
from evaluation.studies.results import result_tables
from portal.accounts import researcher_required
from portal.files import report_of_study

_PAGE = 40


def study_context(pk: int, tab: str) -> tuple[Study, dict[str, Any]]:
    study = get_object_or_404(with_progress(Study.objects.all()), pk=pk)
    return study, {"study": study, "tab": tab, "formats": STUDY_FORMATS}


def in_words(study: Study, answers: Answers) -> list[str]:
    return [question.in_words(answers.values.get(question.key)) for question in study.reported]


@researcher_required
def study_page(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "results")
    if request.method == "POST":
        Study.objects.filter(pk=pk).update(is_open="open" in request.POST)
        return redirect("study", pk)
    path, ratings = reverse("join", args=[study.token]), Ratings(study)
    context |= {
        "link": settings.PORTAL_URL + path
        if settings.PORTAL_URL
        else request.build_absolute_uri(path),
        "tables": shown(result_tables(ratings)) if ratings.judged else [],
    }
    return render(request, "studies/study.html", context)


@researcher_required
def quality(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "quality")
    ratings = Ratings(study)
    tables = [table for table in shown(quality_tables(ratings)) if table.key != "annotators"]
    page = Paginator(records(ratings), _PAGE).get_page(request.GET.get("page"))
    return render(request, "studies/quality.html", context | {"tables": tables, "page": page})


@researcher_required
def annotator(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    study, context = study_context(pk, "quality")
    person = get_object_or_404(study.participants, number=number)
    if request.method == "POST":
        participants.set_excluded(person, "exclude" in request.POST)
        return redirect("annotator", pk, number)
    ratings = Ratings(study)
    given = person.assignments.exclude(answers=None).select_related("item").order_by("pk")
    page = Paginator(given.prefetch_related("revisions"), _PAGE).get_page(request.GET.get("page"))
    context |= {
        "record": next(r for r in records(ratings) if r.participant == person),
        "tables": shown([kappa_table(ratings, number)]),
        "page": page,
        "rows": [
            (
                each,
                each.item.known and passes(each.answers, each.item.known),
                in_words(study, each.answers),
                [(r.created, in_words(study, r.answers)) for r in list(each.revisions.all())[:-1]],
            )
            for each in page
        ],
    }
    return render(request, "studies/annotator.html", context)


@researcher_required
def download(request: HttpRequest, pk: int, ending: str) -> StreamingHttpResponse:
    return report_of_study(pk, ending)
