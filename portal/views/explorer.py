"""The error explorer, and a run's dialogue beside the gold one."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from dialogue_engine import dialogue
from dialogue_engine import state as states
from dialogue_engine.errors import InputError
from evaluation.annotation.services import said_in_passing, select_turns
from evaluation.catalog.models import CorpusDialogue
from evaluation.conversations.models import Turn
from evaluation.metrics.errors import KINDS
from evaluation.runs.models import Run, SlotError
from portal.accounts import researcher_required

_PAGE = 40
_SIDES = ("gold", "predicted")
_ORIGINS = (("own", "made in the turn"), ("inherited", "inherited"), ("all", "both"))


class ErrorFilter(forms.Form):
    service = forms.ChoiceField(label="Domain", required=False)
    slot = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(choices=[("", "any"), *zip(KINDS, KINDS, strict=True)], required=False)
    origin = forms.ChoiceField(choices=_ORIGINS, required=False)
    gold = forms.CharField(label="Gold value", required=False)
    predicted = forms.CharField(label="Predicted value", required=False)

    def __init__(self, run: Run, data: Any) -> None:
        super().__init__(data, label_suffix="")
        self._errors_of_run = run.slot_errors.all()
        known = [row.name.partition("-") for row in run.report.tables.get("slots", ())]
        for field, names in (("service", {k[0] for k in known}), ("slot", {k[2] for k in known})):
            self.fields[field].choices = [("", "any"), *((n, n) for n in sorted(names))]  # type: ignore[attr-defined]

    def found(self) -> QuerySet[SlotError]:
        if not self.is_valid():
            return self._errors_of_run.none()
        wanted = {name: value for name, value in self.cleaned_data.items() if value}
        if (origin := wanted.pop("origin", "own")) != "all":
            wanted["is_inherited"] = origin == "inherited"
        values = {f"{side}__iexact": wanted.pop(side) for side in _SIDES if side in wanted}
        return self._errors_of_run.filter(**wanted, **values)

    def describe(self) -> str:
        return " ".join(
            filter(None, (self.cleaned_data[name] for name in ("kind", "service", "slot")))
        )


@researcher_required
def errors(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.done(), pk=pk)
    form = ErrorFilter(run, request.GET)
    found = form.found()
    if request.method == "POST" and form.is_valid():
        ticked = [
            int(each)
            for each in request.POST.getlist("error")
            if each.isdecimal() and not each[18:]
        ]
        takes_all = "all" in request.POST or ("study" in request.POST and not ticked)
        chosen = found if takes_all else found.filter(pk__in=ticked)
        name = f"Errors of run {run}" + (f": {form.describe()}" if form.describe() else "")
        try:
            places = chosen.values_list("dialogue", "index")
            selection = select_turns(name, run, places, is_queue="study" not in request.POST)
            if "study" in request.POST:
                return redirect(
                    reverse(
                        "new_study", args=["review"], query={"source": f"selection-{selection.pk}"}
                    )
                )
            messages.success(request, f"Sent {selection.turns.count():,} turns to the annotators.")
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path())
    page = Paginator(found.order_by("dialogue_id", "index", "pk"), _PAGE).get_page(
        request.GET.get("page")
    )
    golds = CorpusDialogue.objects.in_bulk({error.dialogue_id for error in page})
    rows = []
    for each in page:
        turns = golds[each.dialogue_id].record.turns
        heard = turns[each.index - 1].response if each.index else ""
        rows.append((each, golds[each.dialogue_id].key, heard, turns[each.index].utterance))
    kinds = dict(found.values_list("kind").annotate(Count("pk")).order_by("kind"))
    slots = found.values("service", "slot").annotate(count=Count("pk"))
    context = {"run": run, "form": form, "page": page, "rows": rows, "kinds": kinds}
    context["slots"] = slots.order_by("-count", "service", "slot")
    return render(request, "runs/errors.html", context)


class SlotPair(NamedTuple):
    name: str
    gold: str
    predicted: str
    error: SlotError | None


class TurnPair(NamedTuple):
    gold: dialogue.Turn
    stored: Turn | None
    slots: list[SlotPair]


@researcher_required
def side_by_side(request: HttpRequest, pk: int, dialogue_id: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.for_listing(), pk=pk)
    conversation = get_object_or_404(run.conversations.select_related("gold"), gold=dialogue_id)
    assert conversation.gold is not None
    stored = {turn.index: turn for turn in conversation.turns.prefetch_related(said_in_passing())}
    faults = {(e.index, e.service, e.slot): e for e in run.slot_errors.filter(dialogue=dialogue_id)}
    pairs = []
    for index, gold in enumerate(conversation.gold.record.turns):
        sides = (gold.state or {}, (index in stored and stored[index].record.state) or {})
        places = sorted({(s, slot) for side in sides for s, slot, _ in states.triples(side)})
        slots = [
            SlotPair(
                f"{s}-{slot}",
                states.get(sides[0], s, slot),
                states.get(sides[1], s, slot),
                faults.get((index, s, slot)),
            )
            for s, slot in places
        ]
        pairs.append(TurnPair(gold, stored.get(index), slots))
    return render(
        request,
        "runs/dialogue.html",
        {"run": run, "queue": f"run-{pk}", "gold": conversation.gold, "pairs": pairs},
    )
