"""A researcher's pages of a study: its results, its quality and its annotators."""

from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from evaluation.annotation.questions import Answers
from evaluation.reports.tables import shown
from evaluation.studies import participants, queue
from evaluation.studies.checks import passes
from evaluation.studies.exports import formats_of
from evaluation.studies.models import Assignment, Study
from evaluation.studies.progress import left_out, with_progress
from evaluation.studies.quality import kappa_table, quality_tables, record_of, records
from evaluation.studies.ratings import ratings_of
from evaluation.studies.results import result_tables
from evaluation.studies.undesigned import catch_up
from portal.accounts import researcher_required
from portal.files import report_of_study

_PAGE = 40


def study_context(pk: int, tab: str) -> tuple[Study, dict[str, Any]]:
    catch_up(study := get_object_or_404(Study, pk=pk))
    return study, {"study": study, "tab": tab, "formats": formats_of(study)}


def invitation(request: HttpRequest, study: Study) -> str:
    path = reverse("join", args=[study.token])
    return settings.PORTAL_URL + path if settings.PORTAL_URL else request.build_absolute_uri(path)


def in_words(study: Study, answers: Answers) -> list[str]:
    return [question.in_words(answers.values.get(question.key)) for question in study.reported]


@researcher_required
def study_page(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "results")
    if request.method == "POST":
        queue.set_open(study, "open" in request.POST)
        return redirect("study", pk)
    ratings = ratings_of(study)
    context |= {
        "link": invitation(request, study),
        "study": with_progress(Study.objects.all()).get(pk=pk),
        "left_out": left_out(study),
        "tables": shown(result_tables(ratings)) if ratings.judged else [],
    }
    return render(request, "studies/study.html", context)


@researcher_required
def quality(request: HttpRequest, pk: int) -> HttpResponse:
    study, context = study_context(pk, "quality")
    ratings = ratings_of(study)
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
    ratings = ratings_of(study)
    given = person.assignments.exclude(judgement=None).select_related("item", "judgement")
    given = given.prefetch_related("judgement__revisions").order_by("pk")
    page = Paginator(given, _PAGE).get_page(request.GET.get("page"))
    context |= {
        "record": record_of(person, ratings),
        "tables": shown([kappa_table(ratings, number)]),
        "page": page,
        "rows": [_row(study, each) for each in page],
    }
    return render(request, "studies/annotator.html", context)


@researcher_required
def download(request: HttpRequest, pk: int, ending: str) -> StreamingHttpResponse:
    return report_of_study(pk, ending)


def _row(study: Study, given: Assignment) -> tuple[object, ...]:
    """Return an answer, whether it passed its check, its words, and its earlier versions."""
    assert given.judgement is not None
    answers, known = given.judgement.answers, given.item.known
    earlier = [(r.created, in_words(study, r.answers)) for r in given.judgement.revisions.all()]
    return given, known and passes(answers, known), in_words(study, answers), earlier
