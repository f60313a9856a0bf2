"""Task success in simulated dialogues, judged from the goal and the table alone."""

from collections import Counter
from collections.abc import Sequence

from dialogue_engine.context import Context, contexts_of
from dialogue_engine.dialogue import Goal, Turn
from dialogue_engine.memory import Memory, recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import unmet
from dialogue_engine.responder.facts import invented
from dialogue_engine.users.goals import wrong_details
from dialogue_engine.users.session import MAX_TURNS
from dialogue_engine.values import normalise
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.errors import compare
from evaluation.metrics.scoring import Breakdown, Pair, Scores, Scoring

_CAUSES = ("tracker", "policy", "responder", "endpoint")


def score(scoring: Scoring, scores: Scores) -> None:
    if not scoring.is_simulated or scoring.pack is None:
        return
    counts: list[Counts] = [
        Counter(
            {
                "dialogues": 1,
                "turns": len(pair.predicted),
                "false": sum(is_false(c, scoring.pack) for c in contexts_of(pair.predicted)),
                outcome(pair, scoring.pack): 1,
            }
        )
        for pair in scoring.pairs
    ]
    totals = scoring.resampler.totals(counts)
    measures = {"task_success": totals["success"], "mean_turns": totals["turns"]}
    scores.add(
        {name: ratio(total, totals["dialogues"]) for name, total in measures.items()}, len(counts)
    )
    scores.add({"false_fact_rate": ratio(totals["false"], totals["turns"])}, len(counts))
    scores.tables["failures"] = {
        stage: Breakdown(
            int(totals[stage][0]), {"share": ratio(totals[stage], totals["dialogues"])}
        )
        for stage in _CAUSES
        if stage != "endpoint" or totals[stage][0]
    }


def outcome(pair: Pair, pack: Pack) -> str:
    """Return "success", or the stage that first went wrong."""
    if any(turn.failure for turn in pair.predicted):
        return "endpoint"
    if is_success(pair.gold.goals or {}, pair.predicted, pack) and len(pair.predicted) < MAX_TURNS:
        return "success"
    for meant, own in pair.turns():
        is_wrong = compare(meant.state or {}, own.state or {}).errors
        if own.state is not None and (is_wrong or _replies(meant) != _replies(own)):
            return "tracker"
        if not own.response:
            return "responder"
    return "policy"


def is_success(goals: dict[str, Goal], turns: Sequence[Turn], pack: Pack) -> bool:
    """Whether every goal is met, and nothing else has been booked."""
    memory = recall(turns)
    unasked = any(booking.service not in goals for booking in memory.held())
    return not unasked and all(_is_met(s, g, memory, turns, pack) for s, g in goals.items())


def is_false(context: Context, pack: Pack) -> bool:
    """Whether an act contradicts its row, or the response adds a name or a number to the acts."""
    turn = context.turn
    rows = [(a, pack.tables[a.service][a.row]) for a in turn.acts or () if a.row is not None]
    if any(
        act.slot in row and act.value and normalise(act.value) != normalise(row[act.slot])
        for act, row in rows
        if act.intent != "request"
    ):
        return True
    # It may also name the row that it speaks of, or repeat the user.
    known = [turn.utterance, *(row.get(pack.key(act.service), "") for act, row in rows)]
    return bool(invented(turn.acts or (), turn.response or "", pack, " | ".join(known)))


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
