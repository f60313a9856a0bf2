"""The samples that the home page opens. Each is made once, from the tutorials' own files."""

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from dialogue_engine.shipped import FIXTURES
from evaluation.catalog import packs
from evaluation.catalog.models import (
    BUILT_IN_CORPUS,
    DEFAULT_SYSTEM,
    Corpus,
    Pack,
    PackDraft,
    System,
)
from evaluation.jobs.queues import dispatch
from evaluation.runs import transcripts
from evaluation.runs.models import Run
from evaluation.runs.services import plan_run
from evaluation.studies.design import create_study
from evaluation.studies.models import Study
from evaluation.studies.plans import read_plan

_EXAMPLES = FIXTURES.parent / "examples"
_PACK, _AGENT = "sample-teas", "sample-agent"
_DIALOGUES = 10


@transaction.atomic
def spreadsheet(user: User) -> str:
    if Pack.objects.filter(name=_PACK).exists():
        return reverse("tables", args=[_PACK])
    draft = PackDraft.objects.filter(name=_PACK, owner=user).first()
    if draft is None:
        path = _EXAMPLES / "tea-shop.csv"
        draft = packs.new_draft(path, path.name, _PACK, replaces=False)
        draft.owner = user
        packs.save_draft(draft)
    return reverse("preview_pack", args=[draft.pk])


@transaction.atomic
def agent(user: User) -> str:
    return reverse("run", args=[_agents_run(user).pk])


@transaction.atomic
def study(user: User) -> str:
    run, plan = _agents_run(user), read_plan(_EXAMPLES / "study.yaml")
    found = Study.objects.filter(name=plan.name, runs=run).first() or create_study(plan)
    return reverse("study", args=[found.pk])


def tracker(user: User) -> str:
    system, corpus = System.named(DEFAULT_SYSTEM), Corpus.named(BUILT_IN_CORPUS)
    sound = Run.objects.filter(status__in=(*Run.ACTIVE, Run.Status.DONE))
    run = sound.filter(system=system, corpus=corpus, limit=_DIALOGUES).first()
    if run is None:
        run = plan_run(Run(system=system, corpus=corpus, limit=_DIALOGUES), user)
        dispatch(run)
    return reverse("run", args=[run.pk])


def _agents_run(user: User) -> Run:
    if run := Run.objects.filter(name=_AGENT).first():
        return run
    run, path = Run(name=_AGENT, created_by=user), _EXAMPLES / "agent-transcripts.jsonl"
    return transcripts.add_transcripts(run, transcripts.read_file(run, path, path.name))


# Each returns the address of its page.
SAMPLES = {"spreadsheet": spreadsheet, "agent": agent, "study": study, "tracker": tracker}
