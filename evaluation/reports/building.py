"""Scoring dialogues into a report. Nothing here needs Django."""

import platform
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialogue_engine import __version__
from dialogue_engine.values import alternatives
from evaluation import metrics
from evaluation.metrics import bootstrap, errors
from evaluation.metrics.scoring import Scoring
from evaluation.reports.citations import citations_for
from evaluation.reports.report import Confusion, Coverage, Report, figures_of, tables_of

_CONFUSIONS = 15
_NAMED_IN_A_WARNING = 10


class PlacedError(NamedTuple):
    # Positions, counted from 0.
    dialogue: int
    turn: int
    error: errors.SlotError
    is_inherited: bool


def build_report(
    scoring: Scoring,
    run: dict[str, str | int | None],
    split_size: int,
    warnings: Sequence[str] = (),
) -> tuple[Report, list[PlacedError]]:
    """Return the report, and every slot that was wrong. `run` says what was scored."""
    scores = metrics.score(scoring)
    found = list(_slot_errors(scoring, run["protocol"] == "rollout"))
    known = {(s.name, slot) for s in scoring.schema.values() for slot in s.state_slots}
    unknown = (e for _, _, e, _ in found if e.predicted and (e.service, e.slot) not in known)
    figures, undefined = figures_of(scores)
    coverage = Coverage(len(scoring.pairs), split_size)
    method: dict[str, str | int | None] = {
        "resamples": bootstrap.RESAMPLES,
        "resample_seed": bootstrap.SEED,
        "scorer_version": metrics.SCORER_VERSION,
        "portal_version": __version__,
        "python_version": platform.python_version(),
    }
    report = Report(
        run=run | method,
        coverage=coverage,
        metrics=figures,
        unavailable=scores.unavailable | undefined,
        warnings=[*_gaps(scoring, coverage), *warnings, *scores.warnings],
        tables=tables_of(scores),
        confusions=_confusions(found),
        invented_slots=dict(Counter(f"{e.service}-{e.slot}" for e in unknown).most_common()),
        citations=citations_for(str(run["corpus_layout"]), scoring.family, figures),
    )
    return report, found


def _slot_errors(scoring: Scoring, is_rollout: bool) -> Iterator[PlacedError]:
    if not scoring.system_gives("state"):
        return
    for position, comparisons in enumerate(scoring.comparisons):
        earlier: list[errors.SlotError] = []
        for index, comparison in enumerate(comparisons):
            for error in comparison.errors if comparison else ():
                yield PlacedError(position, index, error, errors.is_inherited(error, earlier))
            # A tracker that is handed the gold state has nothing to inherit.
            earlier = comparison.errors if comparison and is_rollout else []


def _confusions(found: list[PlacedError]) -> list[Confusion]:
    def shown(value: str) -> str:
        return value.lower() if alternatives(value) else ""

    own = Counter(
        (f"{error.service}-{error.slot}", shown(error.gold), shown(error.predicted))
        for _, _, error, is_inherited in found
        if not is_inherited
    )
    return [Confusion(*what, turns) for what, turns in own.most_common(_CONFUSIONS)]


def _gaps(scoring: Scoring, coverage: Coverage) -> Iterator[str]:
    short = [gold.id for gold, turns in scoring.pairs if len(turns) < len(gold.turns)]
    if short and not scoring.is_simulated:
        more = len(short) - _NAMED_IN_A_WARNING
        names = ", ".join(short[:_NAMED_IN_A_WARNING]) + (f" and {more} more" if more > 0 else "")
        yield f"Too few turns are predicted for {names}. The missing turns count as wrong."
    if note := coverage.note():
        yield f"These figures cover {note}, and are not comparable with figures on all of it."
    failures = Counter(t.failure for pair in scoring.pairs for t in pair.predicted if t.failure)
    for reason, turns in failures.most_common(_NAMED_IN_A_WARNING):
        yield f"The system failed in {turns:,} turns, which count as wrong: {reason}."
