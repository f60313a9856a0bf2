"""How often a response leaves out a value of its acts, or a model is overruled or fails."""

from collections import Counter

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Turn
from dialogue_engine.responder.facts import facts_of, unsaid
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.scoring import Scores, Scoring


def score(scoring: Scoring, scores: Scores) -> None:
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair in zip(counts, scoring.pairs, strict=True):
        for gold, predicted in pair.turns():
            if predicted.response is not None and (facts := _copied(predicted, scoring)):
                # A neural responder is judged before any template replaces its words.
                drafts = (call.output for call in predicted.calls if call.stage == "responder")
                left_out = unsaid(facts, next(drafts, predicted.response), scoring.pack)
                # Where the corpus's own response leaves out the same act, so may the system's.
                excused = unsaid(left_out & set(gold.acts or ()), gold.response or "", scoring.pack)
                own["of", "slot_error_rate"] += 1
                own["slot_error_rate"] += bool(left_out - excused)
            if predicted.usage or any(call.stage == "endpoint" for call in predicted.calls):
                own["of", "failure_rate"] += 1
                own["failure_rate"] += bool(predicted.failure)
            for stage in {call.stage for call in predicted.calls} & {"policy", "responder"}:
                own["of", f"{stage}_fallback_rate"] += 1
                own[f"{stage}_fallback_rate"] += stage in predicted.fallbacks
    totals = scoring.resampler.totals(counts)
    for name in (
        "slot_error_rate",
        "policy_fallback_rate",
        "responder_fallback_rate",
        "failure_rate",
    ):
        if dialogues := sum(("of", name) in own for own in counts):
            scores.add({name: ratio(totals[name], totals["of", name])}, dialogues)
    if "slot_error_rate" not in scores.metrics:
        scores.skip("the system gives no responses with their acts", "slot_error_rate")


def _copied(turn: Turn, scoring: Scoring) -> set[Act]:
    """A categorical value is often put in other words, so only the rest can be checked."""

    def is_categorical(act: Act) -> bool:
        slots = scoring.schema[act.service].slot if act.service in scoring.schema else {}
        return act.slot in slots and slots[act.slot].is_categorical

    return {act for act in facts_of(turn.acts or ()) if not is_categorical(act)}
