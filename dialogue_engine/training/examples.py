"""What the trainer consumes."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from dialogue_engine.dialogue import Dialogue
from dialogue_engine.packs.pack import Pack


class Example(NamedTuple):
    source: str
    target: str
    # An unfinished target stops where the labels do: what would follow stays out of the loss.
    finished: bool = True
    # For a causal model: what is as right as the target's end, where the labels do not tell, and
    # the examples that go on from this one, each without sight of the others.
    or_else: str = ""
    sequels: tuple["Example", ...] = ()


@dataclass(frozen=True)
class TrainingSet:
    """One corpus's training dialogues, and the pack that they speak of."""

    dialogues: list[Dialogue]
    pack: Pack
    family: str


# Draws one epoch of examples, with fresh augmentation each time.
Epochs = Callable[[Random], list[Example]]
