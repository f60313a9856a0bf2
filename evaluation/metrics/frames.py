"""SGD's own scores. Their unit is the frame: a user turn and one of its gold services."""

import math
from collections import Counter

from rapidfuzz import fuzz, utils

from dialogue_engine.dialogue import Turn
from dialogue_engine.schema import Service
from dialogue_engine.values import ALTERNATIVE, first
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.scoring import Scores, Scoring

_JOINT, _AVERAGE = "sgd_joint_goal_accuracy", "sgd_average_goal_accuracy"
_INTENT, _REQUESTED = "sgd_active_intent_accuracy", "sgd_requested_slots_f1"


def score(scoring: Scoring, scores: Scores) -> None:
    reason = (
        "the corpus is not SGD" if scoring.family != "sgd" else scoring.lacks("state", "states")
    )
    if reason:
        scores.skip(reason, _JOINT)
        return
    names = [_JOINT, _AVERAGE]
    if reason := scoring.lacks("intents", "intents"):
        scores.skip(reason, _INTENT, _REQUESTED)
    else:
        names += [_INTENT, _REQUESTED]
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair in zip(counts, scoring.pairs, strict=True):
        for gold, predicted in pair.turns():
            for service in (gold.intents or {}).keys() & scoring.schema.keys():
                novelty = "_seen" if service in scoring.seen_services else "_unseen"
                for name, value in _frame(scoring.schema[service], gold, predicted).items():
                    for group in ("", novelty):
                        own[name + group] += value  # type: ignore[assignment]
                        own["frames", name + group] += 1
    totals = scoring.resampler.totals(counts)
    if not scoring.seen_services:
        scores.skip("the corpus has no train schema", f"{_JOINT}_seen", f"{_JOINT}_unseen")
    for group in ("", "_seen", "_unseen") if scoring.seen_services else ("",):
        for name in (name + group for name in names):
            dialogues = sum(("frames", name) in own for own in counts)
            scores.add({name: ratio(totals[name], totals["frames", name])}, dialogues)


def _frame(service: Service, gold: Turn, predicted: Turn) -> dict[str, float]:
    wanted = (gold.state or {}).get(service.name, {})
    given = (predicted.state or {}).get(service.name, {})
    slots = {
        name: slot_score(wanted[name], given[name], slot.is_categorical)
        if name in wanted and name in given
        else 0.0
        for name, slot in service.slot.items()
        if name in wanted or name in given
    }
    asked, guessed = ({r for r in t.requested if r[0] == service.name} for t in (gold, predicted))
    frame = {
        _JOINT: math.prod(slots.values()) if predicted.state is not None else 0,
        _INTENT: (gold.intents or {})[service.name] == (predicted.intents or {}).get(service.name),
        _REQUESTED: 2 * len(asked & guessed) / (len(asked) + len(guessed))
        if asked | guessed
        else 1,
    }
    if active := [slots[name] for name in wanted if name in slots]:
        frame[_AVERAGE] = sum(active) / len(active)
    return frame


def slot_score(gold: str, predicted: str, is_categorical: bool) -> float:
    value = first(predicted)
    if is_categorical or value == first(gold):
        return float(value == first(gold))
    best = max(
        fuzz.token_sort_ratio(value, option, processor=utils.default_process)
        for option in gold.split(ALTERNATIVE)
    )
    return round(best) / 100
