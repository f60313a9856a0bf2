"""What every reader gives."""

from dataclasses import dataclass, field
from typing import Literal

from dialogue_engine.dialogue import Dialogue
from dialogue_engine.schema import Schema

# A family shares slot names, act names and the field's own scorer.
Family = Literal["multiwoz", "sgd", "other"]


@dataclass(frozen=True)
class Corpus:
    layout: str
    family: Family
    schema: Schema
    dialogues: list[Dialogue]
    credit: str = ""
    tables: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    # The services of the training split, where the test split has new ones.
    seen_services: tuple[str, ...] = ()
