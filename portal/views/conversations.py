"""A run's conversations: listing, searching and filtering them, and reading one."""

from typing import Any, NamedTuple

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from dialogue_engine.dialogue import Dialogue
from evaluation.conversations.models import Conversation
from evaluation.runs.finding import fields_of, find
from evaluation.runs.models import Run
from portal.accounts import researcher_required

_PAGE = 40


class ConversationFilter(forms.Form):
    q = forms.CharField(label="Words or a tool", required=False, max_length=200)
    field = forms.ChoiceField(required=False)
    value = forms.CharField(label="Its value", required=False, max_length=200)

    def __init__(self, run: Run, data: Any) -> None:
        super().__init__(data, label_suffix="")
        sample = run.conversations.order_by("pk").values_list("gold__record", flat=True)[:50]
        names = dict.fromkeys([*(n for d in sample for n in fields_of(d)), data.get("field", "")])
        self.fields["field"].choices = [("", "any"), *((n, n) for n in names if n)]  # type: ignore[attr-defined]


class Listed(NamedTuple):
    conversation: Conversation
    dialogue: Dialogue


@researcher_required
def conversations(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.done().for_listing(), pk=pk)
    form = ConversationFilter(run, request.GET)
    found = find(run, *form.cleaned_data.values()) if form.is_valid() else []
    page = Paginator(found, _PAGE).get_page(request.GET.get("page"))
    stored = run.conversations.select_related("gold").in_bulk(list(page))
    rows = [Listed(stored[number], stored[number].gold.record) for number in page]  # type: ignore[union-attr]
    context = {"run": run, "form": form, "page": page, "rows": rows}
    context["has_outcomes"] = any(row.dialogue.outcome is not None for row in rows)
    return render(request, "runs/conversations.html", context)


@researcher_required
def conversation(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.for_listing(), pk=pk)
    own = get_object_or_404(run.conversations.select_related("gold"), pk=number)
    assert own.gold is not None
    context = {
        "run": run,
        "queue": f"run-{pk}",
        "conversation": own,
        "dialogue": own.gold.record,
        "fields": fields_of(own.gold.record),
        "turns": own.turns.order_by("index"),
    }
    return render(request, "runs/conversation.html", context)
