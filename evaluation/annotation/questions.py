"""What is asked about a turn, a conversation or a pair, and what is answered."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dialogue_engine.acts import Act
from dialogue_engine.errors import InputError
from dialogue_engine.state import State

MAX_OPTIONS = 30

QuestionKind = Literal["scale", "choice", "tags", "marks", "text", "preference", "verdict"]
# A scale's point, a choice's number from 0, tags' numbers, or a text. A verdict is 1 for right.
# A preference is the first output's share of the win: 1, 0.5 or 0. Marks are tags by their places
# in a conversation: "3" is its third turn, and "3.1" that turn's first call.
Value = float | str | tuple[int, ...] | dict[str, tuple[int, ...]]

_SPAN = re.compile(r"(-?\d{1,3}) ?(?:-|\u2013|to|\.\.) ?(-?\d{1,3})")
_NUMBERED = re.compile(r"([+-]?\d{1,6})(?:[\s=:.)-]+(?!\d)(.*))?")
_PLACE = re.compile(r"[1-9]\d{0,3}(\.[1-9]\d{0,3})?")
_WINS = {"a": 1.0, "first": 1.0, "tie": 0.5, "b": 0.0, "second": 0.0}


class Question(Struct, frozen=True):
    key: str
    kind: QuestionKind
    text: str
    options: tuple[str, ...] = ()
    # A scale's numbers, where they are not 1, 2, 3 and so on.
    points: tuple[int, ...] = ()

    @property
    def is_required(self) -> bool:
        return self.kind not in ("tags", "marks", "text")

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("scale", "preference", "verdict")

    @property
    def numbers(self) -> Sequence[int]:
        """The value that each option is stored as."""
        first = 1 if self.kind == "scale" else 0
        return self.points or range(first, first + len(self.options))

    @property
    def written_options(self) -> list[str]:
        """The options as `make_question` reads them."""
        if self.kind == "scale" and (self.points or not all(self.options)):
            return [self.in_words(float(point)) for point in self.numbers]
        return list(self.options)

    def in_words(self, value: Value | None) -> str:
        if isinstance(value, dict):
            marked = (f"{place_name(at)}: {self.in_words(tags)}" for at, tags in value.items())
            return ". ".join(marked)
        if isinstance(value, tuple):
            return "; ".join(self.options[number] for number in value)
        if value is None or isinstance(value, str):
            return value or ""
        if self.kind == "preference":
            return {1.0: "first", 0.0: "second"}.get(value, "tie")
        label = dict[float, str](zip(self.numbers, self.options, strict=True)).get(value, "")
        return f"{value:g} {label}".strip() if self.kind == "scale" else label

    def read(self, written: object, is_swapped: bool = False) -> Value:
        """Return the value of an answer in words. A and B are the outputs in the order shown."""
        if self.kind == "text" and isinstance(written, str):
            return written
        if self.kind == "marks" and isinstance(written, dict):
            if not all(_PLACE.fullmatch(str(place)) for place in written):
                raise InputError('A mark is on a turn, such as "3", or on a call, such as "3.1".')
            return {str(place): self._read_tags(tags) for place, tags in written.items() if tags}
        if self.kind == "tags":
            return self._read_tags(written)
        if self.kind == "preference" and (won := _WINS.get(_plain(written))) is not None:
            return 1 - won if is_swapped else won
        if self.kind in ("scale", "choice", "verdict"):
            return float(self._read_option(written))
        raise self._refusal(written)

    def _read_tags(self, written: object) -> tuple[int, ...]:
        tags = written if isinstance(written, list | tuple) else str(written).split(";")
        return tuple(sorted({self._read_option(tag) for tag in tags if _plain(tag)}))

    def _read_option(self, written: object) -> int:
        names = {_plain(label): n for n, label in zip(self.numbers, self.options, strict=True)}
        if self.kind == "scale":
            names |= {_plain(name): n for n in self.numbers for name in (n, self.in_words(n))}
        elif self.kind == "verdict":
            names |= {"no": 0, "yes": 1, "0": 0, "1": 1}
        if not _plain(written) or _plain(written) not in names:
            raise self._refusal(written)
        return names[_plain(written)]

    def _refusal(self, written: object) -> InputError:
        return InputError(f"{str(written)[:80]!r} is no answer to “{self.text}”")


class Answers(Struct, frozen=True, omit_defaults=True, gc=False):
    # By the questions' keys.
    values: dict[str, Value] = {}
    # Corrections, where any were made.
    state: State | None = None
    acts: tuple[Act, ...] | None = None
    # Why a model judge answered as it did, by the same keys.
    reasons: dict[str, str] = {}
    # The questions that a model judge gave no readable answer to, and what went wrong.
    unscored: dict[str, str] = {}


# Every review of a turn asks these.
STATE = Question("state", "verdict", "The state is right", ("wrong", "right"))
ACTS = Question("acts", "verdict", "The acts are right", ("wrong", "right"))
# A live task's own figure, which no one is asked for.
SUCCESS = Question("success", "verdict", "The goal was met, by the table", ("no", "yes"))


def make_question(
    key: str, kind: QuestionKind, text: str, written: str | Sequence[str]
) -> Question:
    """Read options as people write them. A scale keeps the numbers that it is given."""
    if kind in ("text", "preference"):
        return Question(key, kind, text)
    if isinstance(written, str):
        written = written.split(";" if ";" in written else ",")
    options, points = tuple(filter(None, map(str.strip, written))), tuple[int, ...]()
    if kind == "scale":
        options, points = _read_scale(options)
    least = 1 if kind in ("tags", "marks") else 2
    if not least <= len(options) <= MAX_OPTIONS:
        raise InputError(f"Give {least} to {MAX_OPTIONS} options, with commas between.")
    if len(set(points or options)) < len(options):
        raise InputError("Two options are the same.")
    is_usual = points == tuple(range(1, len(points) + 1))
    return Question(key, kind, text, options, () if is_usual else points)


def place_name(place: str) -> str:
    turn, _, call = place.partition(".")
    return f"Turn {turn}, call {call}" if call else f"Turn {turn}"


def _plain(written: object) -> str:
    if isinstance(written, bool):
        return "yes" if written else "no"
    return f"{written:g}" if isinstance(written, float) else str(written).strip().casefold()


def _read_scale(options: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Return a scale's labels, and its points if they are written."""
    if len(options) == 1 and (span := _SPAN.fullmatch(options[0])):
        points = tuple(range(int(span[1]), int(span[2]) + 1))
        return ("",) * len(points), points
    numbered = [found for option in options if (found := _NUMBERED.fullmatch(option))]
    if len(numbered) == len(options):
        return tuple(n[2] or "" for n in numbered), tuple(int(n[1]) for n in numbered)
    if any(re.fullmatch(r"[+-]?[\d.]+", option) for option in options):
        raise InputError("Give every point of a scale a whole number, as in 0 never, or none.")
    return options, ()
