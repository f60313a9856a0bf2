"""Runs beside each other: two in detail, several in one table, or all on a leaderboard."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.annotation.services import select_turns
from evaluation.metrics.names import HEADLINE
from evaluation.reports.comparison import basis_of
from evaluation.reports.comparison_formats import FORMATS, tables_of
from evaluation.reports.report import Coverage
from evaluation.runs import comparison
from evaluation.runs.models import Run
from portal.accounts import researcher_required
from portal.files import report_of_comparison

_PAGE = 25


@researcher_required
def compare(request: HttpRequest, pk: int, other: int) -> HttpResponse:
    first, second = (get_object_or_404(Run.objects.done(), pk=each) for each in (pk, other))
    try:
        result = comparison.contrast(first, second)
        if request.method == "POST":
            places = [
                (p.dialogue, p.position)
                for p in (*result.only_first_right, *result.only_second_right)
            ]
            if "study" in request.POST:
                name = f"Where run {first} and {second} differ"
                chosen = select_turns(name, first, places, is_queue=False)
                given = {"runs": [pk, other], "within": f"selection-{chosen.pk}"}
                return redirect(reverse("new_study", args=["pairwise"], query=given))
            for run, rival in ((first, second), (second, first)):
                select_turns(f"Run {run}, where it differs from {rival}", run, places)
            messages.success(request, f"Sent {len(places):,} turns of each run to the annotators.")
            return redirect(request.path)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("run", pk)
    shows_second = request.GET.get("right") == "second"
    places_shown = result.only_second_right if shows_second else result.only_first_right
    context = {
        "first": first,
        "second": second,
        "result": result,
        "coverage": Coverage(result.comparison.dialogues, first.split_size),
        "shows_second": shows_second,
        "page": Paginator(places_shown, _PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "runs/compare.html", context)


@researcher_required
def table(request: HttpRequest) -> HttpResponseBase:
    try:
        runs = list(dict.fromkeys(map(Run.objects.named, request.GET.getlist("run"))))
        result = comparison.compare_runs(runs, request.GET.getlist("metric"))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("runs")
    if ending := request.GET.get("format"):
        return report_of_comparison(result, ending)
    context = {
        "result": result,
        "rows": [(r, s, list(result.cells(s))) for r, s in zip(runs, result.systems, strict=True)],
        "offered": dict.fromkeys(name for run in runs for name in run.report.metrics),
        "tables": tables_of(result)[1:],
        "formats": FORMATS,
    }
    return render(request, "runs/table.html", context)


class Board(NamedTuple):
    title: str
    columns: list[str]
    order: str
    ranked: list[Run]
    # The others, each with why it cannot share the ranking.
    unranked: dict[Run, str]


@researcher_required
def leaderboard(request: HttpRequest) -> HttpResponse:
    groups = defaultdict(list)
    for run in Run.objects.done().filter(seed=None).select_related("corpus").defer("references"):
        groups[f"{run.corpus}, {run.split} split, {run.protocol}"].append(run)
    boards = [
        _board(title, runs, request.GET.get("by", "")) for title, runs in sorted(groups.items())
    ]
    return render(request, "runs/leaderboard.html", {"boards": boards})


def _board(title: str, runs: list[Run], wanted: str) -> Board:
    columns = [name for name in HEADLINE if any(name in run.headline for run in runs)]
    order = next(
        (name for name in (wanted, "sgd_joint_goal_accuracy", *columns) if name in columns), ""
    )
    bases = {run: _basis(run, order) for run in runs if run.is_whole and order in run.headline}
    # The ranking is of the widest coverage and the latest scorer, and then of the most runs.
    usual = max(
        bases.values(),
        key=lambda b: (b["coverage"], b["scorer"], list(bases.values()).count(b)),
        default={},
    )
    ranked = [run for run, basis in bases.items() if basis == usual]
    ranked.sort(key=lambda run: -run.headline[order].value)
    unranked = {}
    for run in runs:
        if run not in bases:
            unranked[run] = "no such figure" if run.is_whole else "part of the split"
        elif differs := [part for part in usual if bases[run][part] != usual[part]]:
            unranked[run] = f"different {differs[0]}"
    return Board(title, columns, order, ranked, unranked)


def _basis(run: Run, metric: str) -> dict[str, Any]:
    facts = run.report.run
    own = {"coverage": run.headline[metric].dialogues, "scorer": facts["scorer_version"]}
    return own | basis_of(metric, facts)
