"""Setting a study up. Its items are drawn once, with its seed, and never change."""

from collections.abc import Collection, Sequence
from itertools import islice
from random import Random

from django.db import transaction

from dialogue_engine.errors import InputError
from evaluation.annotation.queues import Queue
from evaluation.catalog.models import Pack, System
from evaluation.metrics.turn_scores import OVER_THE_RUN
from evaluation.runs.models import Run
from evaluation.studies import sampling
from evaluation.studies.checks import MOST_CHECKS, checks_from
from evaluation.studies.live import live_items
from evaluation.studies.models import Item, Study

MAX_ITEMS = 50_000
MAX_OVERLAP = 100
MAX_QUESTIONS = 20
MAX_OPTIONS = 30

_SPARES = 300


def start_review(study: Study, source: Queue, sample: int) -> Study:
    random, places = Random(study.seed), sampling.places_of(source.turns)
    study.source = source.title
    runs = list(Run.objects.filter(pk=source.run_id or 0))
    if source.is_whole_run:
        figures = runs[0].report.metrics
        study.population = {
            score: figures[metric].value
            for score, metric in OVER_THE_RUN.items()
            if metric in figures
        }
    items = _draw(study, random.sample(places, len(places)), sample, (), random)
    return _store(study, items, runs=runs)


def start_pairwise(
    study: Study, runs: Sequence[Run], within: Queue | None, parts: Collection[str], sample: int
) -> Study:
    if len(runs) < 2:
        raise InputError("Choose two runs or more.")
    if not any(question.kind == "preference" for question in study.questions):
        raise InputError('A pairwise study needs a question of the kind "A, tie or B".')
    random = Random(study.seed)
    study.source = " against ".join(map(str, runs)) + (f", in {within.title}" if within else "")
    places = sampling.shared_places(runs, within.turns if within else None, random)
    items = _draw(study, places, sample, parts, random)
    for part in parts:
        if all(getattr(item.outputs[0], part) is None for item in items):
            raise InputError(f"Not all of these runs give the {part}, so it cannot be shown.")
    return _store(study, items, runs=runs)


def start_live(study: Study, pack: Pack, systems: Sequence[System], goals: int) -> Study:
    if goals * len(systems) > MAX_ITEMS:
        raise InputError(f"Goals times systems can be {MAX_ITEMS:,} at most.")
    study.pack, study.check_every = pack, 0
    study.source = f"{', '.join(map(str, systems))}, on the pack {pack}"
    items = list(live_items(pack, systems, goals, Random(study.seed)))
    return _store(study, items, systems=systems)


def _draw(
    study: Study, shuffled: list[sampling.Place], size: int, parts: Collection[str], random: Random
) -> list[Item]:
    if not shuffled:
        raise InputError("That source has no turns to draw from.")
    items = list(sampling.items_at(sampling.in_reading_order(shuffled[:size], random), parts))
    if study.check_every:
        # From turns outside the sample, as far as there are any.
        spares = list(sampling.items_at((shuffled[size:] + shuffled[:size])[:_SPARES], parts))
        items += islice(checks_from(spares, study, random), MOST_CHECKS)
    return items


@transaction.atomic
def _store(
    study: Study, items: list[Item], runs: Sequence[Run] = (), systems: Sequence[System] = ()
) -> Study:
    study.save()
    study.runs.set(runs)
    study.systems.set(systems)
    for number, item in enumerate(items, 1):
        item.study, item.number = study, number
        item.places = 0 if item.is_check else study.overlap
    Item.objects.bulk_create(items, batch_size=500)
    return study
