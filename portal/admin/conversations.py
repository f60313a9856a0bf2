from typing import Any

from django.contrib import admin
from django.db.models import Avg, Count, Exists, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.template.loader import render_to_string

from evaluation.annotation.models import Judgement, Selection
from evaluation.annotation.services import said_in_passing
from evaluation.conversations.models import Chat, Turn
from portal.admin.base import RecordAdmin


@admin.register(Chat)
class ChatAdmin(RecordAdmin):
    list_display = ("__str__", "system", "pack", "messages", "mean_rating", "created")
    list_filter = ("system",)
    fields = ("system", "pack", "created", "transcript")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Chat]:
        chats = (
            Chat.objects.filter(run=None).select_related("system", "pack").defer("pack__content")
        )
        # Subqueries, which are worked out for one page's chats and not for all.
        turns = Turn.objects.filter(conversation=OuterRef("pk")).values("conversation")
        return chats.filter(Exists(turns)).annotate(
            size=Subquery(turns.annotate(size=Count("pk")).values("size")),
            rating=Subquery(turns.annotate(mean=Avg("judgements__rating")).values("mean")),
        )

    @admin.display(ordering="size")
    def messages(self, chat: Chat) -> int:
        return getattr(chat, "size", 0)

    @admin.display(ordering="rating")
    def mean_rating(self, chat: Chat) -> str:
        rating = getattr(chat, "rating", None)
        return f"{rating:.1f}" if rating else "none"

    def transcript(self, chat: Chat) -> str:
        turns = chat.turns.order_by("index").prefetch_related(said_in_passing())
        return render_to_string("admin/transcript.html", {"turns": turns})


@admin.register(Judgement)
class JudgementAdmin(RecordAdmin):
    """Those from chats and queues. A study and a batch show theirs on their own pages."""

    list_display = ("utterance", "by", "source", "rating", "state_right", "acts_right", "updated")
    list_filter = ("author__user", "source", "rating")
    fields = ("utterance", "response", "source", "verdict")
    empty_value_display = "none"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Judgement]:
        return Judgement.objects.in_passing().select_related("turn", "author__user")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list revisions and assignments, which have no pages."""
        return [str(each) for each in objs], {"judgements": len(objs)}, set(), []

    def utterance(self, judgement: Judgement) -> str:
        return str(judgement.turn.record.utterance) if judgement.turn else ""

    def response(self, judgement: Judgement) -> str:
        record = judgement.turn.record if judgement.turn else None
        return str(record.response or record.delexicalised or "") if record else ""

    def verdict(self, judgement: Judgement) -> str:
        return render_to_string("turns/judgement.html", {"judgement": judgement})


@admin.register(Selection)
class SelectionAdmin(RecordAdmin):
    list_display = fields = ("name", "created")
