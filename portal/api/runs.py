from typing import Any

import msgspec
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dialogue_engine.corpora.predictions import read_references
from dialogue_engine.dialogue import Split
from dialogue_engine.replay import Protocol
from evaluation.catalog.models import BUILT_IN_PACK, DEFAULT_SYSTEM, Corpus, Pack, System
from evaluation.catalog.services import named_or_usual_system
from evaluation.jobs.queues import dispatch
from evaluation.reports import comparison_formats
from evaluation.reports.formats import FORMATS
from evaluation.reports.reading import current_report
from evaluation.runs import services, simulation, uploads
from evaluation.runs.comparison import compare_runs
from evaluation.runs.models import Run, Setup
from evaluation.runs.retrying import retry_failed
from portal.accounts import account
from portal.api.values import Id, Name, Request
from portal.files import located, report_of_comparison, report_of_run

router = Router()

_PAGE = 100


class OnACorpus(Request):
    corpus: Name
    split: Split = "test"
    protocol: Protocol = "rollout"

    def run(self, **fields: object) -> Run:
        corpus = Corpus.named(self.corpus)
        return Run(corpus=corpus, split=self.split, protocol=self.protocol, **fields)


class NewRun(OnACorpus):
    system: Name = DEFAULT_SYSTEM
    limit: int | None = Field(None, ge=1, lt=2**31, description="Dialogues, as a seeded sample.")
    pack: Name | None = Field(None, description="The tables, if not the corpus's own.")


class Predictions(OnACorpus):
    name: Name = Field(description="The system's name in reports.")


class NewSimulation(Request):
    system: Name | None = None
    pack: Name = BUILT_IN_PACK
    dialogues: int = Field(100, ge=1, le=simulation.MAX_DIALOGUES)
    seed: int = Field(0, ge=0, lt=2**31)
    trials: int = Field(1, ge=1, description="Of each goal.")
    user: Name | None = Field(None, description="A model to play the users.")
    persona: Name | None = None
    conversation: Id | None = Field(None, description="A stored one to carry on from.")
    after: int | None = Field(None, ge=1, description="How many of its turns to keep.")


class ListedRun(Schema):
    id: int
    name: str
    corpus: str = Field(alias="corpus.name")
    split: str
    protocol: str
    status: Run.Status
    error: str
    dialogues: int
    turns: int


class FollowedRun(ListedRun):
    turns_done: int
    metrics: dict[str, dict[str, float]] = Field(description="Its figures, once it is done.")

    @staticmethod
    def resolve_turns_done(run: Run) -> int:
        return run.turns if run.status == Run.Status.DONE else run.progress()[0]

    @staticmethod
    def resolve_metrics(run: Run) -> Any:
        return msgspec.to_builtins(current_report(run).metrics) if run.report else {}


@router.post("/runs", response={202: FollowedRun}, summary="Start an evaluation")
def start(request: HttpRequest, given: NewRun) -> Any:
    pack = Pack.named(given.pack) if given.pack else None
    run = given.run(system=System.named(given.system), limit=given.limit, pack=pack)
    dispatch(services.plan_run(run, account(request)))
    return Status(202, run)


@router.post("/simulations", response={202: FollowedRun}, summary="Start a simulation")
def simulate(request: HttpRequest, given: NewSimulation) -> Any:
    """It is a run, and is followed like one."""
    pack = Pack.named(given.pack)
    run = Run(pack=pack, dialogues=given.dialogues, seed=given.seed)
    run.system, run.wording = (
        named_or_usual_system(given.system, pack),
        simulation.usual_wording(pack),
    )
    asked = Setup(given.user or "", given.persona or "", given.trials)
    run.setup = simulation.with_opening(asked, given.conversation, given.after, pack)
    dispatch(simulation.plan_simulation(run, account(request)))
    return Status(202, run)


@router.post("/predictions", response={201: FollowedRun}, summary="Score a predictions file")
def score(
    request: HttpRequest,
    given: Form[Predictions],
    file: File[UploadedFile],
    references: File[UploadedFile | None] = None,
) -> Any:
    """A multipart form. The file is in mwzeval's format, SGD's, or JSON Lines."""
    run = given.run(name=given.name, created_by=account(request))
    if references:
        path, name = located(references)
        run.references = read_references(path, run.corpus.family, name)
    return Status(201, uploads.add_upload(run, uploads.read_upload(run, *located(file))))


@router.get(
    "/comparison",
    summary="Compare finished runs",
    description=f"Repeat `run` and `metric`. Formats: {', '.join(comparison_formats.FORMATS)}.",
)
def compare(
    request: HttpRequest,
    run: Query[list[Name]],
    metric: Query[list[Name] | None] = None,
    format: str = "json",
) -> StreamingHttpResponse:
    runs = [Run.objects.named(name) for name in run]
    return report_of_comparison(compare_runs(runs, metric or ()), format)


@router.get("/runs", response=list[ListedRun], summary="List the runs")
def listed(request: HttpRequest, after: Id = 0) -> Any:
    """The first 100 whose id is above `after`."""
    return Run.objects.for_listing().filter(pk__gt=after).order_by("pk")[:_PAGE]


@router.get("/runs/{id}", response=FollowedRun, summary="Follow a run")
def follow(request: HttpRequest, id: Id) -> Any:
    return get_object_or_404(Run, pk=id)


@router.post("/runs/{id}/cancel", response=FollowedRun, summary="Cancel a run")
def cancel(request: HttpRequest, id: Id) -> Any:
    get_object_or_404(Run, pk=id).cancel()
    return Run.objects.get(pk=id)


@router.post("/runs/{id}/resume", response=FollowedRun, summary="Resume a run")
def resume(request: HttpRequest, id: Id) -> Any:
    run = get_object_or_404(Run, pk=id)
    run.resume()
    dispatch(run)
    return Run.objects.get(pk=id)


@router.post("/runs/{id}/retry", response=FollowedRun, summary="Try a run's failed turns again")
def retry(request: HttpRequest, id: Id) -> Any:
    retry_failed(run := get_object_or_404(Run, pk=id))
    dispatch(run)
    return run


@router.get(
    "/runs/{id}/report",
    summary="Download a finished run's report",
    description=f"Formats: {', '.join(FORMATS)}.",
)
def report(request: HttpRequest, id: Id, format: str = "json") -> StreamingHttpResponse:
    return report_of_run(id, format)
