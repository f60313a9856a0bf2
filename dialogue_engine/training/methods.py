"""How each method draws its training examples."""

from collections.abc import Callable, Sequence

from dialogue_engine.training import gradbot_examples, thesis_examples, tracker_examples
from dialogue_engine.training.examples import Epochs, TrainingSet

EXAMPLES: dict[str, Callable[[Sequence[TrainingSet]], Epochs]] = {
    "tracker": tracker_examples.prepare,
    "thesis-tracker": thesis_examples.for_tracker,
    "graddst": gradbot_examples.for_published,
    "graddst-changes": gradbot_examples.for_changes,
    "thesis-generative": thesis_examples.for_generative,
    "thesis-classifier": thesis_examples.for_classifier,
    "gradres": gradbot_examples.for_responder,
    "act-tagger": thesis_examples.for_tagger,
}
