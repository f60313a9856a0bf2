"""Setting a study up from its plan. Its items are drawn once, with its seed, and never change."""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from django.db import transaction
from django.utils.crypto import salted_hmac
from msgspec import to_builtins
from msgspec.structs import replace

from dialogue_engine.errors import InputError
from evaluation.annotation.question_files import WrittenQuestion, check_distinct, questions_of
from evaluation.annotation.questions import Question
from evaluation.annotation.queues import Queue, find_queue
from evaluation.catalog.models import Pack, System
from evaluation.metrics.turn_scores import OVER_THE_RUN
from evaluation.runs.models import Run
from evaluation.studies import sampling
from evaluation.studies.arena import arena_items
from evaluation.studies.checks import MOST_CHECKS, checks_from
from evaluation.studies.live import live_items
from evaluation.studies.models import Item, Study
from evaluation.studies.plans import MAX_ITEMS, Plan, as_plan
from evaluation.studies.questionnaires import USUAL, USUAL_INSTRUCTIONS

_SPARES = 300

Kind = Study.Kind


class Drawn(NamedTuple):
    """A study and its items, none of them stored yet."""

    study: Study
    items: list[Item]
    runs: Sequence[Run] = ()
    systems: Sequence[System] = ()


def create_study(plan: Plan, token: str = "") -> Study:
    """Store and open a study. A form that is sent twice with the same token makes one."""
    study, items, runs, systems = draw(plan)
    fields = {f.name: getattr(study, f.name) for f in Study._meta.fields if not f.primary_key}
    with transaction.atomic():
        study, is_new = Study.objects.get_or_create(
            fields | {"token": token or study.token}, token=token or study.token
        )
        if is_new:
            for run in runs:  # One by one, as their order is part of the design.
                study.runs.add(run)
            study.systems.set(systems)
            for number, item in enumerate(items, 1):
                item.study, item.number = study, number
                item.places = 0 if item.is_check else study.overlap
            Item.objects.bulk_create(items, batch_size=500)
    return study


def study_of_sample(
    run: Run,
    questions: Sequence[Question],
    size: int,
    of_turns: bool = False,
    rival: Run | None = None,
    overlap: int = 2,
) -> Study:
    """Put some questions to people, on a random sample of a run. Asking twice makes one study.

    The sample is of whole conversations, of turns, or of turns set against a rival's.
    """
    plan = as_plan(
        {
            "name": f"A sample of {run}"[:100],
            "kind": "pairwise" if rival else "review" if of_turns else "conversation",
            **(
                {"runs": (run.pk, rival.pk), "parts": ("response",)}
                if rival
                else {"source": run.pk}
            ),
            "sample": size,
            "overlap": overlap,
            "questions": to_builtins([WrittenQuestion.of(question) for question in questions]),
        }
    )
    return create_study(plan, salted_hmac("sample", f"{run.created} {plan}").hexdigest()[:24])


def draw(plan: Plan) -> Drawn:
    same = ("name", "kind", "seed", "quota", "consent")
    codes = ("completion_code", "no_consent_code", "no_work_code")
    study = Study(**{name: getattr(plan, name) for name in (*same, *codes)})
    usual = USUAL_INSTRUCTIONS[plan.kind]
    study.instructions = usual if plan.instructions is None else plan.instructions
    study.overlap = plan.overlap or (1 if study.is_live else 2)
    study.check_every = plan.check_every if study.kind in (Kind.REVIEW, Kind.PAIRWISE) else 0
    study.questions = _questions(plan, study)
    check_distinct(study.reported)
    if plan.is_public and study.kind != Kind.ARENA:
        raise InputError("Only a side-by-side study can be opened to visitors.")
    return _KINDS[plan.kind](study, plan, Random(plan.seed))


def _questions(plan: Plan, study: Study) -> tuple[Question, ...]:
    usual = [WrittenQuestion.of(replace(question, key="")) for question in USUAL[plan.kind]]
    questions = questions_of(usual if plan.questions is None else plan.questions)
    if not questions and study.kind != Kind.REVIEW:
        raise InputError("Ask at least one question.")
    kinds = {question.kind for question in questions}
    if study.is_paired != ("preference" in kinds):
        raise InputError('A study of pairs needs a question "A, tie or B", and no other has one.')
    if "marks" in kinds and study.kind != Kind.CONVERSATION:
        raise InputError("Only a study of whole conversations has marks.")
    return questions


