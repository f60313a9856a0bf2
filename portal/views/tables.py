from functools import lru_cache

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from dialogue_engine.packs import pack as engine
from dialogue_engine.packs.phrases import Phrases
from evaluation.catalog.models import BUILT_IN_PACK, Pack
from portal.visibility import own_chats

_PAGE = 50
_MOST_WORDS = 20


@require_safe
def tables(request: HttpRequest, name: str = "") -> HttpResponse:
    stored = _pack(request, name)
    pack = stored.load()
    service = request.GET.get("service") or next(iter(pack.schema))
    if service not in pack.schema:
        raise Http404
    wanted = request.GET.get("q", "").casefold().replace(",", " ").split()[:_MOST_WORDS]
    rows = [cells for cells, text in _shown(pack, service) if all(word in text for word in wanted)]
    page = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    phrases, columns = Phrases(pack, service), pack.columns.get(service, ())
    context = {
        "pack": stored,
        "packs": Pack.objects.open_to(request.user),
        "about": pack.settings,
        "tabs": {each: Phrases(pack, each).plural for each in pack.schema},
        "service": pack.schema[service],
        "columns": [phrases.label(column) for column in columns],
        "rows": page,
        "tables_of": stored,
        "page": page,
    }
    return render(request, "chat/tables.html", context)


def _pack(request: HttpRequest, name: str) -> Pack:
    """Without a name, it is the pack of the person's latest chat."""
    packs = Pack.objects.open_to(request.user)
    if name:
        return get_object_or_404(packs, name=name)
    latest = own_chats(request).order_by("pk").values_list("pack", flat=True).last()
    usual = packs.filter(pk=latest or 0).first() or packs.filter(name=BUILT_IN_PACK).first()
    if found := usual or packs.first():
        return found
    raise Http404


@lru_cache(maxsize=16)
def _shown(pack: engine.Pack, service: str) -> list[tuple[list[str], str]]:
    """Return each row's cells, and the text that the filter searches: as shown and as stored."""
    phrases, columns = Phrases(pack, service), pack.columns.get(service, ())
    rows = []
    for row in pack.tables.get(service, ()):
        cells = [phrases.value(column, row.get(column, "")) for column in columns]
        rows.append((cells, " ".join([*cells, *row.values()]).casefold()))
    return rows
