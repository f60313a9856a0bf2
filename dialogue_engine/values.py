"""The one value normaliser, shared by trackers, table search and metrics."""

import re
import unicodedata
from functools import lru_cache

DONTCARE = "dontcare"
ALTERNATIVE = "|"
# The values of a slot that is either so or not.
SWITCHES = frozenset(("yes", "no", "true", "false"))

NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
).split()
_SYNONYMS = {word: str(n) for n, word in enumerate(NUMBER_WORDS)} | {"center": "centre"}
_ABSENT = {"", "none", "notmentioned"}
_DONTCARE = {"dontcare", "donotcare", "doesntcare", "doesnotcare"}
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}
_TIME = re.compile(
    r"(?P<hour>\d{1,2})(?: ?[:.] ?(?P<minute>[0-5]\d)(?::00)?)? ?(?:(?P<half>[ap])\.? ?m\b\.?)?"
)
# In running text a bare "7.45" may be a price, so a time needs a colon or am/pm.
_TIME_IN_TEXT = re.compile(
    r"(?<![\w:.])(?:\d{1,2}(?:[:.][0-5]\d)? ?[ap](?:m\b|\.m\b\.?)|\d{1,2}:[0-5]\d(?!\d))"
    r"|\b(?:12 )?(noon|midday|midnight)\b"
)
_HOUR = "|".join([r"1[0-2]|[1-9]", *NUMBER_WORDS[1:13]])
_SPOKEN_TIME = re.compile(
    rf"\b(?:(half(?: past)?|quarter past|quarter to) ({_HOUR})\b(?![:.]\d)|({_HOUR}) o'? ?clock"
    r"|([01]\d|2[0-3])([0-5]\d) ?(?:hrs|hours)\b)"
)
_WORD = re.compile(r"[^\W_]+")


def clock(value: str) -> str | None:
    """Return `value` as HH:MM, or None if it is not a time of day."""
    text = value.strip().lower()
    if text in _NAMED_TIMES:
        return _NAMED_TIMES[text]
    match = _TIME.fullmatch(text)
    if not match or not (match["minute"] or match["half"]):
        return None
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    # Timetables write the hour after midnight as 24.
    return f"{hour:02}:{match['minute'] or '00'}" if hour <= 24 else None


def minutes(value: str) -> int | None:
    """Return a time of day as minutes after midnight."""
    time = clock(value)
    return int(time[:2]) * 60 + int(time[3:]) if time else None


def clock_at(time: int) -> str:
    """Return minutes after midnight as HH:MM."""
    return f"{time // 60:02}:{time % 60:02}"


def with_clock_times(text: str) -> str:
    """Rewrite every time in lower-case running text as HH:MM."""
    text = _SPOKEN_TIME.sub(_in_figures, text)
    return _TIME_IN_TEXT.sub(lambda match: clock(match[1] or match[0]) or match[0], text)


def _in_figures(spoken: re.Match[str]) -> str:
    part, hour, whole_hour, hours, minute = spoken.groups()
    if hours:
        return f"{hours}:{minute}"
    number = int(words(hour or whole_hour)[0])
    if part == "quarter to":
        return f"{number - 1 or 12}:45"
    return f"{number}:{'00' if not part else '30' if part.startswith('half') else '15'}"


def words(text: str) -> list[str]:
    """Split text into normalised words."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = text.replace("&", " and ").replace("'", "").replace("\u2019", "")
    return [_SYNONYMS.get(word, word) for word in _WORD.findall(text)]


def times_said(value: str, text: str) -> int:
    """Return how often a value stands in a text, as whole words."""
    own, said = words(value), words(text)
    return sum(said[at : at + len(own)] == own for at in range(len(said))) if own else 0


@lru_cache(maxsize=1 << 16)
def normalise(value: str) -> str:
    """Return the form in which values are compared. An absent value gives ""."""
    parts = words(value)
    if len(parts) == 2 and parts[1] in ("am", "pm"):
        value = " ".join(parts)  # "six pm"
    if time := clock(value):
        return time.replace(":", "")
    key = "".join(parts[1:] if parts[:1] == ["the"] and len(parts) > 1 else parts)
    if key in _ABSENT:
        return ""
    return DONTCARE if key in _DONTCARE else key


@lru_cache(maxsize=1 << 16)
def alternatives(value: str) -> frozenset[str]:
    """Return the normalised values that `cheap|moderate` lists."""
    return frozenset(key for part in value.split(ALTERNATIVE) if (key := normalise(part)))


def first(value: str) -> str:
    """Return the first of a value's alternatives."""
    return value.partition(ALTERNATIVE)[0]


def unmarked(text: str, marks: str) -> str:
    """Blank out a format's own marks, so that no text can pass for another part of an input."""
    return " ".join(text.translate(dict.fromkeys(map(ord, marks), " ")).split())


def agrees(predicted: str, gold: str) -> bool:
    """One of gold's values is right; a list of several is right only if it is gold's own."""
    ours, theirs = alternatives(predicted), alternatives(gold)
    return ours == theirs or (len(ours) == 1 and ours <= theirs)
