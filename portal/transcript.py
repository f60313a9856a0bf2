"""A chat's turns as its page shows them."""

from collections.abc import Sequence

from evaluation.annotation.models import Judgement
from evaluation.conversations.models import Conversation, Turn
from portal.cards import offered_cards


def transcript(conversation: Conversation, skip: Sequence[int] = ()) -> list[Turn]:
    """Return the turns in order, each with its `cards` and its owner's `rating` of it."""
    if conversation.pk is None or conversation.pack is None:
        return []
    turns = list(conversation.turns.exclude(index__in=skip).order_by("index"))
    if not any(turn.status == Turn.Status.DONE for turn in turns):
        return turns
    own = Judgement.objects.in_passing().filter(
        conversation=conversation, author=conversation.owner_id
    )
    ratings = dict(own.values_list("turn", "rating"))
    # An open socket's copy of the pack may be a version behind.
    conversation.pack.refresh_from_db(fields=["digest", "version"])
    for turn in turns:
        turn.rating = ratings.get(turn.pk)  # type: ignore[attr-defined]
        pack = conversation.pack.load(turn.answered)
        turn.cards = offered_cards(turn.record, pack)  # type: ignore[attr-defined]
        is_latest = turn is turns[-1] and turn.index > max(skip, default=-1)
        turn.awaits_yes = is_latest and turn.is_read_back  # type: ignore[attr-defined]
    return turns
