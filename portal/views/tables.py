from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from dialogue_engine.packs.phrases import Phrases
from evaluation.catalog.models import BUILT_IN_PACK, Pack

_PAGE = 50


@require_safe
def tables(request: HttpRequest, name: str = BUILT_IN_PACK) -> HttpResponse:
    stored = get_object_or_404(Pack.objects.open_to(request.user), name=name)
    pack = stored.load()
    service = request.GET.get("service") or next(iter(pack.schema))
    if service not in pack.schema:
        raise Http404
    wanted = request.GET.get("q", "").lower().split()
    rows = [
        row
        for row in pack.tables.get(service, ())
        if all(word in " ".join(row.values()).lower() for word in wanted)
    ]
    page = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    phrases, columns = Phrases(pack, service), pack.columns.get(service, ())
    context = {
        "pack": stored,
        "packs": Pack.objects.open_to(request.user),
        "about": pack.settings,
        "tabs": {each: Phrases(pack, each).plural for each in pack.schema},
        "service": pack.schema[service],
        "columns": [phrases.label(column) for column in columns],
        "rows": [[phrases.value(c, row.get(c, "")) for c in columns] for row in page],
        "page": page,
    }
    return render(request, "chat/tables.html", context)
