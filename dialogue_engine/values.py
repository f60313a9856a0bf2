"""The one value normaliser, shared by trackers, table search and metrics."""

from functools import lru_cache

from dialogue_engine import constraints
from dialogue_engine.language.times import clock
from dialogue_engine.language.words import words

DONTCARE = "dontcare"
ALTERNATIVE = "|"
# The values of a slot that is either so or not.
SWITCHES = frozenset(("yes", "no", "true", "false"))

_ABSENT = {"", "none", "notmentioned"}
_DONTCARE = {"dontcare", "donotcare", "doesntcare", "doesnotcare"}


@lru_cache(maxsize=1 << 16)
def normalise(value: str) -> str:
    """Return the form in which values are compared. An absent value gives ""."""
    if not constraints.is_plain(value):
        return " ".join(
            f"({clause.operator})" + ALTERNATIVE.join(sorted(alternatives(clause.value)))
            for clause in constraints.parse(value)
        )
    parts = words(value)
    if len(parts) == 2 and parts[1] in ("am", "pm"):
        value = " ".join(parts)  # "six pm"
    if time := clock(value):
        return time.replace(":", "")
    if len(parts) == 2 and value == ".".join(parts) and "".join(parts).isdecimal():
        return value  # 2.5 is not 25.
    key = "".join(parts[1:] if parts[:1] == ["the"] and len(parts) > 1 else parts)
    if key in _ABSENT:
        return ""
    return DONTCARE if key in _DONTCARE else key


@lru_cache(maxsize=1 << 16)
def alternatives(value: str) -> frozenset[str]:
    """Return the normalised values that `cheap|moderate` lists. A typed constraint is one."""
    parts = value.split(ALTERNATIVE) if constraints.is_plain(value) else [value]
    return frozenset(key for part in parts if (key := normalise(part)))


def first(value: str) -> str:
    """Return the first of a value's alternatives."""
    return value.partition(ALTERNATIVE)[0]


def is_single(value: str) -> bool:
    """Whether a state's value is one plain value, as a booking needs."""
    keys = alternatives(value)
    return len(keys) == 1 and DONTCARE not in keys and constraints.is_plain(value)


def unmarked(text: str, marks: str) -> str:
    """Blank out a format's own marks, so that no text can pass for another part of an input."""
    return " ".join(text.translate(dict.fromkeys(map(ord, marks), " ")).split())


def agrees(predicted: str, gold: str) -> bool:
    """One of gold's values is right; a list of several is right only if it is gold's own."""
    ours, theirs = alternatives(predicted), alternatives(gold)
    return ours == theirs or (len(ours) == 1 and ours <= theirs)
