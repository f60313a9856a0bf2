"""What a neural method consists of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from dialogue_engine.backends.runner import TextFormat
from dialogue_engine.training.examples import Epochs, TrainingSet

StageName = Literal["tracker", "policy", "responder", "tagger"]

T5, ROBERTA = "google/flan-t5-small", "FacebookAI/roberta-base"
SMOLLM = "HuggingFaceTB/SmolLM2-360M-Instruct"


@dataclass(frozen=True)
class Method:
    stage: StageName
    # None for `meanings`, whose causal model is no plain function from text to text.
    format: TextFormat | None
    examples: Callable[[Sequence[TrainingSet]], Epochs]
    # Whether it reads the schema, and so can serve services that it never saw.
    reads_schema: bool = False
    # A classifier picks from a fixed list of labels; the others generate.
    classifies: bool = False

    @property
    def backbone(self) -> str:
        if self.format is None:
            return SMOLLM
        return ROBERTA if self.classifies else T5
