"""Times of day, as tables write them and as people say them."""

import re

from dialogue_engine.language.numbers import in_figures
from dialogue_engine.language.words import NUMBER_WORDS, words

DAY = 24 * 60
NOON = DAY // 2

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
# These two read a value that is known to be a time, with its numbers in figures.
_PAST_OR_TO = re.compile(
    r"(half|quarter|\d{1,2})(?: min\w*)?[ -](past|after|to|till?|before)[ -](\d{1,2})"
    r"|(half) ()(\d{1,2})"
)
_FIGURES = re.compile(r"(?<!\d)(\d{1,2}?)(?:(?:[:.,;h -]*([0-5]\d))| oh? (\d))?(?!\d)")
_IN_FIGURES = {"noon": "12 pm", "midday": "12 pm", "midnight": "12 am"}
_MORNING, _AFTERNOON = {"am", "morning"}, {"pm", "afternoon", "evening", "night", "tonight"}
_PARTS_OF_DAY = {
    "morning": ("05:00", "11:59"),
    "lunch": ("12:00", "14:00"),
    "lunchtime": ("12:00", "14:00"),
    "afternoon": ("12:00", "16:59"),
    **dict.fromkeys(("evening", "evenings", "night", "tonight"), ("17:00", "23:59")),
}


def clock(value: str) -> str | None:
    """Return `value` as HH:MM, or None if it is not plainly a time of day."""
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


def readings(value: str) -> list[int]:
    """Return the times that a user's words can mean: two for "half past seven", or one, or none."""
    text = " ".join(_IN_FIGURES.get(word, word) for word in in_figures(value).split())
    text = text.replace("12 12", "12")  # From "12 noon".
    if match := _PAST_OR_TO.search(text):
        part, way, hour = match.groups()[:3] if match[1] else match.groups()[3:]
        offset = {"half": 30, "quarter": 15}.get(part) or int(part)
        offset *= 1 if way in ("", "past", "after") else -1
    elif match := _FIGURES.search(text):
        hour, offset = match[1], int(match[2] or match[3] or 0)
    else:
        return []
    if int(hour) > 24:
        return []
    around = words(f"{text[: match.start()]} {text[match.end() :]}".replace(".", ""))
    said = {*around, "".join(around[:2])}
    if int(hour) > 12 or (hour.startswith("0") and said.isdisjoint(_AFTERNOON)):
        return [(int(hour) * 60 + offset) % (DAY + 60)]
    early = int(hour) % 12 * 60 + offset
    if said & _MORNING or ("night" in said and hour == "12"):
        return [early % DAY]
    return [early + NOON] if said & _AFTERNOON else [early % DAY, early + NOON]


def part_of_day(value: str) -> tuple[str, str] | None:
    """Return the first and the last minute of "the evening" and the like."""
    return next((_PARTS_OF_DAY[word] for word in words(value) if word in _PARTS_OF_DAY), None)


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
