"""Finding the chat that a page or a socket asks for: a stored one, or a draft of a new one."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.utils.http import urlencode

from dialogue_engine.errors import InputError
from evaluation.catalog.models import BUILT_IN_PACK, Pack, System
from evaluation.catalog.services import system_for
from evaluation.conversations.models import Conversation
from evaluation.conversations.services import draft_chat
from portal.accounts import owner_of, person_of


def find_chat(request: HttpRequest, key: UUID, query: Mapping[str, Any]) -> Conversation:
    """A draft's address has its system and pack in the query, as nothing of it is stored."""
    owner, stored = person_of(request), Conversation.objects.filter(key=key).first()
    if stored and owner.pk and stored.owner_id == owner.pk:
        return stored
    if (owner.user_id or owner.token) and not stored and "pack" in query:
        return new_draft(request, query["pack"], query.get("system", ""), key)
    raise InputError("This conversation has been deleted, or you are no longer signed in to it.")


def new_draft(
    request: HttpRequest, pack_name: str = "", system_name: str = "", key: UUID | None = None
) -> Conversation:
    """Without a name, it takes the first pack or system that will do."""
    systems = [s for s in System.objects.open_to(request.user) if system_name in ("", s.name)]
    packs = [p for p in Pack.objects.open_to(request.user) if pack_name in ("", p.name)]
    for pack in sorted(packs, key=lambda pack: pack.name != BUILT_IN_PACK):
        if system := system_for(pack, systems):
            return draft_chat(system, pack, owner_of(request), key)
    if packs and systems:
        systems[0].check_serves_pack(packs[0])
    raise InputError("That system or pack is not open to you.")


def query_of(chat: Conversation) -> str:
    """Return what `find_chat` needs after the chat's key in an address."""
    return "" if chat.pk else "?" + urlencode({"system": str(chat.system), "pack": str(chat.pack)})
