"""Judging a run by a model, taking in ratings, and setting the judge beside people."""

from statistics import fmean
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine.errors import InputError
from evaluation.annotation.question_files import read_questions
from evaluation.catalog.models import LanguageModel
from evaluation.jobs.queues import dispatch
from evaluation.judging.answers import answered_questions
from evaluation.judging.models import Judging
from evaluation.judging.ratings import add_ratings, read_ratings
from evaluation.judging.services import plan_judging
from evaluation.metrics.judges import Answer, Item
from evaluation.reports.reading import current_report
from evaluation.runs.comparison import rivals_of
from evaluation.runs.models import Run
from evaluation.studies.design import study_of_sample
from portal.accounts import researcher_required
from portal.files import located
from portal.jobs import cancel_or_resume

_PAGE = 40


class JudgeForm(forms.Form):
    model = forms.ModelChoiceField(LanguageModel.objects.all())
    questions = forms.FileField(label="Questions, in YAML as for a study")
    of_turns = forms.TypedChoiceField(
        label="Judge", choices=((0, "Whole conversations"), (1, "Each turn")), coerce=int
    )
    rival = forms.ModelChoiceField(Run.objects.none(), label="Against", required=False)
    limit = forms.IntegerField(
        label="Conversations, if only a sample", min_value=1, max_value=10**9, required=False
    )

    def __init__(self, run: Run, *given: Any) -> None:
        super().__init__(*given)
        self.label_suffix = ""
        self.fields["rival"].queryset = rivals_of(run)  # type: ignore[attr-defined]

    def launch(self, run: Run) -> Judging:
        data = self.cleaned_data
        judging = Judging(model=data["model"], of_turns=data["of_turns"], limit=data["limit"])
        questions = read_questions(*located(data["questions"]))
        dispatch(judging := plan_judging(judging, run, questions, data["rival"]))
        return judging


class RatingsForm(forms.Form):
    file = forms.FileField(label="A table of dialogue, rater, question, value and optionally turn")
    is_model = forms.TypedChoiceField(
        label="Rated by", choices=((0, "People"), (1, "A model")), coerce=int
    )


class Difference(NamedTuple):
    gap: float
    question: str
    judge: str
    item: Item
    judged: list[Answer]
    people: list[Answer]
    reason: str


@researcher_required
def judges(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.done(), pk=pk)
    given = (request.POST, request.FILES)
    judge = JudgeForm(run, *(given if "judge" in request.POST else ()))
    ratings = RatingsForm(*(given if "ratings" in request.POST else ()))
    try:
        if judge.is_valid():
            return redirect("judging", judge.launch(run).pk)
        if ratings.is_valid():
            rows = read_ratings(*located(ratings.cleaned_data["file"]))
            stored = add_ratings(run, rows, bool(ratings.cleaned_data["is_model"]))
            messages.success(request, f"Stored {stored:,} ratings.")
            return redirect("run", pk)
    except InputError as error:
        (judge if judge.is_bound else ratings).add_error(None, str(error))
    context = {
        "run": run,
        "judge": judge,
        "ratings": ratings,
        "has_models": LanguageModel.objects.exists(),
    }
    context["judgings"] = Judging.objects.filter(batch__run=run).select_related("batch")
    return render(request, "runs/judges.html", context)


@researcher_required
def judging_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Judging.objects.select_related("batch__run"), pk=pk)
    batch = job.batch
    if request.method == "POST" and "size" in request.POST:
        try:
            size = forms.IntegerField(min_value=1, max_value=10**6).clean(request.POST["size"])
            study = study_of_sample(batch.run, batch.questions, size, job.of_turns, batch.rival)
            return redirect("study", study.pk)
        except (InputError, forms.ValidationError) as error:
            messages.error(request, " ".join(getattr(error, "messages", [str(error)])))
    elif request.method == "POST":
        cancel_or_resume(request, job)
        return redirect("judging", pk)
    stored = batch.judgements.select_related("conversation__gold", "turn").order_by("pk")
    page = Paginator(stored, _PAGE).get_page(request.GET.get("page"))
    verdicts = [
        (
            each,
            q,
            q.in_words(each.answers.values.get(q.key)),
            each.answers.reasons.get(q.key),
            each.answers.unscored.get(q.key),
        )
        for each in page
        for q in batch.questions
    ]
    context = {"job": job, "run": batch.run, "page": page, "verdicts": verdicts}
    context["report"] = None if job.is_active else current_report(batch.run)
    return render(request, "runs/judging.html", context)


@researcher_required
def differences(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.done().for_listing(), pk=pk)
    found = [
        Difference(gap, answered.name, name, item, said, people, side.reasons[item])
        for answered in answered_questions(run)
        for name, side in answered.judges.items()
        for item, said in side.answers.items()
        if (people := answered.people.answers.get(item)) and (gap := _gap(said, people))
    ]
    found.sort(key=lambda each: -each.gap)
    page = Paginator(found, _PAGE).get_page(request.GET.get("page"))
    shown = run.conversations.filter(pk__in=[each.item.conversation for each in page])
    context = {"run": run, "page": page, "keys": dict(shown.values_list("pk", "gold__key"))}
    return render(request, "runs/differences.html", context)


def _gap(said: list[Answer], people: list[Answer]) -> float:
    if any(isinstance(answer, str) for answer in (*said, *people)):
        return fmean(answer != said[0] for answer in people)
    return abs(fmean(map(float, said)) - fmean(map(float, people)))
