from functools import cache, lru_cache

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from dialogue_engine.packs import pack as engine
from dialogue_engine.packs import stock
from dialogue_engine.packs.phrases import Phrases
from evaluation.catalog.builtins import is_built_in
from evaluation.catalog.models import BUILT_IN_PACK, Pack
from portal.visibility import own_chats

_PAGE = 50
_MOST_WORDS = 20


@require_safe
def tables(request: HttpRequest, name: str = "") -> HttpResponse:
    stored = _pack(request, name)
    pack = stored.load()
    service = request.GET.get("service") or next(iter(stock.services(pack)))
    if service not in pack.schema:
        raise Http404
    wanted = request.GET.get("q", "").casefold().replace(",", " ").split()[:_MOST_WORDS]
    phrases, columns = Phrases(pack, service), _columns(pack, service, request.user.is_staff)
    shown = _shown(pack, service, columns)
    rows = [cells for cells, text in shown if all(word in text for word in wanted)]
    page = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    context = {
        "pack": stored,
        "packs": Pack.objects.open_to(request.user),
        "about": pack.settings,
        "tabs": {each: Phrases(pack, each).plural for each in stock.services(pack)},
        "service": pack.schema[service],
        "columns": [phrases.label(column) for column in columns],
        "rows": page,
        "tables_of": stored,
        "page": page,
        "can_replace": not is_built_in(stored),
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


def _columns(pack: engine.Pack, service: str, is_owner: bool) -> tuple[str, ...]:
    """Only those who keep the pack see its bookkeeping."""
    private = [s for s, about in pack.service(service).slots.items() if about.kind == "bookkeeping"]
    public = [slot for slot in pack.columns.get(service, ()) if slot not in private]
    return (*public, *private) if is_owner else tuple(public)


@lru_cache(maxsize=16)
def _shown(
    pack: engine.Pack, service: str, columns: tuple[str, ...]
) -> list[tuple[list[str], str]]:
    """Return each row's cells, and the text that the filter searches: as shown and as stored."""
    spelt, rows = cache(Phrases(pack, service).value), []
    for row in pack.tables.get(service, ()):
        if engine.RETIRED not in row:
            stored = [row.get(column, "") for column in columns]
            cells = list(map(spelt, columns, stored))
            rows.append((cells, " ".join([*cells, *stored]).casefold()))
    return rows
