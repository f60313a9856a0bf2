"""What a scorer is given, and what it gives back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Schema
from evaluation.metrics.bootstrap import Estimate, Resampler
from evaluation.metrics.errors import Comparison, compare

# Stands in for a turn that a system left out. Every label is unknown, and so wrong.
MISSING = Turn("")


class Pair(NamedTuple):
    gold: Dialogue
    predicted: Sequence[Turn]

    def turns(self) -> Iterator[tuple[Turn, Turn]]:
        """Yield each gold turn with its prediction."""
        return zip_longest(self.gold.turns, self.predicted, fillvalue=MISSING)


def is_state_right(predicted: Turn, found: Comparison) -> bool:
    """A turn that gives no state is wrong, even where the gold state is empty."""
    return predicted.state is not None and not found.errors


@dataclass(frozen=True)
class Scoring:
    pairs: Sequence[Pair]
    schema: Schema
    family: str = "other"
    seen_services: Sequence[str] = ()
    act_support: dict[str, int] = field(default_factory=dict)
    pack: Pack | None = None
    # Reference responses by dialogue id, in place of the corpus's own.
    references: dict[str, list[str]] | None = None
    # Under `gold-acts` the system's acts are the corpus's own, and are not scored.
    was_given_acts: bool = False
    # In a simulation the users answered this very system, and its responses are all there is.
    is_simulated: bool = False
    # Transcripts have no gold turns to be compared with.
    is_transcribed: bool = False
    # The same dialogues in MultiWOZ 2.2, by id, on whose labels the standard scores rest.
    standard: Mapping[str, Dialogue] = field(default_factory=dict)

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(len(self.pairs))

    @cached_property
    def comparisons(self) -> list[list[Comparison | None]]:
        """Each turn's state against gold, or None where gold has no state."""
        return [
            [
                None
                if gold.state is None or gold.is_context
                else compare(gold.state, predicted.state or {})
                for gold, predicted in pair.turns()
            ]
            for pair in self.pairs
        ]

    def within(self, ids: Collection[str]) -> "Scoring":
        return replace(self, pairs=[pair for pair in self.pairs if pair.gold.id in ids])

    def corpus_has(self, label: str) -> bool:
        return any(getattr(t, label) is not None for pair in self.pairs for t in pair.gold.turns)

    def system_gives(self, label: str) -> bool:
        return any(getattr(t, label) is not None for pair in self.pairs for t in pair.predicted)

    def lacks(self, label: str, called: str) -> str:
        """Return why a label cannot be scored, or "" if both sides have it."""
        if not self.corpus_has(label):
            return f"the corpus has no {called}"
        return "" if self.system_gives(label) else f"the system gives no {called}"


class Measure(NamedTuple):
    estimate: Estimate
    dialogues: int


class Breakdown(NamedTuple):
    """One row of a table, such as one slot's figures."""

    support: int
    measures: dict[str, Estimate]


@dataclass
class Scores:
    metrics: dict[str, Measure] = field(default_factory=dict)
    tables: dict[str, dict[str, Breakdown]] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, estimates: dict[str, Estimate], dialogues: int, prefix: str = "") -> None:
        self.metrics |= {prefix + name: Measure(e, dialogues) for name, e in estimates.items()}

    def skip(self, reason: str, *names: str) -> None:
        self.unavailable |= dict.fromkeys(names, reason)
