"""The chat socket. It stores messages and shows turns; workers do the answering."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.template.loader import render_to_string

from dialogue_engine.errors import InputError
from evaluation.conversations import services
from evaluation.conversations.events import announce, group_name
from evaluation.conversations.models import Conversation, Turn
from evaluation.conversations.tasks import wake_a_worker
from portal import throttle
from portal.accounts import owner_key
from portal.inspector import inspect_turn
from portal.transcript import transcript

T = TypeVar("T")

_CHECK_EVERY_SECONDS = 4
# htmx connects again after this close code.
_TRY_AGAIN = 1013

logger = logging.getLogger(__name__)


class Incoming(msgspec.Struct):
    message: str = ""
    key: str | None = None
    retry: int | None = None


async def in_thread(work: Callable[..., T], *args: object) -> T:
    """In a pool, as on Channels' one shared thread a slow query would stall every socket."""
    result: T = await database_sync_to_async(work, thread_sensitive=False)(*args)
    return result


class ChatConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    conversation: Conversation
    _watcher: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        found = await in_thread(self._find)
        if not found or not _is_our_origin(dict(self.scope["headers"])):
            await self.close()
            return
        self.conversation = found
        # The status that the page shows for each turn, by its index.
        self._shown: dict[int, str] = {}
        self._showing = asyncio.Lock()
        self.groups = [group_name(found.pk)]
        await self.channel_layer.group_add(self.groups[0], self.channel_name)
        await self.accept()
        await self._show(whole=True)
        self._watcher = asyncio.create_task(self._watch())

    async def disconnect(self, code: int) -> None:
        if self._watcher:
            self._watcher.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        incoming = Incoming()
        try:
            incoming = _read(text_data or "")
            await in_thread(self._take, incoming)
        except InputError as error:
            await self.send(
                render_to_string("chat/notice.html", {"text": error, "key": incoming.key})
            )
        else:
            await self._show()

    async def turn_changed(self, event: dict[str, Any]) -> None:
        if self._shown.get(event["index"]) != event["status"]:
            await self._show()

    def _find(self) -> Conversation | None:
        owner = owner_key(self.scope["user"], self.scope["session"])
        key = self.scope["url_route"]["kwargs"]["key"]
        return Conversation.objects.owned_by(owner).filter(key=key).first()

    def _take(self, incoming: Incoming) -> None:
        throttle.check("messages", (self.scope.get("client") or [""])[0])
        if incoming.retry is None:
            turn = services.send(self.conversation, incoming.message, incoming.key)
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
        user = self.scope["user"]
        turns = transcript(self.conversation, user, skip=settled)
        turns = [turn for turn in turns if self._shown.get(turn.index) != turn.status]
        if not turns and not whole:
            return ""
        answered = [turn for turn in turns if turn.status == Turn.Status.DONE]
        inspects = answered and not whole and not self.conversation.in_study
        context = {
            "conversation": self.conversation,
            "user": user,
            "whole": whole,
            "new": [turn for turn in turns if turn.index not in self._shown],
            "changed": [turn for turn in turns if turn.index in self._shown],
            "inspected": inspect_turn(answered[-1]) if inspects else None,
        }
        self._shown |= {turn.index: turn.status for turn in turns}
        return render_to_string("chat/update.html", context)

    async def _watch(self) -> None:
        """While a turn waits, make up for a lost task or notice, and give up in the end."""
        try:
            while True:
                await asyncio.sleep(_CHECK_EVERY_SECONDS)
                if Turn.Status.WAITING in self._shown.values():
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
