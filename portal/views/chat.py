from uuid import UUID

from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dialogue_engine.errors import InputError
from dialogue_engine.packs.phrases import Phrases, listing
from evaluation.annotation import services as annotation
from evaluation.catalog.models import BUILT_IN_PACK, DEFAULT_SYSTEM, Pack, System
from evaluation.conversations import services
from evaluation.conversations.models import Conversation, ConversationQuerySet, Turn
from portal.accounts import account, owner_key, owner_of
from portal.inspector import inspect_turn
from portal.transcript import transcript

_EARLIER_CHATS = 30


def _mine(request: HttpRequest) -> ConversationQuerySet:
    return Conversation.objects.owned_by(owner_key(request.user, request.session))


def _systems(request: HttpRequest) -> list[System]:
    usable = Q() if request.user.is_authenticated else Q(is_public=True)
    return list(System.objects.filter(usable).select_related("tracker", "policy", "responder"))


@require_safe
def chat(request: HttpRequest, key: UUID | None = None) -> HttpResponse:
    mine = _mine(request).order_by("-pk")
    conversation = get_object_or_404(mine, key=key) if key else mine.first()
    systems, packs = _systems(request), list(Pack.objects.open_to(request.user))
    if conversation is None:
        offered = [(s, p) for s in systems for p in packs if s.can_serve(p.services)]
        offered.sort(
            key=lambda pair: (pair[0].name != DEFAULT_SYSTEM, pair[1].name != BUILT_IN_PACK)
        )
        if not offered:
            return render(request, "chat/closed.html")
        conversation = services.start_chat(*offered[0], owner_of(request))
    assert conversation.pack is not None
    pack, turns = conversation.pack.load(), transcript(conversation, request.user)
    answered = [turn for turn in turns if turn.status == Turn.Status.DONE]
    opening = Turn.objects.filter(conversation=OuterRef("pk"), index=0).values("record")
    earlier = (
        _mine(request).annotate(opening=Subquery(opening), size=Count("turns")).filter(size__gt=0)
    )
    context = {
        "conversation": conversation,
        "turns": turns,
        "inspected": inspect_turn(answered[-1]) if answered else None,
        "about": pack.settings,
        "topics": listing([Phrases(pack, service).plural for service in pack.schema]),
        "systems": systems,
        "packs": packs,
        "earlier": earlier.order_by("-pk")[:_EARLIER_CHATS],
    }
    return render(request, "chat/chat.html", context)


@require_POST
def new_chat(request: HttpRequest) -> HttpResponse:
    system = next((s for s in _systems(request) if s.name == request.POST.get("system")), None)
    packs = Pack.objects.open_to(request.user)
    pack = next((p for p in packs if p.name == request.POST.get("pack")), None)
    try:
        if system is None or pack is None:
            raise InputError("That system or pack is not open to you.")
        return redirect("chat", services.start_chat(system, pack, owner_of(request)).key)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")


@require_POST
def delete_chat(request: HttpRequest, key: UUID) -> HttpResponse:
    get_object_or_404(_mine(request), key=key).delete()
    messages.success(request, "The conversation is deleted, with its ratings and bookings.")
    return redirect("home")


@require_safe
def inspector(request: HttpRequest, pk: int) -> HttpResponse:
    """Annotators read every turn. A visitor reads only their own."""
    turns = Turn.objects.done().select_related("conversation")
    if not request.user.is_authenticated:
        turns = turns.filter(conversation__in=_mine(request))
    return render(
        request,
        "turns/inspector.html",
        {"inspected": inspect_turn(get_object_or_404(turns, pk=pk))},
    )


@require_POST
def rate(request: HttpRequest, pk: int) -> HttpResponse:
    turn = get_object_or_404(Turn.objects.done().filter(conversation__in=_mine(request)), pk=pk)
    try:
        rating = int(request.POST.get("rating", ""))
        annotation.rate(turn, account(request) if request.user.is_authenticated else None, rating)
    except ValueError:
        return HttpResponseBadRequest("A rating is a whole number from 1 to 5.")
    return render(request, "chat/rating.html", {"turn": turn, "rating": rating})
