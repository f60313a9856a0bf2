from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from evaluation.catalog.models import BUILT_IN_PACK, Pack
from evaluation.catalog.services import named_or_usual_system
from evaluation.conversations import services
from evaluation.conversations.models import Conversation, Turn
from evaluation.conversations.tasks import await_answer
from portal import throttle
from portal.accounts import owner_of
from portal.api.values import Name, Request
from portal.replies import act_values
from portal.visibility import own_chats

router = Router()


class NewChat(Request):
    system: Name | None = Field(None, description="Without it, the first that can serve the pack.")
    pack: Name = BUILT_IN_PACK


class Message(Request):
    text: str
    key: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_-]{1,64}$",
        description="Your own id for it. Sent again with the same key, it counts once.",
    )
    answers: int | None = Field(
        None, description="The index of the turn that it answers. Refused unless that is the last."
    )


class Reply(Schema):
    index: int
    status: Turn.Status
    error: str
    utterance: str
    type: str | None
    state: dict[str, dict[str, str]] | None
    acts: list[str]
    values: dict[str, str] = Field(description="By act, such as a read-back's details.")
    response: str | None


class Chat(Schema):
    key: UUID
    system: str
    pack: str
    turns: list[Reply]


@router.post("/chats", response={201: Chat}, summary="Start a chat")
def start(request: HttpRequest, given: NewChat) -> Any:
    throttle.check("conversations", request.META["REMOTE_ADDR"])
    pack = Pack.named(given.pack)
    system = named_or_usual_system(given.system, pack)
    return Status(201, _chat(services.start_chat(system, pack, owner_of(request))))


@router.post("/chats/{uuid:key}/messages", response=Reply, summary="Send a message")
def send(request: HttpRequest, key: UUID, message: Message) -> Any:
    """Waits for the reply. If its status is `failed`, the same key tries it again."""
    throttle.check("messages", request.META["REMOTE_ADDR"])
    chat = get_object_or_404(own_chats(request), key=key)
    turn = services.send(chat, message.text, message.key, message.answers)
    if turn.status == Turn.Status.FAILED:
        turn = services.retry(chat, turn.index)
    return _reply(await_answer(turn))


@router.get("/chats/{uuid:key}", response=Chat, summary="Read one of your chats")
def read(request: HttpRequest, key: UUID) -> Any:
    return _chat(get_object_or_404(own_chats(request), key=key))


@router.delete("/chats/{uuid:key}", response={204: None}, summary="Delete one of your chats")
def delete(request: HttpRequest, key: UUID) -> Any:
    get_object_or_404(own_chats(request), key=key).delete()
    return Status(204, None)


def _chat(chat: Conversation) -> dict[str, Any]:
    turns = list(map(_reply, chat.turns.order_by("index")))
    return {"key": chat.key, "system": chat.pin.system, "pack": str(chat.pack), "turns": turns}


def _reply(turn: Turn) -> dict[str, Any]:
    told = {name: getattr(turn.record, name) for name in ("utterance", "type", "state", "response")}
    told["acts"] = list(map(str, turn.record.acts or ()))
    told["values"] = act_values(turn.record)
    return {"index": turn.index, "status": turn.status, "error": turn.error} | told
