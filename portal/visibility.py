"""Which conversations and turns a person may read."""

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest

from evaluation.conversations.models import Conversation, ConversationQuerySet, Turn, TurnQuerySet
from evaluation.studies.models import Item, Study
from portal.accounts import person_of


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


def secret_runs(request: HttpRequest) -> set[int]:
    """The runs of open studies, in which an annotator could look an item's system up."""
    if request.user.is_staff:
        return set()
    return set(Study.runs.through.objects.filter(study__is_open=True).values_list("run", flat=True))


def without_secrets(turns: TurnQuerySet, request: HttpRequest) -> TurnQuerySet:
    if request.user.is_staff:
        return turns
    items = Item.objects.filter(turn__conversation=OuterRef("conversation"), study__is_open=True)
    is_own = Q(conversation__owner__user=request.user)
    shown = turns.filter(is_own | ~Exists(items), conversation__in_study=False)
    return shown.exclude(conversation__run__in=secret_runs(request))
