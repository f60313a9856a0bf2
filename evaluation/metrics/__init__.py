"""Metrics as pure functions, with no Django. docs/evaluating.md defines each of them."""

from dialogue_engine.extensions import extensions
from evaluation.metrics import (
    actions,
    bleu,
    frames,
    goals,
    outcomes,
    slot_errors,
    states,
    tasks,
    turn_types,
)
from evaluation.metrics.agreement import cohens_kappa, krippendorff_alpha
from evaluation.metrics.scoring import Scores, Scoring

__all__ = ["SCORERS", "SCORER_VERSION", "cohens_kappa", "krippendorff_alpha", "score"]

# Raised whenever a change would move a figure, so that reports can be told apart.
SCORER_VERSION = 2

# Each adds its figures to the scores, or says why it cannot.
SCORERS = (
    tasks.score,
    states.score,
    states.score_with_intents,
    turn_types.score,
    actions.score,
    frames.score,
    goals.score,
    bleu.score,
    slot_errors.score,
    outcomes.score_usage,
)
_OF_TRANSCRIPTS = (outcomes.score, outcomes.score_usage)


def score(scoring: Scoring) -> Scores:
    scores = Scores()
    own = _OF_TRANSCRIPTS if scoring.is_transcribed else SCORERS
    for scorer in (*own, *extensions("metrics").values()):
        scorer(scoring, scores)
    return scores
