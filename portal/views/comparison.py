"""Runs beside each other: two in detail, or all of a corpus on a leaderboard."""

from collections import defaultdict
from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.annotation.services import select_turns
from evaluation.metrics.names import HEADLINE
from evaluation.reports.report import Coverage
from evaluation.runs import comparison
from evaluation.runs.models import Run
from portal.accounts import researcher_required

_PAGE = 25


@researcher_required
def compare(request: HttpRequest, pk: int, other: int) -> HttpResponse:
    first, second = (get_object_or_404(Run.objects.done(), pk=each) for each in (pk, other))
    try:
        result = comparison.compare(first, second)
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
        "coverage": Coverage(result.dialogues, first.split_size),
        "shows_second": shows_second,
        "page": Paginator(places_shown, _PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "runs/compare.html", context)


class Board(NamedTuple):
    title: str
    columns: list[str]
    order: str
    ranked: list[Run]
    # Runs on a part of the split, or without the figure that the board is ranked by.
    unranked: list[Run]


@researcher_required
def leaderboard(request: HttpRequest) -> HttpResponse:
    groups = defaultdict(list)
    for run in Run.objects.done().for_listing().filter(seed=None):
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
    ranked = [run for run in runs if run.is_whole and order in run.headline]
    ranked.sort(key=lambda run: -run.headline[order].value)
    return Board(title, columns, order, ranked, [run for run in runs if run not in ranked])
