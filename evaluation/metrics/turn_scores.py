"""The automatic metrics of single turns, to set beside what people say of them."""

from collections.abc import Sequence

from dialogue_engine.dialogue import Turn
from evaluation.metrics import actions, bleu
from evaluation.metrics.errors import compare
from evaluation.metrics.scoring import Scoring, is_state_right

TITLES = {
    "state_match": "State matches gold",
    "acts_match": "Acts match gold",
    "acts_f1": "F1 of acts",
    "bleu": "Sentence BLEU",
    "success": "Goal met",
}
# The run's own metrics that are the means of these over all its turns.
OVER_THE_RUN = {"state_match": "joint_goal_accuracy", "acts_match": "action_accuracy"}


def turn_scores(scoring: Scoring, turns: Sequence[tuple[Turn, Turn]]) -> list[dict[str, float]]:
    """Score (gold, predicted) turns. `scoring` need only say what the corpus is like."""
    scores: list[dict[str, float]] = [{} for _ in turns]
    names, (label, standard) = actions.scored_names(scoring), bleu.text_of(scoring)
    texts = []
    for own, (gold, predicted) in zip(scores, turns, strict=True):
        if gold.state is not None and predicted.state is not None:
            own["state_match"] = is_state_right(predicted, compare(gold.state, predicted.state))
        if gold.acts is not None and predicted.acts is not None and not scoring.was_given_acts:
            wanted, given = names(gold.acts), names(actions.choice(predicted))
            size = len(wanted) + len(given)
            own["acts_match"] = wanted == given
            own["acts_f1"] = 2 * len(wanted & given) / size if size else 1
        if getattr(gold, label) and getattr(predicted, label) and not scoring.is_simulated:
            texts.append((own, standard(getattr(predicted, label)), standard(getattr(gold, label))))
    if texts:
        owners, hypotheses, references = zip(*texts, strict=True)
        values = bleu.corpus_bleu(bleu.statistics(hypotheses, references).T)
        for own, value in zip(owners, values, strict=True):
            own["bleu"] = value
    return [{name: round(float(value), 4) for name, value in own.items()} for own in scores]
