from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from dialogue_engine.errors import InputError
from evaluation.jobs.queues import dispatch
from evaluation.metrics.names import HEADLINE
from evaluation.reports.formats import FORMATS
from evaluation.reports.page import page_context
from evaluation.reports.plots import IMAGE_TYPES
from evaluation.runs.comparison import rivals_of
from evaluation.runs.models import Run
from evaluation.runs.retrying import retry_failed
from evaluation.training.models import Training
from portal.accounts import researcher_required
from portal.files import report_of_run

_PAGE = 30
_COLUMNS = 4
_TRAININGS = 10


@researcher_required
def runs(request: HttpRequest) -> HttpResponse:
    page = Paginator(Run.objects.for_listing(), _PAGE).get_page(request.GET.get("page"))
    columns = [name for name in HEADLINE if any(name in (run.headline or ()) for run in page)]
    trainings = Training.objects.order_by("-pk").defer("losses", "dev_losses")[:_TRAININGS]
    context = {"page": page, "columns": columns[:_COLUMNS], "trainings": trainings}
    return render(request, "runs/runs.html", context)


@researcher_required
def run_page(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("corpus"), pk=pk)
    is_poll = request.headers.get("HX-Request") == "true"
    if is_poll and not run.is_active:
        return HttpResponseClientRefresh()
    if run.status != Run.Status.DONE:
        done, left = run.progress()
        template = "runs/progress.html" if is_poll else "runs/unfinished.html"
        return render(request, template, {"run": run, "done": done, "left": left})
    context = page_context(run) | {
        "formats": FORMATS,
        "image_types": IMAGE_TYPES,
        "queue": f"run-{pk}",
        "others": rivals_of(run)[:100],
    }
    return render(request, "runs/run.html", context)


@require_POST
@researcher_required
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Run, pk=pk).cancel()
    return redirect("run", pk)


@require_POST
@researcher_required
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    run.resume()
    dispatch(run)
    return redirect("run", pk)


@require_POST
@researcher_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    try:
        retry_failed(run)
        dispatch(run)
    except InputError as error:
        messages.error(request, capfirst(f"{error}."))
    return redirect("run", pk)


@researcher_required
def download(request: HttpRequest, pk: int, ending: str) -> StreamingHttpResponse:
    return report_of_run(pk, ending)
