from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.studies.models import Study
from evaluation.studies.progress import with_progress
from portal.accounts import researcher_required
from portal.forms.design import FORMS

_PAGE = 30


@researcher_required
def studies(request: HttpRequest) -> HttpResponse:
    page = Paginator(with_progress(Study.objects.all()), _PAGE).get_page(request.GET.get("page"))
    return render(request, "studies/studies.html", {"page": page})


@researcher_required
def new_study(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in FORMS:
        raise Http404
    form = FORMS[kind](request.POST if request.method == "POST" else None, request.GET)
    if study := form.save():
        return redirect("study", study.pk)
    return render(request, "studies/new.html", {"form": form, "kinds": Study.Kind.choices})
