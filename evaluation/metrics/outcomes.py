"""Outcomes, the chance that all of k trials of a task succeed, and what the models took."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import comb

from evaluation.metrics.bootstrap import Counts, Resampler, ratio
from evaluation.metrics.scoring import Scores, Scoring

MOST_TRIALS = 20

# As in tau-bench, only a full reward is a success.
_SUCCESS = 1 - 1e-6


def score(scoring: Scoring, scores: Scores) -> None:
    known = [pair.gold for pair in scoring.pairs if pair.gold.outcome is not None]
    if known and scoring.is_transcribed:
        add_outcomes([(d.task or f" {d.id}", d.outcome or 0) for d in known], scores, "outcome")


def add_outcomes(outcomes: Sequence[tuple[str, float]], scores: Scores, name: str) -> None:
    """Add the mean outcome and each `pass_k`. Tasks are resampled, as their trials go together."""
    by_task = defaultdict(list)
    for task, outcome in outcomes:
        by_task[task].append(outcome)
    most = min(max(map(len, by_task.values())), MOST_TRIALS)
    counts: list[Counts] = []
    for own in by_task.values():
        successes = sum(outcome >= _SUCCESS for outcome in own)
        counts.append(Counter({"trials": len(own), "total": sum(own)}))
        for k in range(1, min(most, len(own)) + 1):
            counts[-1].update({("of", k): 1, k: comb(successes, k) / comb(len(own), k)})
    totals = Resampler(len(counts)).totals(counts)
    scores.add({name: ratio(totals["total"], totals["trials"])}, len(outcomes))
    for k in range(1, most + 1) if most > 1 or name == "outcome" else ():
        dialogues = sum(len(own) for own in by_task.values() if len(own) >= k)
        scores.add({f"pass_{k}": ratio(totals[k], totals["of", k])}, dialogues)


def score_usage(scoring: Scoring, scores: Scores) -> None:
    """A reply that was stored from an earlier run counts as what it took then."""
    counts: list[Counts] = [Counter(dialogues=1) for _ in scoring.pairs]  # type: ignore[misc]
    for own, pair in zip(counts, scoring.pairs, strict=True):
        for turn in pair.predicted:
            own["mean_tool_calls"] += len(turn.tool_calls)
            if usage := turn.usage:
                own.update(
                    mean_input_tokens=usage.input_tokens, mean_output_tokens=usage.output_tokens
                )
                own.update({"mean_cost": usage.cost or 0, "ms": usage.ms, "timed": bool(usage.ms)})
    totals = scoring.resampler.totals(counts)
    names = ("mean_tool_calls", "mean_input_tokens", "mean_output_tokens", "mean_cost")
    figures = {n: ratio(totals[n], totals["dialogues"]) for n in names if totals[n][0]}
    if totals["timed"][0]:
        figures["mean_model_seconds"] = ratio(totals["ms"] / 1000, totals["timed"])
    scores.add(figures, len(counts))
