"""Two runs on the dialogues that they share: paired differences, and the turns that differ."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from evaluation import metrics
from evaluation.catalog.models import TRANSCRIPTS
from evaluation.metrics.bootstrap import Estimate, Figure, figure
from evaluation.metrics.names import TITLES
from evaluation.metrics.scoring import Scoring, is_state_right
from evaluation.runs.models import Run
from evaluation.runs.scoring import scoring_of
from evaluation.runs.seen import corrected_for
from evaluation.runs.storage import load


class Difference(NamedTuple):
    name: str
    first: Figure
    second: Figure
    # The first less the second.
    gap: Figure
    p_value: float


class Place(NamedTuple):
    dialogue: int
    key: str
    position: int
    utterance: str


class Comparison(NamedTuple):
    dialogues: int
    differences: list[Difference]
    only_first_right: list[Place]
    only_second_right: list[Place]
    # How many dialogues are left out, as one of the systems learnt from their corrections.
    trained_on: int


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


def compare(first: Run, second: Run) -> Comparison:
    if first != second and not rivals_of(first).filter(pk=second.pk).exists():
        raise InputError(
            "Runs can be compared only on the same corpus and split, or the same tasks."
        )
    return _compare(first, second, first.finished, second.finished)


# A run's turns change only if it is finished anew. The dates also guard against a reused id.
@lru_cache(maxsize=8)
def _compare(first: Run, second: Run, *_: object) -> Comparison:
    ours, theirs = ({pairing_key(d.gold.record): d for d in load(run)} for run in (first, second))
    common = [key for key in ours if key in theirs]
    taught = corrected_for(first.pin) | corrected_for(second.pin)
    shared = [key for key in common if ours[key].gold.fingerprint not in taught]
    if not shared:
        raise InputError("These runs have no dialogue in common that neither was fine-tuned on.")
    one, other = (
        scoring_of(first, [ours[key] for key in shared]),
        scoring_of(second, [theirs[key] for key in shared]),
    )
    a, b = metrics.score(one).metrics, metrics.score(other).metrics
    same_references = first.references == second.references
    differences = []
    for name in TITLES:
        if name in a and name in b and (same_references or name not in ("bleu", "combined")):
            gap = a[name].estimate - b[name].estimate
            left, right, between = (
                figure(e, a[name].dialogues) for e in (a[name].estimate, b[name].estimate, gap)
            )
            if left and right and between:
                differences.append(Difference(name, left, right, between, _p_value(gap)))
    places: dict[bool, list[Place]] = {True: [], False: []}
    has_states = one.system_gives("state") and other.system_gives("state")
    if has_states and first.corpus_id == second.corpus_id:
        for position, key in enumerate(shared):
            gold = ours[key].gold
            for index, (mine, yours) in enumerate(
                zip(_rights(one, position), _rights(other, position), strict=True)
            ):
                if mine != yours:
                    places[mine].append(
                        Place(gold.pk, gold.key, index, gold.record.turns[index].utterance)
                    )
    return Comparison(
        len(shared), differences, places[True], places[False], len(common) - len(shared)
    )


def _rights(scoring: Scoring, position: int) -> list[bool]:
    turns = zip(scoring.comparisons[position], scoring.pairs[position].turns(), strict=True)
    return [found is None or is_state_right(own, found) for found, (_, own) in turns]


def _p_value(gap: Estimate) -> float:
    """Two-sided: twice the share of resamples in which the gap has the rarer sign, or none."""
    resampled = gap[1:][~np.isnan(gap[1:])]
    rarer = min((resampled <= 0).sum(), (resampled >= 0).sum())
    return min(1.0, 2 * (int(rarer) + 1) / (len(resampled) + 1))
