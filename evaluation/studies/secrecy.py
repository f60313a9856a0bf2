"""What annotators must not open while a study is blind, as it would name an item's system."""

from collections.abc import Hashable

from django.db.models import Q
from django.utils import timezone

from evaluation.runs.models import Run
from evaluation.studies.models import Assignment, Study


def blind_studies() -> list[int]:
    """Return the studies that are open, or that still have work in someone's hands."""
    held = Assignment.objects.filter(status=Assignment.Status.HELD, expires__gt=timezone.now())
    blind = Study.objects.filter(Q(is_open=True) | Q(pk__in=held.values("participant__study")))
    return list(blind.values_list("pk", flat=True))


def telling_runs() -> set[int]:
    """Return the runs of blind studies, and any others of their systems on the same turns."""
    runs = Run.objects.only("name", "system", "pin", "corpus", "split", "origin")
    studied = list(runs.filter(studies__in=blind_studies()))
    marks = set[Hashable]().union(*map(_marks, studied))
    others = runs.filter(split__in={run.split for run in studied})
    return {run.pk for run in others if not marks.isdisjoint(_marks(run))}


def _marks(run: Run) -> set[Hashable]:
    """What tells that two runs are of one system. A tracker's states alone would give it away."""
    maker = run.pin.tracker if run.pin else run.origin
    return {(run.corpus_id, run.split, mark) for mark in (run.name, run.system_id, maker) if mark}
