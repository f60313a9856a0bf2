"""Inform and Success on MultiWOZ, as standardised by Nekvinda and Dušek (2021)."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dialogue_engine.dialogue import Goal
from dialogue_engine.state import State, build, triples
from dialogue_engine.values import DONTCARE, alternatives, first
from evaluation.metrics.bootstrap import Counts, ratio
from evaluation.metrics.placeholders import placeholder_class, standard_response
from evaluation.metrics.scoring import Breakdown, Pair, Scores, Scoring
from evaluation.metrics.standard_values import standard_state
from evaluation.metrics.venues import Venues

_COUNTED = {"PHONE", "ADDRESS", "POST", "TRAINID", "REFERENCE"}
_WITHOUT_VENUES = {"taxi", "police", "hospital"}


def score(scoring: Scoring, scores: Scores) -> None:
    if reason := _obstacle(scoring):
        scores.skip(reason, "inform", "success")
        return
    assert scoring.pack is not None
    venues, has_states = Venues(scoring.pack), scoring.system_gives("state")
    if not has_states:
        scores.warnings.append(
            "The system gives no states, so Inform and Success use the gold ones. "
            "They are not comparable with those of a system that tracks its own."
        )
    names_domains = all(t.active is not None for pair in scoring.pairs for t in pair.predicted)
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair in zip(counts, scoring.pairs, strict=True):
        if not pair.gold.goals:
            continue
        turns = pair.predicted
        given = [t.state or {} for t in turns] if has_states else _gold_states(pair, scoring)
        states = list(map(standard_state, given))
        active = [t.active or () for t in turns] if names_domains else list(active_domains(states))
        outcomes = {
            domain: _outcome(domain, goal, pair, states, active, venues)
            for domain, goal in pair.gold.goals.items()
        }
        # As in mwzeval, no domain succeeds in a dialogue unless all of them were informed.
        is_informed = all(informed for informed, _ in outcomes.values())
        outcomes["all"] = is_informed, all(answered for _, answered in outcomes.values())
        for domain, (informed, answered) in outcomes.items():
            own["goals", domain], own["inform", domain] = 1, informed
            own["success", domain] = is_informed and answered
    totals = scoring.resampler.totals(counts)
    table = {
        domain: Breakdown(
            int(totals["goals", domain][0]),
            {
                name: ratio(totals[name, domain], totals["goals", domain])
                for name in ("inform", "success")
            },
        )
        for domain in sorted({"all"}.union(*(pair.gold.goals or () for pair in scoring.pairs)))
    }
    overall = table.pop("all")
    scores.add(overall.measures, overall.support)
    scores.tables["goals"] = table


def _obstacle(scoring: Scoring) -> str:
    if scoring.family != "multiwoz":
        return "the corpus is not MultiWOZ"
    if not any(pair.gold.goals for pair in scoring.pairs):
        return "the corpus has no goals"
    if not scoring.pack or not scoring.pack.tables:
        return "no imported MultiWOZ corpus has the tables"
    return "" if scoring.system_gives("delexicalised") else "the system gives no responses"


def _gold_states(pair: Pair, scoring: Scoring) -> list[State]:
    """mwzeval's are those of MultiWOZ 2.2, without the slots that the user does not care about."""
    gold = scoring.standard.get(pair.gold.id, pair.gold)
    return [
        build(
            (domain, slot, first(value))
            for domain, slot, value in triples(turn.state or {})
            if DONTCARE not in alternatives(value)
        )
        for turn in gold.turns[: len(pair.predicted)]
    ]


def active_domains(states: Sequence[State]) -> Iterator[tuple[str, ...]]:
    """Guess each turn's domain from how the state changes."""
    current, before = "", State()
    changed_before: list[str] = []
    for state in states:
        changed = [d for d, slots in state.items() if slots.items() - before.get(d, {}).items()]
        if changed and current not in changed:
            current = max(changed, key=lambda domain: len(state[domain]))
        elif not changed and len(changed_before) > 1:
            current = next((d for d in changed_before if d != current and d in state), current)
        before, changed_before = state, changed
        yield (current,) if current else ()


def _outcome(
    domain: str,
    goal: Goal,
    pair: Pair,
    states: Sequence[State],
    active: Sequence[Sequence[str]],
    venues: Venues,
) -> tuple[bool, bool]:
    """Whether the system informed the user in one domain, and gave all that was asked."""
    wanted = {placeholder_class(slot) for slot in goal.requests}
    wanted &= {"TRAINID"} if domain == "train" else _COUNTED
    wanted |= set() if goal.booking is None else {"REFERENCE"}
    needs_venue = domain not in _WITHOUT_VENUES and "name" not in goal.wishes
    offered: frozenset[str | int] = frozenset()
    for turn, gold, state, about in zip(
        pair.predicted, pair.gold.turns, states, active, strict=False
    ):
        if domain not in about:
            continue
        response = standard_response(turn.delexicalised or "")
        if needs_venue and ("TRAINID" if domain == "train" else "NAME") in response:
            matching = venues.matching(domain, state[domain]) if domain in state else frozenset()
            offered = offered if offered and offered <= matching else matching
        # Whether a booking could be made is known only from the gold dialogue.
        wanted -= {
            w for w in wanted if w in response and (w != "REFERENCE" or domain in gold.booked)
        }
    if offered:
        informed = offered <= venues.matching(domain, goal.wishes)
    else:
        informed = not needs_venue or (domain == "train" and "trainid" not in goal.requests)
    return informed, not wanted
