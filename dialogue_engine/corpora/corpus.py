"""What every reader gives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from dialogue_engine.dialogue import SPLITS, Dialogue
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

    def __repr__(self) -> str:
        splits = Counter(dialogue.split for dialogue in self.dialogues)
        return f"{self.layout}: {', '.join(f'{n:,} {split}' for split, n in splits.items())}"


def act_support(dialogues: Sequence[Dialogue]) -> dict[str, int]:
    """Return in how many turns each act occurs, in the first split that has acts."""
    for split in SPLITS:
        turns = (turn for each in dialogues if each.split == split for turn in each.turns)
        if support := Counter(act for turn in turns for act in set(map(str, turn.acts or ()))):
            return dict(support)
    return {}
