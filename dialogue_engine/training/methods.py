"""The methods that can be trained, each with the way that it draws its examples."""

from collections.abc import Callable, Sequence

from dialogue_engine.training import tracker_examples
from dialogue_engine.training.examples import Epochs, TrainingSet

METHODS: dict[str, Callable[[Sequence[TrainingSet]], Epochs]] = {
    "tracker": tracker_examples.prepare,
}
