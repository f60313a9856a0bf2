"""A chat's turns as its page shows them."""

from collections.abc import Sequence

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import OuterRef, Subquery

from evaluation.annotation.models import Judgement
from evaluation.conversations.models import Conversation, Turn


def transcript(
    conversation: Conversation, user: User | AnonymousUser, skip: Sequence[int] = ()
) -> list[Turn]:
    """Return the turns in order, each with this person's own `rating` of it."""
    if conversation.pk is None:
        return []
    mine = Judgement.objects.filter(turn=OuterRef("pk"), annotator=user.pk).values("rating")
    turns = conversation.turns.exclude(index__in=skip).order_by("index")
    return list(turns.annotate(rating=Subquery(mine)))
