"""Telling whether a dialogue repeats one of a test split, whole or in part."""

from collections.abc import Iterator, Sequence

from dialogue_engine.dialogue import Turn, letters_of
from evaluation.catalog.models import SAMPLE, SIMULATED, CorpusDialogue

# Fewer letters than this, in fewer turns, are what anyone might say.
_LEAST_LETTERS, _LEAST_TURNS = 60, 3


class HeldOut:
    """The users' words in every imported test split."""

    def __init__(self) -> None:
        rows = CorpusDialogue.objects.filter(split="test")
        self._wholes: set[str] = set()
        self._passages: set[int] = set()
        for layout, record in rows.values_list("corpus__layout", "record").iterator():
            said = [letters_of(turn) for turn in record.turns if turn.type != "chitchat"]
            self._wholes.add("".join(said))
            # The simulator says the same things in every split.
            if layout not in (SAMPLE, SIMULATED):
                self._passages.update(_passages(said))

    def has(self, turns: Sequence[Turn]) -> bool:
        # Both readings, as a system may have taken a turn for chit-chat wrongly.
        every = [letters_of(turn) for turn in turns]
        tasks = [text for text, turn in zip(every, turns, strict=True) if turn.type != "chitchat"]
        return any(
            not self._passages.isdisjoint(_passages(said))
            or any("".join(said[:end]) in self._wholes for end in _ends(said))
            for said in (every, tasks)
        )


def _passages(said: Sequence[str]) -> Iterator[int]:
    runs = ("".join(said[at : at + _LEAST_TURNS]) for at in range(len(said) - _LEAST_TURNS + 1))
    return (hash(run) for run in runs if len(run) >= _LEAST_LETTERS)


def _ends(said: Sequence[str]) -> set[int]:
    """A test dialogue may be followed by a goodbye or two."""
    return {end for end in range(len(said) - 2, len(said) + 1) if end > 1 or end == len(said)}
