"""Which conversations and turns a person may read."""

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest

from evaluation.conversations.models import Conversation, ConversationQuerySet, Turn, TurnQuerySet
from evaluation.studies.models import Item
from evaluation.studies.secrecy import blind_studies, telling_runs
from portal.accounts import person_of

SAVED_AS_SECRET = "Your judgement is saved. A study has opened on these turns, so they are hidden."


def own_chats(request: HttpRequest) -> ConversationQuerySet:
    """Not those of live tasks, whose pages would name the system."""
    mine = Conversation.objects.owned_by(person_of(request))
    return mine.filter(in_study=False)


def readable_turns(request: HttpRequest) -> TurnQuerySet:
    """Annotators read every turn that no study keeps secret. A visitor reads only their own."""
    turns = Turn.objects.done().select_related("conversation")
    if request.user.is_authenticated:
        return without_secrets(turns, request)
    return turns.filter(conversation__in=own_chats(request))


def judgeable_turns(request: HttpRequest) -> TurnQuerySet:
    """The turns that an account may save a judgement of, even if it can no longer read them."""
    turns = Turn.objects.done().select_related("conversation")
    return turns if request.user.is_staff else turns.filter(conversation__in_study=False)


def secret_runs(request: HttpRequest) -> set[int]:
    return set() if request.user.is_staff else telling_runs()


def without_secrets(turns: TurnQuerySet, request: HttpRequest) -> TurnQuerySet:
    if request.user.is_staff:
        return turns
    items = Item.objects.filter(conversation=OuterRef("conversation"), study__in=blind_studies())
    is_own = Q(conversation__owner__user=request.user)
    shown = turns.filter(is_own | ~Exists(items), conversation__in_study=False)
    return shown.exclude(conversation__run__in=telling_runs())
