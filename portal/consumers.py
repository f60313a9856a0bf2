"""The chat socket. It stores messages and shows turns; workers do the answering."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import OperationalError
from django.http import QueryDict
from django.http.request import split_domain_port, validate_host
from django.template.loader import render_to_string

from dialogue_engine.errors import InputError
from evaluation.conversations import services
from evaluation.conversations.events import announce, group_name
from evaluation.conversations.models import Conversation, Turn
from evaluation.conversations.tasks import wake_a_worker
from portal import throttle
from portal.accounts import request_with
from portal.cards import booking_cards
from portal.chats import find_chat
from portal.faults import CANNOT_SAVE, is_full_disk
from portal.inspector import inspect_turn
from portal.revocation import session_group, user_group, why_signed_out
from portal.transcript import transcript

T = TypeVar("T")

_CHECK_EVERY_SECONDS = 4
# htmx connects again after this close code.
_TRY_AGAIN = 1013
# And never after this one.
_ENDED = 4403

logger = logging.getLogger(__name__)


class Incoming(msgspec.Struct):
    message: str = ""
    key: str | None = None
    retry: int | None = None
    # The index of the turn whose button sent it.
    answers: int | None = None


async def in_thread(work: Callable[..., T], *args: object) -> T:
    """In a pool, as on Channels' one shared thread a slow query would stall every socket."""
    result: T = await database_sync_to_async(work, thread_sensitive=False)(*args)
    return result


class ChatConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    conversation: Conversation
    _watcher: asyncio.Task[None] | None = None
    _has_ended = False

    async def connect(self) -> None:
        headers = dict(self.scope["headers"])
        self._cookies = headers.get(b"cookie", b"").decode("latin-1")
        if not _is_our_origin(headers) or not await in_thread(self._find):
            await self.close()
            return
        # The status that the page shows for each turn, by its index.
        self._shown: dict[int, str] = {}
        self._showing = asyncio.Lock()
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        await self._show(whole=True)
        self._watcher = asyncio.create_task(self._watch())

    async def disconnect(self, code: int) -> None:
        if self._watcher:
            self._watcher.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not await self._is_allowed():
            return
        incoming = Incoming()
        try:
            incoming = _read(text_data or "")
            await in_thread(self._take, incoming)
        except InputError as error:
            await self._refuse(incoming, str(error))
        except OperationalError as error:
            if not is_full_disk(error):
                raise  # The page connects again, and sends the message again.
            await self._refuse(incoming, CANNOT_SAVE)
        else:
            await self._show()

    async def _refuse(self, incoming: Incoming, reason: str) -> None:
        await self.send(render_to_string("chat/notice.html", {"text": reason, "key": incoming.key}))

    async def turn_changed(self, event: dict[str, Any]) -> None:
        if not self._has_ended and self._shown.get(event["index"]) != event["status"]:
            await self._show()

    async def turn_drafted(self, event: dict[str, Any]) -> None:
        if not self._has_ended and self._shown.get(event["index"]) == Turn.Status.WAITING:
            await self.send(render_to_string("chat/draft.html", event))

    async def access_changed(self, event: dict[str, Any]) -> None:
        await self._is_allowed()

    async def _is_allowed(self) -> bool:
        """Close the socket, with the reason, if the sign-in that opened it has ended."""
        if not self._has_ended and self._user.is_authenticated:
            reason = await in_thread(why_signed_out, self._user, self._cookies)
            if reason and not self._has_ended:
                self._has_ended = True
                await self.close(_ENDED, reason)
        return not self._has_ended

    def _find(self) -> bool:
        request, key = request_with(self._cookies), self.scope["url_route"]["kwargs"]["key"]
        try:
            self.conversation = find_chat(request, key, QueryDict(self.scope["query_string"]))
        except InputError:
            return False
        self._user, self.groups = request.user, [group_name(key)]
        if request.user.is_authenticated:
            session = request.session.session_key or ""
            self.groups += [user_group(request.user), session_group(session)]
        return True

    def _take(self, incoming: Incoming) -> None:
        address = (self.scope.get("client") or [""])[0]
        throttle.check("messages", address)
        if self.conversation.pk is None:
            throttle.check("conversations", address)
            turn = services.send_first(self.conversation, incoming.message, incoming.key)
            self.conversation = turn.conversation
        elif incoming.retry is None:
            turn = services.send(
                self.conversation, incoming.message, incoming.key, incoming.answers
            )
        else:
            turn = services.retry(self.conversation, incoming.retry)
        wake_a_worker()
        announce(turn, turn.status)  # For the same conversation in other tabs.

    async def _show(self, whole: bool = False) -> None:
        async with self._showing:
            if html := await in_thread(self._changes, whole):
                await self.send(html)

    def _changes(self, whole: bool) -> str:
        """Render what the database has and the page does not, so nothing is lost or repeated."""
        settled = [index for index, status in self._shown.items() if status == Turn.Status.DONE]
        user, chat = self._user, self.conversation
        if chat.pk is None and chat.owner:  # Another tab may have sent its first message.
            stored = Conversation.objects.owned_by(chat.owner.found()).filter(key=chat.key)
            self.conversation = stored.first() or chat
        turns = transcript(self.conversation, skip=settled)
        turns = [turn for turn in turns if self._shown.get(turn.index) != turn.status]
        if not turns and not whole:
            return ""
        answered = [turn for turn in turns if turn.status == Turn.Status.DONE]
        inspects = answered and not whole and not self.conversation.in_study
        context = {
            "conversation": self.conversation,
            "user": user,
            "fixed": not user.is_authenticated,
            "whole": whole,
            "new": [turn for turn in turns if turn.index not in self._shown],
            "changed": [turn for turn in turns if turn.index in self._shown],
            "bookings": booking_cards(self.conversation) if answered else [],
            "inspected": inspect_turn(answered[-1]) if inspects else None,
        }
        self._shown |= {turn.index: turn.status for turn in turns}
        return render_to_string("chat/update.html", context)

    async def _watch(self) -> None:
        """Make up for a lost task or notice, and in the end give up on a turn that waits."""
        try:
            while not self._has_ended:
                await asyncio.sleep(_CHECK_EVERY_SECONDS)
                if await self._is_allowed() and Turn.Status.WAITING in self._shown.values():
                    await in_thread(services.fail_overdue, self.conversation)
                    await self._show()
                    await in_thread(wake_a_worker)
        except Exception:
            logger.exception("Lost track of %s", self.conversation)
            await self.close(_TRY_AGAIN)


def _read(text: str) -> Incoming:
    try:
        incoming = msgspec.json.decode(text, type=Incoming, strict=False)
    except (msgspec.DecodeError, RecursionError):
        raise InputError("That message could not be read.") from None
    if incoming.key and not (len(incoming.key) <= 64 and incoming.key.isalnum()):
        raise InputError("A message's key is up to 64 letters and digits.")
    return incoming


def _is_our_origin(headers: dict[bytes, bytes]) -> bool:
    """Compare whole origins, port included. Only browsers send one, and only they need to."""
    if b"origin" not in headers:
        return True
    origin, host = headers[b"origin"].decode("latin-1"), headers.get(b"host", b"").decode("latin-1")
    if origin == settings.PORTAL_URL:
        return True
    is_allowed = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return is_allowed and origin == f"http://{host}"
