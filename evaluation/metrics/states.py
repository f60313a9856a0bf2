"""Joint goal accuracy, slot accuracy, and precision, recall and F1 of slots and domains."""

from collections import Counter

from dialogue_engine.checks import unchecked
from dialogue_engine.dialogue import Turn
from dialogue_engine.schema import NO_INTENT
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.classes import OUTCOMES, Classes, count_classes
from evaluation.metrics.errors import Comparison, compare
from evaluation.metrics.scoring import Breakdown, Pair, Scores, Scoring, is_state_right

# Later turns are few, so they share a row.
_LAST_TURN_NUMBER = 12


def score(scoring: Scoring, scores: Scores) -> None:
    if reason := scoring.lacks("state", "states"):
        scores.skip(reason, "raw_joint_goal_accuracy")
        scores.skip(reason, "joint_goal_accuracy", "slot_accuracy", "slot_f1", "domain_f1")
        return
    slots = max(1, sum(len(service.state_slots) for service in scoring.schema.values()))
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair, comparisons in zip(counts, scoring.pairs, scoring.comparisons, strict=True):
        for number, ((_, predicted), found) in enumerate(
            zip(pair.turns(), comparisons, strict=True), 1
        ):
            if found is not None:
                is_right = is_state_right(predicted, found)
                for group in ("all", min(number, _LAST_TURN_NUMBER)):
                    own["turns", group] += 1
                    own["right", group] += is_right
                _count_slots(own, found, slots)
        own["raw right"] = _right_unchecked(pair, comparisons)
    totals, dialogues = scoring.resampler.totals(counts), sum(map(bool, counts))
    by_slot, by_domain = Classes(totals, "slot"), Classes(totals, "domain")
    accuracies = {
        "joint_goal_accuracy": ratio(totals["right", "all"], totals["turns", "all"]),
        "raw_joint_goal_accuracy": ratio(totals["raw right"], totals["turns", "all"]),
        "slot_accuracy": ratio(totals["slots right"], slots * totals["turns", "all"]),
    }
    scores.add(accuracies, dialogues)
    scores.add(by_slot.micro(), dialogues, "slot_")
    scores.add(by_domain.micro(), dialogues, "domain_")
    scores.tables["slots"], scores.tables["domains"] = by_slot.table(), by_domain.table()
    for name, row in scores.tables["domains"].items():
        outcomes = (totals["domain", name, outcome] for outcome in OUTCOMES)
        row.measures["accuracy"] = ratio(totals["domain right", name], sum(outcomes, totals[None]))
    scores.tables["turns"] = {
        f"{n}+" if n == _LAST_TURN_NUMBER else str(n): Breakdown(
            int(totals["turns", n][0]), {"accuracy": ratio(totals["right", n], totals["turns", n])}
        )
        for n in range(1, _LAST_TURN_NUMBER + 1)
        if totals["turns", n][0]
    }


def _right_unchecked(pair: Pair, comparisons: list[Comparison | None]) -> int:
    turns = [turn for _, turn in pair.turns()]
    if any(turn.findings for turn in turns):
        comparisons = [
            found and compare(gold.state or {}, state)
            for gold, state, found in zip(
                pair.gold.turns, unchecked(turns), comparisons, strict=True
            )
        ]
    return sum(
        is_state_right(t, found) for t, found in zip(turns, comparisons, strict=True) if found
    )


def _count_slots(counts: Counts, found: Comparison, slots: int) -> None:
    for service, slot in found.right:
        counts["slot", f"{service}-{slot}", "hit"] += 1
    right = {service for service, _ in found.right}
    gold, predicted, faults = set(right), set(right), 0
    for error in found.errors:
        # A wrong value is both a gold value missed and another invented.
        if error.kind != "invented":
            counts["slot", f"{error.service}-{error.slot}", "missed"] += 1
            gold.add(error.service)
        if error.kind != "missed":
            counts["slot", f"{error.service}-{error.slot}", "extra"] += 1
            predicted.add(error.service)
        faults += 2 if error.kind == "wrong" else 1
        right.discard(error.service)
    counts["slots right"] += max(0, slots - faults)
    count_classes(counts, "domain", gold, predicted)
    for service in right:
        counts["domain right", service] += 1


def score_with_intents(scoring: Scoring, scores: Scores) -> None:
    """The thesis's joint goal accuracy, whose state also holds intents and requested slots."""
    name = "thesis_joint_goal_accuracy"
    if reason := scoring.lacks("intents", "intents") or scoring.lacks("state", "states"):
        scores.skip(reason, name)
        return
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair, comparisons in zip(counts, scoring.pairs, scoring.comparisons, strict=True):
        for (gold, predicted), found in zip(pair.turns(), comparisons, strict=True):
            if found is not None and gold.intents is not None:
                same = (
                    _intents(gold) == _intents(predicted) and gold.requested == predicted.requested
                )
                own["turns"] += 1
                own["right"] += same and is_state_right(predicted, found)
    totals = scoring.resampler.totals(counts)
    scores.add({name: ratio(totals["right"], totals["turns"])}, sum(map(bool, counts)))


def _intents(turn: Turn) -> dict[str, str]:
    return {service: i for service, i in (turn.intents or {}).items() if i != NO_INTENT}
