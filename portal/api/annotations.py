from typing import Any, Literal

import msgspec
from django.http import HttpRequest, StreamingHttpResponse
from ninja import Body, Field, Router, Schema, Status
from pydantic import BaseModel

from evaluation.annotation.models import Judgement, Source
from evaluation.studies.design import create_study
from evaluation.studies.exports import STUDY_FORMATS
from evaluation.studies.models import Study
from evaluation.studies.plans import as_plan
from evaluation.studies.progress import with_progress
from portal.api.values import Id
from portal.files import report_of_study
from portal.views.studies.results import invitation

router = Router()

_PAGE = 500


class ListedJudgement(Schema):
    id: int
    source: Source
    annotator: int | None = Field(
        None, alias="author.user_id", description="An account's id. Null for anyone else."
    )
    rater: str = Field(description="The name of a model, or of a rater in an imported file.")
    is_model: bool
    run: int | None = Field(None, alias="conversation.run_id")
    conversation: int | None = Field(alias="conversation_id")
    rival: int | None = Field(alias="rival_id", description="The second of a pair.")
    index: int | None = Field(None, alias="turn.index", description="Null for a conversation.")
    utterance: str | None = Field(None, alias="turn.record.utterance")
    response: str | None = Field(None, alias="turn.record.response")
    rating: int | None
    state_right: bool | None
    acts_right: bool | None
    state: dict[str, dict[str, str]] | None = Field(description="The correction, if any.")
    acts: list[dict[str, Any]] | None
    comment: str
    answers: dict[str, Any] = Field(description="Its `values`, `reasons` and `unscored`, by key.")

    @staticmethod
    def resolve_answers(judgement: Judgement) -> Any:
        return msgspec.to_builtins(judgement.answers)

    @staticmethod
    def resolve_acts(judgement: Judgement) -> Any:
        return msgspec.to_builtins(judgement.acts)


class ListedStudy(Schema):
    id: int
    name: str
    kind: Study.Kind
    is_open: bool
    given: int = Field(description="The answers that count so far.")
    wanted: int


class Design(BaseModel, extra="allow"):
    name: str
    kind: Study.Kind


class NewStudy(Schema):
    id: int
    link: str = Field(description="The invitation, with which anyone can take part.")


@router.get("/judgements", response=list[ListedJudgement], summary="List ratings and corrections")
def judgements(
    request: HttpRequest,
    after: Id = 0,
    run: Id | None = None,
    source: Literal["import", "judge"] | None = None,
) -> Any:
    """The first 500 whose id is above `after`: from chats and queues, or else from `source`."""
    rows = Judgement.objects.filter(source=source) if source else Judgement.objects.in_passing()
    rows = rows.filter(pk__gt=after).select_related("author", "conversation", "turn")
    return (rows.filter(conversation__run=run) if run else rows).order_by("pk")[:_PAGE]


@router.get("/studies", response=list[ListedStudy], summary="List the studies")
def studies(request: HttpRequest) -> Any:
    return with_progress(Study.objects.filter(is_queue=False))


@router.post(
    "/studies",
    response={201: NewStudy},
    summary="Set up a study",
    description="The body is a design, with the same keys as the file that `create_study` takes.",
)
def new_study(request: HttpRequest, design: Body[Design]) -> Any:
    study = create_study(as_plan(design.model_dump(mode="json")))
    return Status(201, {"id": study.pk, "link": invitation(request, study)})


@router.get(
    "/studies/{id}/report",
    summary="Download a study's results or answers",
    description=f"Formats: {', '.join(STUDY_FORMATS)}.",
)
def study_report(request: HttpRequest, id: Id, format: str = "json") -> StreamingHttpResponse:
    return report_of_study(id, format)
