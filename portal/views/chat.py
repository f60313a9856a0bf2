from uuid import UUID

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dialogue_engine.errors import InputError
from dialogue_engine.packs.phrases import Phrases, listing
from evaluation.annotation import services as annotation
from evaluation.catalog.models import BUILT_IN_PACK, Pack, System
from evaluation.catalog.services import system_for
from evaluation.conversations import services
from evaluation.conversations.models import Turn
from portal import throttle
from portal.accounts import account, owner_of
from portal.inspector import inspect_turn
from portal.transcript import transcript
from portal.visibility import own_chats, readable_turns

_EARLIER_CHATS = 30


@require_safe
def chat(request: HttpRequest, key: UUID | None = None) -> HttpResponse:
    mine = own_chats(request).order_by("-pk")
    conversation = get_object_or_404(mine, key=key) if key else mine.first()
    systems = list(System.objects.open_to(request.user))
    packs = list(Pack.objects.open_to(request.user))
    if conversation is None:
        packs.sort(key=lambda pack: pack.name != BUILT_IN_PACK)
        offered = next(((s, pack) for pack in packs if (s := system_for(pack, systems))), None)
        if not offered:
            return render(request, "chat/closed.html")
        throttle.check("conversations", request.META["REMOTE_ADDR"])
        conversation = services.start_chat(*offered, owner_of(request))
    assert conversation.pack is not None
    pack, turns = conversation.pack.load(), transcript(conversation, request.user)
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
    systems = list(System.objects.open_to(request.user))
    packs = Pack.objects.open_to(request.user)
    pack = next((p for p in packs if p.name == request.POST.get("pack")), None)
    system = next((s for s in systems if s.name == request.POST.get("system")), None)
    if pack and not request.POST.get("system"):
        system = system_for(pack, systems)
    throttle.check("conversations", request.META["REMOTE_ADDR"])
    try:
        if system is None or pack is None:
            raise InputError("That system or pack is not open to you.")
        return redirect("chat", services.start_chat(system, pack, owner_of(request)).key)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")


@require_POST
def delete_chat(request: HttpRequest, key: UUID) -> HttpResponse:
    get_object_or_404(own_chats(request), key=key).delete()
    messages.success(request, "The conversation is deleted, with its ratings and bookings.")
    return redirect("home")


@require_safe
def inspector(request: HttpRequest, pk: int) -> HttpResponse:
    turn = get_object_or_404(readable_turns(request), pk=pk)
    return render(request, "turns/inspector.html", {"inspected": inspect_turn(turn)})


@require_POST
def rate(request: HttpRequest, pk: int) -> HttpResponse:
    turn = get_object_or_404(Turn.objects.done().filter(conversation__in=own_chats(request)), pk=pk)
    try:
        rating = int(request.POST.get("rating", ""))
        annotation.rate(turn, account(request) if request.user.is_authenticated else None, rating)
    except ValueError:
        return HttpResponseBadRequest("A rating is a whole number from 1 to 5.")
    return render(request, "chat/rating.html", {"turn": turn, "rating": rating})
