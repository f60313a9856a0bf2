"""Routes for model judges, and for ratings that were made elsewhere."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from evaluation.annotation.question_files import as_questions
from evaluation.catalog.models import LanguageModel
from evaluation.jobs.queues import dispatch
from evaluation.judging.models import Judging
from evaluation.judging.ratings import Rating, add_ratings
from evaluation.judging.services import plan_judging
from evaluation.runs.models import Run
from portal.api.values import Id, Name, Request

router = Router()


class NewJudging(Request):
    model: Name
    questions: list[dict[str, Any]] = Field(description="As in a file of questions.")
    turns: bool = Field(False, description="Whether to judge each turn.")
    against: Id | None = Field(None, description="A rival run.")
    limit: int | None = Field(None, ge=1, lt=2**31)


class FollowedJudging(Schema):
    id: int
    status: Judging.Status
    error: str
    done: int
    size: int


class GivenRating(Request):
    dialogue: Name | int
    rater: Name | int
    question: Name
    value: str | int | float | bool
    turn: int | None = Field(None, description="Counted from 1.")


class NewRatings(Request):
    ratings: list[GivenRating]
    is_model: bool = Field(False, alias="model_labelled")


class StoredRatings(Schema):
    stored: int


@router.post(
    "/runs/{id}/judge", response={202: FollowedJudging}, summary="Have a model judge a run"
)
def judge(request: HttpRequest, id: Id, given: NewJudging) -> Any:
    """Its figures then stand in the run's report."""
    run = get_object_or_404(Run, pk=id)
    rival = Run.objects.named(str(given.against)) if given.against else None
    judging = Judging(
        model=LanguageModel.named(given.model), of_turns=given.turns, limit=given.limit
    )
    dispatch(judging := plan_judging(judging, run, as_questions(given.questions), rival))
    return Status(202, judging)


@router.get("/judgings/{id}", response=FollowedJudging, summary="Follow a judging")
def follow(request: HttpRequest, id: Id) -> Any:
    return get_object_or_404(Judging, pk=id)


@router.post("/runs/{id}/ratings", response={201: StoredRatings}, summary="Add ratings to a run")
def rate(request: HttpRequest, id: Id, given: NewRatings) -> Any:
    ratings = (
        Rating(
            f"rating {n}",
            str(r.dialogue),
            str(r.rater),
            r.question,
            str(r.value),
            "" if r.turn is None else str(r.turn),
        )
        for n, r in enumerate(given.ratings, 1)
    )
    return Status(
        201, {"stored": add_ratings(get_object_or_404(Run, pk=id), ratings, given.is_model)}
    )
