"""Which conversations and turns a person may read."""

from django.http import HttpRequest

from evaluation.conversations.models import Conversation, ConversationQuerySet, Turn, TurnQuerySet
from portal.accounts import owner_key


def own_chats(request: HttpRequest) -> ConversationQuerySet:
    return Conversation.objects.owned_by(owner_key(request.user, request.session))


def readable_turns(request: HttpRequest) -> TurnQuerySet:
    """Annotators read every turn. A visitor reads only their own."""
    turns = Turn.objects.done().select_related("conversation")
    if request.user.is_authenticated:
        return turns
    return turns.filter(conversation__in=own_chats(request))
