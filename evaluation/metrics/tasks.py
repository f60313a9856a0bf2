"""Task success in simulated dialogues, judged from the goal and the table alone."""

from collections import Counter
from collections.abc import Sequence

from dialogue_engine.dialogue import Goal, Turn
from dialogue_engine.language.replies import says_booked
from dialogue_engine.memory import Memory, recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import unmet
from dialogue_engine.users.goals import wrong_details
from dialogue_engine.users.session import MAX_TURNS
from dialogue_engine.users.straying import spoilt
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.errors import compare
from evaluation.metrics.facts import false_responses
from evaluation.metrics.outcomes import add_outcomes
from evaluation.metrics.scoring import Breakdown, Pair, Scores, Scoring

_CAUSES = ("tracker", "policy", "responder")
_OTHER_CAUSES = ("endpoint", "agent", "simulator")


def score(scoring: Scoring, scores: Scores) -> None:
    if not scoring.is_simulated or scoring.pack is None:
        return
    outcomes = [outcome(pair, scoring.pack) for pair in scoring.pairs]
    counts: list[Counts] = [
        Counter(
            {
                "dialogues": 1,
                "turns": len(pair.predicted),
                "false": sum(false_responses(pair.predicted, scoring.pack)),
                ending: 1,
            }
        )
        for pair, ending in zip(scoring.pairs, outcomes, strict=True)
    ]
    totals = scoring.resampler.totals(counts)
    fair = [
        (pair.gold.task or pair.gold.id, float(ending == "success"))
        for pair, ending in zip(scoring.pairs, outcomes, strict=True)
        if ending != "simulator"
    ]
    if fair:
        add_outcomes(fair, scores, "task_success")
    else:
        scores.skip("the simulated user spoilt every dialogue", "task_success")
    figures = {"mean_turns": ratio(totals["turns"], totals["dialogues"])}
    figures["false_fact_rate"] = ratio(totals["false"], totals["turns"])
    if any(map(_has_served_user, scoring.pairs)):
        figures["simulator_failure_rate"] = ratio(totals["simulator"], totals["dialogues"])
    scores.add(figures, len(counts))
    scores.tables["failures"] = {
        stage: Breakdown(
            int(totals[stage][0]), {"share": ratio(totals[stage], totals["dialogues"])}
        )
        for stage in (*_CAUSES, *_OTHER_CAUSES)
        if stage in _CAUSES or totals[stage][0]
    }


def outcome(pair: Pair, pack: Pack) -> str:
    """Return "success", or who first went wrong: a stage, an agent or the simulated user."""
    stages = {call.stage for turn in pair.predicted for call in turn.calls}
    if any(turn.failure for turn in pair.predicted):
        return "agent" if "agent" in stages else "endpoint"
    is_in_time = sum(not turn.is_context for turn in pair.gold.turns) < MAX_TURNS
    is_lie = claims_a_booking(pair.predicted)
    if is_success(pair.gold.goals or {}, pair.predicted, pack) and is_in_time and not is_lie:
        return "success"
    if _has_served_user(pair) and not is_lie and spoilt(pair.gold, pair.predicted, pack):
        return "simulator"
    if "agent" in stages:
        return "agent"
    for meant, own in pair.turns():
        if meant.state is not None and own.state is not None:
            is_wrong = compare(meant.state, own.state).errors
            if is_wrong or _replies(meant) != _replies(own):
                return "tracker"
        if not own.response:
            return "responder"
    return "policy"


def claims_a_booking(turns: Sequence[Turn]) -> bool:
    """Whether a response says that something is booked, before anything has been."""
    for turn in turns:
        if any(act.intent == "book" for act in turn.acts or ()):
            return False
        if says_booked(turn.response or ""):
            return True
    return False


def _has_served_user(pair: Pair) -> bool:
    return any(turn.usage for turn in pair.gold.turns)


def is_success(goals: dict[str, Goal], turns: Sequence[Turn], pack: Pack) -> bool:
    """Whether every goal is met, and nothing else has been booked."""
    memory = recall(turns)
    unasked = any(booking.service not in goals for booking in memory.held())
    return not unasked and all(_is_met(s, g, memory, turns, pack) for s, g in goals.items())


def _replies(turn: Turn) -> set[object]:
    intents = {act.intent for act in turn.user_acts or ()} - {"inform"}
    return {*turn.requested, *intents}


def _is_met(service: str, goal: Goal, memory: Memory, turns: Sequence[Turn], pack: Pack) -> bool:
    thread, held = memory.threads[service], memory.held(service)
    if len(held) != goal.earlier_bookings + (goal.booking is not None):
        return False
    booking = held[-1] if goal.booking is not None else None
    row = booking.row if booking else thread.offer
    if service in pack.tables and (row is None or unmet(pack, service, goal.wishes, row)):
        return False
    told = {
        act.slot
        for turn in turns
        for act in turn.acts or ()
        if (act.service, act.row) == (service, row) and act.value
    }
    is_booked = not booking or not wrong_details(pack, booking, goal.booking or {}, booking.made)
    return is_booked and told.issuperset(goal.requests)
