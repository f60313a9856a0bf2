"""A visitor's side of a chat: starting one, sending a message, and trying a turn again."""

from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from dialogue_engine import dialogue
from dialogue_engine.errors import InputError
from evaluation.catalog.models import Pack, System
from evaluation.conversations.models import PATIENCE, Conversation, Turn
from evaluation.jobs.models import BusyError
from evaluation.people.models import Person

MAX_MESSAGE_LENGTH = 1000
MAX_TURNS = 200
MAX_WAITING = 5
# In all conversations together. More than this would not be answered in time anyway.
MAX_QUEUE = 500

CLOSED = "This chat's pack or system is no longer open to visitors. Please start a new chat."
DELETED = "This conversation has been deleted. Start a new one."


def draft_chat(
    system: System, pack: Pack, owner: Person | None, key: UUID | None = None
) -> Conversation:
    """Return a chat that is not stored until its first message, and nor is a new owner."""
    system.check_serves_pack(pack)
    made_of = {"system": system, "pin": system.pin(), "pack": pack}
    return Conversation(key=key or uuid4(), owner=owner, in_study=False, **made_of)


def start_chat(
    system: System, pack: Pack, owner: Person | None = None, in_study: bool = False
) -> Conversation:
    chat = draft_chat(system, pack, owner.stored() if owner else None)
    chat.in_study = in_study
    chat.save()
    return chat


@transaction.atomic
def send_first(draft: Conversation, text: str, message_key: str | None) -> Turn:
    """Store a draft along with its first message, unless another tab has stored it already."""
    assert draft.owner is not None
    owner = draft.owner.stored()
    fields = {"system": draft.system, "pin": draft.pin, "pack": draft.pack, "owner": owner}
    chat, _ = Conversation.objects.get_or_create(fields, key=draft.key)
    if chat.owner_id != owner.pk:
        raise InputError("This is not your conversation.")
    return send(chat, text, message_key)


def send(
    conversation: Conversation,
    text: str,
    message_key: str | None = None,
    answers: int | None = None,
) -> Turn:
    """Store a message for a worker to answer. The same key gives the same turn again.

    A message that `answers` a turn, given by its index, is taken only while that is the latest.
    """
    if len(text := text.strip()) > MAX_MESSAGE_LENGTH:
        raise InputError(
            f"That message has {len(text):,} characters; the limit is {MAX_MESSAGE_LENGTH:,}."
        )
    # Control characters and halves of surrogate pairs are not text.
    text = "".join(c for c in text if c in "\n\t" or not (c < " " or "\ud800" <= c <= "\udfff"))
    if not text.strip():
        raise InputError("Type a message first.")
    with transaction.atomic():
        _lock(conversation)
        earlier = list(conversation.turns.values_list("message_key", "status"))
        if message_key and any(key == message_key for key, _ in earlier):
            return conversation.turns.get(message_key=message_key)
        if answers is not None and answers != len(earlier) - 1:
            raise InputError("That question has been answered already, so nothing was sent.")
        if len(earlier) >= MAX_TURNS:
            raise InputError(f"A conversation can have {MAX_TURNS} turns. Please start a new one.")
        if sum(status == Turn.Status.WAITING for _, status in earlier) >= MAX_WAITING:
            raise InputError("Please wait for the replies before you send more.")
        if Turn.objects.waiting().count() >= MAX_QUEUE:
            raise BusyError("The portal has too many messages waiting. Please try again shortly.")
        return conversation.turns.create(
            index=len(earlier),
            record=dialogue.Turn(text),
            message_key=message_key,
            queued=timezone.now(),
        )


def retry(conversation: Conversation, index: int) -> Turn:
    """Queue a failed turn again, unless a later one has been answered without it."""
    with transaction.atomic():
        _lock(conversation)
        if not 0 <= index < conversation.turns.count():
            raise InputError("There is no such turn.")
        if conversation.turns.filter(~Q(status=Turn.Status.FAILED), index__gt=index).exists():
            raise InputError("The conversation has moved on. Please send that message again.")
        conversation.turns.filter(index=index, status=Turn.Status.FAILED).update(
            status=Turn.Status.WAITING, queued=timezone.now(), touched=None, attempts=0, error=""
        )
        return conversation.turns.get(index=index)


def fail_overdue(conversation: Conversation) -> None:
    waiting, long_ago = conversation.turns.waiting(), timezone.now() - PATIENCE
    if waiting.filter(touched__gte=long_ago).exists():
        return  # A worker is on it, perhaps fetching a model for its first use.
    waiting.filter(queued__lt=long_ago).update(
        status=Turn.Status.FAILED, error="No worker answered in time."
    )


def _lock(conversation: Conversation) -> None:
    rows = Conversation.objects.select_for_update(no_key=True, of=["self"])
    opened = ("system__is_public", "pack__is_public", "owner__token")
    rows = rows.select_related("system", "pack", "owner").only("in_study", *opened)
    if (current := rows.filter(pk=conversation.pk).first()) is None:
        raise InputError(DELETED)
    if current.owner_id != conversation.owner_id:
        raise InputError("This conversation has moved to another sign-in. Please reload the page.")
    if current.is_closed:
        raise InputError(CLOSED)
