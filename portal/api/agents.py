"""Routes for language models, the systems made of them, transcripts and checks."""

from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from dialogue_engine.agents.agent import MAX_TOOL_CALLS
from dialogue_engine.agents.own_tools import read_tools
from dialogue_engine.errors import InputError
from dialogue_engine.suites import read_suite
from evaluation.catalog import served
from evaluation.catalog.models import BUILT_IN_PACK, Agent, LanguageModel, Pack
from evaluation.catalog.models.systems import STAGES
from evaluation.catalog.services import named_or_usual_system
from evaluation.gates.models import Check
from evaluation.gates.services import plan_check
from evaluation.jobs.queues import dispatch
from evaluation.runs import transcripts
from evaluation.runs.models import Run
from portal.accounts import account
from portal.api import catalog
from portal.api.catalog import Listed
from portal.api.runs import FollowedRun
from portal.api.tokens import Researcher
from portal.api.values import Id, Name, Request
from portal.files import located
from portal.views.checks import junit_of

router = Router()


class NewModel(Request):
    name: Name
    url: str = Field(description="An OpenAI-compatible base URL.")
    model: str = Field("", description="The server's id for it, if it has several.")
    key: str = Field("", description="Stored for this model alone, and never shown.")
    options: dict[str, Any] = Field({}, description="Added to every request.")
    concurrency: int | None = None
    seconds: int | None = None
    daily_tokens: int | None = None
    input_price: float | None = Field(None, description="Of a million tokens.")
    output_price: float | None = None


class ListedModel(Listed):
    url: str
    model: str = Field(alias="model_id")
    daily_tokens: int
    tokens_today: int

    @staticmethod
    def resolve_tokens_today(model: LanguageModel) -> int:
        return model.spent_today().tokens


class NewSystem(Request):
    name: Name
    agent: Name | None = Field(None, description="A model, as a whole system.")
    prompt: str = ""
    tools: list[dict[str, Any]] | None = Field(None, description="Null for the pack's services.")
    max_tool_calls: int = MAX_TOOL_CALLS
    tracker: Name | None = Field(None, description="A checkpoint or a model, as are the next two.")
    policy: Name | None = None
    responder: Name | None = None


class NewCheck(Request):
    system: Name | None = None
    pack: Name = BUILT_IN_PACK
    trials: int = 1
    judge: Name | None = Field(None, description="A model, for the turns that ask for a verdict.")


class FailedTrial(Schema):
    case: str
    trial: int
    faults: list[str]


class FollowedCheck(Schema):
    id: int
    status: Check.Status
    error: str
    summary: str
    failed: list[FailedTrial]


@router.post("/models", response={201: ListedModel}, summary="Register a model")
def add_model(request: HttpRequest, given: NewModel) -> Any:
    """It makes one test call, and a refusal has the server's own words."""
    fields = given.model_dump(exclude_none=True)
    return Status(201, served.add_model(LanguageModel(model_id=fields.pop("model"), **fields)))


@router.get("/models", response=list[ListedModel], summary="List the models")
def models(request: HttpRequest) -> Any:
    return LanguageModel.objects.all()


# One path has one router.
@catalog.router.post(
    "/systems", response={201: Listed}, auth=Researcher(), summary="Make an agent or a pipeline"
)
def add_system(request: HttpRequest, given: NewSystem) -> Any:
    parts = {stage: part for stage in STAGES if (part := getattr(given, stage))}
    if given.agent is None and (given.prompt or given.tools is not None):
        raise InputError("a prompt and tools are for an agent; name its model")
    if given.agent is None:
        return Status(201, served.add_pipeline(given.name, parts))
    if parts:
        raise InputError("an agent is a whole system, and needs no other part")
    agent = Agent(name=given.name, model=LanguageModel.named(given.agent), prompt=given.prompt)
    agent.max_tool_calls = given.max_tool_calls
    if given.tools is not None:
        agent.tools = read_tools(given.tools, "tools") if given.tools else ()
    return Status(201, served.add_agent(agent))


@router.post("/transcripts", response={201: FollowedRun}, summary="Import transcripts as a run")
def add_transcripts(request: HttpRequest, name: Form[str], file: File[UploadedFile]) -> Any:
    run = Run(name=name, created_by=account(request))
    return Status(201, transcripts.add_transcripts(run, transcripts.read_file(run, *located(file))))


@router.post("/checks", response={202: FollowedCheck}, summary="Check a suite")
def start_check(request: HttpRequest, given: Form[NewCheck], file: File[UploadedFile]) -> Any:
    path, name = located(file)
    check = Check(name=name[:200], cases=read_suite(path, name), pack=Pack.named(given.pack))
    check.system = named_or_usual_system(given.system, check.pack)
    check.judge = LanguageModel.named(given.judge) if given.judge else None
    check.trials, check.created_by = given.trials, account(request)
    dispatch(plan_check(check))
    return Status(202, check)


@router.get("/checks/{id}", response=FollowedCheck, summary="Follow a check")
def follow_check(request: HttpRequest, id: Id) -> Any:
    return get_object_or_404(Check, pk=id)


@router.get("/checks/{id}/junit", summary="Download a finished check as JUnit XML")
def junit(request: HttpRequest, id: Id) -> StreamingHttpResponse:
    return junit_of(id)