def _review(study: Study, plan: Plan, random: Random) -> Drawn:
    source, runs = _source(study, plan)
    if source.is_whole_run:
        figures = runs[0].report.metrics
        study.population = {
            score: figures[metric].value
            for score, metric in OVER_THE_RUN.items()
            if metric in figures
        }
    places = sampling.places_of(source.all_turns())
    return Drawn(study, _items(study, random.sample(places, len(places)), plan, random), runs)


def _conversations(study: Study, plan: Plan, random: Random) -> Drawn:
    source, runs = _source(study, plan)
    found = sorted(source.all_turns().values_list("conversation", flat=True).distinct())
    if not found:
        raise InputError("That source has no turns to draw from.")
    chosen = random.sample(found, min(plan.sample, len(found)))
    return Drawn(study, list(sampling.whole_items(chosen)), runs)


def _pairwise(study: Study, plan: Plan, random: Random) -> Drawn:
    runs = list(dict.fromkeys(Run.objects.done().named(str(name)) for name in plan.runs))
    if len(runs) < 2 or not plan.parts:
        raise InputError("Choose two runs or more, and a part of their outputs to show.")
    within = _source(study, plan)[0] if plan.source else None
    study.source = " against ".join(map(str, runs)) + (f", in {within.title}" if within else "")
    study.parts = list(plan.parts)
    places = sampling.shared_places(runs, within.all_turns() if within else None, random)
    items = _items(study, places, plan, random)
    for part in plan.parts:
        if all(getattr(item.outputs[0], part) is None for item in items):
            raise InputError(f"Not all of these runs give the {part}, so it cannot be shown.")
    return Drawn(study, items, runs)


def _live(study: Study, plan: Plan, random: Random) -> Drawn:
    pack, systems = _systems(study, plan, least=1)
    if plan.sample * len(systems) > MAX_ITEMS:
        raise InputError(f"Goals times systems can be {MAX_ITEMS:,} at most.")
    study.quota = plan.quota or 1
    return Drawn(study, list(live_items(pack, systems, plan.sample, random)), systems=systems)


def _arena(study: Study, plan: Plan, random: Random) -> Drawn:
    _, systems = _systems(study, plan, least=2)
    study.overlap, study.is_public = 1, plan.is_public
    return Drawn(study, list(arena_items(systems, plan.sample, random)), systems=systems)


_KINDS = {
    "review": _review,
    "conversation": _conversations,
    "pairwise": _pairwise,
    "live": _live,
    "arena": _arena,
}


def _source(study: Study, plan: Plan) -> tuple[Queue, list[Run]]:
    if plan.source is None:
        raise InputError('Give a source: "chats", or a run\'s number or name.')
    source = find_queue(str(plan.source))
    source = source or find_queue(f"run-{Run.objects.named(str(plan.source)).pk}")
    assert source is not None
    runs = list(Run.objects.filter(pk=source.run_id or 0))
    if runs and runs[0].status != Run.Status.DONE:
        raise InputError(f"The run {runs[0]} has not finished.")
    study.source, study.source_key = source.title, source.key
    return source, runs


def _systems(study: Study, plan: Plan, least: int) -> tuple[Pack, list[System]]:
    pack, systems = Pack.named(plan.pack), list(map(System.named, sorted(set(plan.systems))))
    if len(systems) < least:
        raise InputError(f"Choose at least {least} of the systems.")
    for system in systems:
        system.check_serves_pack(pack)
    study.pack, study.source = pack, f"{', '.join(map(str, systems))}, on the pack {pack}"
    return pack, systems


def _items(study: Study, shuffled: list[sampling.Place], plan: Plan, random: Random) -> list[Item]:
    if not shuffled:
        raise InputError("That source has no turns to draw from.")
    sample, rest = shuffled[: plan.sample], shuffled[plan.sample :]
    items = list(sampling.items_at(sampling.in_reading_order(sample, random), plan.parts))
    if study.check_every:
        # From turns outside the sample, as far as there are any.
        spares = list(sampling.items_at((rest + sample)[:_SPARES], plan.parts))
        items += islice(checks_from(spares, study, random), MOST_CHECKS)
    return items
