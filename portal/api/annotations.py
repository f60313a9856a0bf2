from typing import Any

import msgspec
from django.http import HttpRequest, StreamingHttpResponse
from ninja import Field, Router, Schema

from evaluation.annotation.models import Judgement
from evaluation.studies.exports import STUDY_FORMATS
from evaluation.studies.models import Study
from evaluation.studies.progress import with_progress
from portal.api.values import Id
from portal.files import report_of_study

router = Router()

_PAGE = 500


class ListedJudgement(Schema):
    id: int
    annotator: int | None = Field(alias="annotator_id", description="Null for a visitor.")
    run: int | None = Field(alias="turn.conversation.run_id")
    conversation: int = Field(alias="turn.conversation_id")
    index: int = Field(alias="turn.index")
    utterance: str = Field(alias="turn.record.utterance")
    response: str | None = Field(alias="turn.record.response")
    rating: int | None
    state_right: bool | None
    acts_right: bool | None
    state: dict[str, dict[str, str]] | None = Field(description="The correction, if any.")
    acts: list[dict[str, Any]] | None
    comment: str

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


@router.get("/judgements", response=list[ListedJudgement], summary="List ratings and corrections")
def judgements(request: HttpRequest, after: Id = 0, run: Id | None = None) -> Any:
    """Those made outside studies: the first 500 whose id is above `after`."""
    rows = Judgement.objects.filter(pk__gt=after).select_related("turn__conversation")
    return (rows.filter(turn__conversation__run=run) if run else rows).order_by("pk")[:_PAGE]


@router.get("/studies", response=list[ListedStudy], summary="List the studies")
def studies(request: HttpRequest) -> Any:
    return with_progress(Study.objects.all())


@router.get(
    "/studies/{id}/report",
    summary="Download a study's results or answers",
    description=f"Formats: {', '.join(STUDY_FORMATS)}.",
)
def study_report(request: HttpRequest, id: Id, format: str = "json") -> StreamingHttpResponse:
    return report_of_study(id, format)
