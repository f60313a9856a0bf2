from uuid import UUID

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from dialogue_engine.errors import InputError
from dialogue_engine.packs.phrases import Phrases, listing
from evaluation.annotation import services as annotation
from evaluation.catalog.models import Pack, System
from evaluation.conversations import services
from evaluation.conversations.models import Turn
from portal.accounts import person_of
from portal.cards import booking_cards
from portal.chats import find_chat, new_draft, query_of
from portal.inspector import inspect_turn
from portal.transcript import transcript
from portal.visibility import own_chats, readable_turns

_EARLIER_CHATS = 30


@require_safe
def chat(request: HttpRequest, key: UUID | None = None) -> HttpResponse:
    try:
        if key:
            conversation = find_chat(request, key, request.GET)
        else:
            conversation = own_chats(request).order_by("pk").last() or new_draft(request)
    except InputError:
        if not key:
            return render(request, "chat/closed.html")
        if "pack" in request.GET:  # A draft's address, from another browser or another day.
            return redirect("home")
        raise Http404 from None
    if conversation.in_study:
        raise Http404
    assert conversation.pack is not None
    pack, turns = conversation.pack.load(), transcript(conversation)
    answered = [turn for turn in turns if turn.status == Turn.Status.DONE]
    opening = Turn.objects.filter(conversation=OuterRef("pk"), index=0).values("record")
    earlier = (
        own_chats(request)
        .annotate(opening=Subquery(opening), size=Count("turns"))
        .filter(size__gt=0)
    )
    context = {
        "conversation": conversation,
        "turns": turns,
        "bookings": booking_cards(conversation),
        "tables_of": None if conversation.is_closed else conversation.pack,
        "inspected": inspect_turn(answered[-1]) if answered else None,
        "about": pack.settings,
        "topics": listing([Phrases(pack, service).plural for service in pack.schema]),
        "systems": System.objects.open_to(request.user),
        "packs": Pack.objects.open_to(request.user),
        "query": query_of(conversation),
        "closed": services.CLOSED if conversation.is_closed else "",
        "fixed": not request.user.is_authenticated,
        "earlier": earlier.order_by("-pk")[:_EARLIER_CHATS],
    }
    return render(request, "chat/chat.html", context)


@require_safe
def access(request: HttpRequest, key: UUID) -> HttpResponse:
    """Say why a socket is refused. A browser hides that from the page, which would try for ever."""
    try:
        find_chat(request, key, request.GET)
    except InputError as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=403)
    return HttpResponse(status=204)


@require_POST
def new_chat(request: HttpRequest) -> HttpResponse:
    try:
        draft = new_draft(request, request.POST.get("pack", ""), request.POST.get("system", ""))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")
    return redirect(reverse("chat", args=[draft.key]) + query_of(draft))


@require_POST
def delete_chat(request: HttpRequest, key: UUID) -> HttpResponse:
    if not own_chats(request).filter(key=key).delete()[0] and "draft" not in request.POST:
        raise Http404
    messages.success(request, "The conversation is deleted, with its ratings and bookings.")
    return redirect("home")


@require_safe
def inspector(request: HttpRequest, pk: int) -> HttpResponse:
    turn = get_object_or_404(readable_turns(request), pk=pk)
    context = {"inspected": inspect_turn(turn), "fixed": not request.user.is_authenticated}
    return render(request, "turns/inspector.html", context)


@require_POST
def rate(request: HttpRequest, pk: int) -> HttpResponse:
    turn = get_object_or_404(Turn.objects.done().filter(conversation__in=own_chats(request)), pk=pk)
    try:
        rating = int(request.POST.get("rating", ""))
        annotation.rate(turn, person_of(request), rating)
    except ValueError:
        return HttpResponseBadRequest("A rating is a whole number from 1 to 5.")
    return render(request, "chat/rating.html", {"turn": turn, "rating": rating})
