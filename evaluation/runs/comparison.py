"""Runs on the dialogues that they share: one table of them all, and the turns where two differ."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet

from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from evaluation.catalog.models import TRANSCRIPTS
from evaluation.metrics.bootstrap import Figure
from evaluation.metrics.scoring import Scoring, is_state_right
from evaluation.reports.comparison import Comparison, Entry, PairedTest, compare
from evaluation.runs.models import Run
from evaluation.runs.scoring import scoring_of
from evaluation.runs.seen import corrected_for
from evaluation.runs.storage import Stored, load

MOST_RUNS = 30


class Place(NamedTuple):
    dialogue: int
    key: str
    position: int
    utterance: str


class Difference(NamedTuple):
    test: PairedTest
    first: Figure
    second: Figure


class Contrast(NamedTuple):
    """Two runs in detail."""

    comparison: Comparison
    only_first_right: list[Place]
    only_second_right: list[Place]

    @property
    def differences(self) -> list[Difference]:
        figures = self.comparison.metrics
        return [
            Difference(test, figures[test.metric][test.first], figures[test.metric][test.second])
            for test in self.comparison.tests
        ]


def rivals_of(run: Run) -> QuerySet[Run]:
    """Return the finished runs that may be on the same dialogues, or on the same tasks."""
    others = Run.objects.done().for_listing().exclude(pk=run.pk)
    if run.is_transcribed:
        return others.filter(corpus__layout=TRANSCRIPTS)
    if run.is_simulation:
        return others.filter(seed=run.seed, pack=run.pack)
    return others.filter(corpus=run.corpus, split=run.split)


def pairing_key(dialogue: Dialogue) -> tuple[str, int]:
    """Two runs' dialogues go together by their task and trial, or else by their ids."""
    has_trials = dialogue.task is not None and dialogue.trial is not None
    return (dialogue.task or "", dialogue.trial or 0) if has_trials else (dialogue.id, 0)


def compare_runs(runs: Sequence[Run], metrics: Sequence[str] = ()) -> Comparison:
    distinct = tuple(dict.fromkeys(runs))
    if not 2 <= len(distinct) <= MOST_RUNS:
        raise InputError(f"A comparison needs from 2 to {MOST_RUNS} different runs.")
    return _compared(distinct, tuple(metrics), _versions(distinct)).comparison


def contrast(first: Run, second: Run) -> Contrast:
    return _compared((first, second), ("all",), _versions((first, second)))


def _versions(runs: Sequence[Run]) -> tuple[object, ...]:
    """What a comparison depends on, which also guards against an id that is used again."""
    if unfinished := [run for run in runs if run.status != Run.Status.DONE]:
        raise InputError(f"The run {unfinished[0]} has not finished.")
    rivals = {runs[0].pk, *rivals_of(runs[0]).values_list("pk", flat=True)}
    if not rivals.issuperset(run.pk for run in runs):
        raise InputError(
            "Runs can be compared only on the same corpus and split, or the same tasks."
        )
    return tuple((run.finished, *run.report.run.values()) for run in runs)


@lru_cache(maxsize=8)
def _compared(runs: tuple[Run, ...], metrics: tuple[str, ...], _: object) -> Contrast:
    loaded = [{pairing_key(each.gold.record): each for each in load(run)} for run in runs]
    common = [key for key in loaded[0] if all(key in others for others in loaded)]
    taught = set().union(*(corrected_for(run.pin) for run in runs))
    shared = [key for key in common if loaded[0][key].gold.fingerprint not in taught]
    if not shared:
        raise InputError("These runs have no dialogue in common that none was fine-tuned on.")
    uses = Counter(run.name for run in runs)
    entries = []
    for run, own in zip(runs, loaded, strict=True):
        scoring, basis = scoring_of(run, [own[key] for key in shared])
        name = run.name if uses[run.name] == 1 else str(run)
        entries.append(Entry(name, scoring, {"protocol": run.protocol, **basis}))
    comparison = compare(entries, metrics)
    if left_out := len(common) - len(shared):
        comparison.warnings.append(
            f"Dialogues left out, as a system was fine-tuned on their corrections: {left_out:,}."
        )
    if len(common) < (size := max(run.split_size for run in runs)):
        comparison.warnings.append(f"The runs share only {len(common):,} of {size:,} dialogues.")
    if len(runs) > 2 or runs[0].corpus_id != runs[1].corpus_id:
        return Contrast(comparison, [], [])
    dialogues = [loaded[0][key] for key in shared]
    return Contrast(comparison, *_only_one_right(dialogues, *(e.scoring for e in entries)))


def _only_one_right(
    dialogues: Sequence[Stored], *scorings: Scoring
) -> tuple[list[Place], list[Place]]:
    places: dict[bool, list[Place]] = {True: [], False: []}
    if all(scoring.system_gives("state") for scoring in scorings):
        for position, (gold, _) in enumerate(dialogues):
            rights = zip(*(_rights(scoring, position) for scoring in scorings), strict=True)
            for index, (first, second) in enumerate(rights):
                if first != second:
                    utterance = gold.record.turns[index].utterance
                    places[first].append(Place(gold.pk, gold.key, index, utterance))
    return places[True], places[False]


def _rights(scoring: Scoring, position: int) -> list[bool]:
    turns = zip(scoring.comparisons[position], scoring.pairs[position].turns(), strict=True)
    return [found is None or is_state_right(own, found) for found, (_, own) in turns]
