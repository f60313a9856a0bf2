"""Slot error rate: how often a response leaves out a value that its own acts carry."""

from collections import Counter

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Turn
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise, with_clock_times, words
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.scoring import Scores, Scoring

# These are put into words, not copied.
_PARAPHRASED = {"", DONTCARE, "yes", "no", "true", "false"}


def score(scoring: Scoring, scores: Scores) -> None:
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair in zip(counts, scoring.pairs, strict=True):
        for gold, predicted in pair.turns():
            if predicted.response is not None and (facts := _facts(predicted, scoring)):
                unsaid = _unsaid(facts, predicted, scoring)
                # Where the corpus's own response leaves out the same act, so may the system's.
                excused = _unsaid(facts & set(gold.acts or ()), gold, scoring) if unsaid else set()
                own["responses"] += 1
                own["faulty"] += bool(unsaid - excused)
    if not any(counts):
        scores.skip("the system gives no responses with their acts", "slot_error_rate")
        return
    totals = scoring.resampler.totals(counts)
    rate = ratio(totals["faulty"], totals["responses"])
    scores.add({"slot_error_rate": rate}, sum(map(bool, counts)))


def _facts(turn: Turn, scoring: Scoring) -> set[Act]:
    def is_copied(act: Act) -> bool:
        slot = (
            scoring.schema[act.service].slot.get(act.slot)
            if act.service in scoring.schema
            else None
        )
        return not (slot and slot.is_categorical) and normalise(act.value) not in _PARAPHRASED

    return {
        act
        for act in turn.acts or ()
        if act.intent != "request" and act.slot != "intent" and is_copied(act)
    }


def _unsaid(facts: set[Act], turn: Turn, scoring: Scoring) -> set[Act]:
    response = (turn.response or "").lower()
    text = f" {' '.join(words(response))} | {' '.join(words(with_clock_times(response)))} "

    def is_said(act: Act, value: str) -> bool:
        say = scoring.pack.slot(act.service, act.slot).say if scoring.pack else {}
        forms = (" ".join(words(form)) for form in (value, say.get(value, value)))
        # A word may gain an ending, but "1" is not said by "10".
        return any(f" {form}{' ' * form[-1:].isdigit()}" in text for form in forms)

    return {a for a in facts if not all(is_said(a, value) for value in a.value.split(ALTERNATIVE))}
