from dialogue_engine.corpora.multiwoz_terms import SCHEMA
from dialogue_engine.dialogue import Dialogue
from evaluation import metrics
from evaluation.metrics.scoring import Pair, Scoring


def score(gold, predicted, schema=SCHEMA, goals=None, **options):
    """Score one dialogue."""
    pair = Pair(Dialogue("d", tuple(gold), goals=goals), list(predicted))
    return metrics.score(Scoring([pair], schema, **options))


def values(scores):
    return {name: measure.estimate[0] for name, measure in scores.metrics.items()}
