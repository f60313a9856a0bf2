"""Telling what a slot is for from its name and its values, where a pack's settings do not say."""

import re
from collections.abc import Sequence
from typing import Literal

from inflection import singularize

from dialogue_engine.language.times import clock
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.schema import Slot
from dialogue_engine.values import normalise

Role = Literal[
    "switch", "time", "date", "party", "length", "count", "price", "rating", "origin",
    "destination", "location", "quality", "personal", "other",
]  # fmt: skip

# The first cue that a slot's name has decides.
_CUES: tuple[tuple[Role, str], ...] = (
    ("length", r"\b(nights|days|hours|weeks|stay|length)$"),
    ("price", r"\b(price|cost|fare|fee|rent|budget|rate|amount)\b(?! ?(range|level|band))"),
    ("date", r"\b(date|day|weekday)\b|day$"),
    ("time", r"time\b"),
    ("personal", r"\b(customer|your|contact|patient|guest|owner)\b.*\b(name|phone|email)\b"),
    (
        "party",
        r"people|\b(guests|persons|seats|tickets|passengers|travell?ers|riders|adults|players"
        r"|participants|attendees|places|spots|quantity|party|group)\b",
    ),
    ("count", r"^(number of|num|no of) |\bcount$"),
    ("rating", r"\b(rating|stars|score)\b"),
    ("origin", r"\b(from|origin|departure|pick ?up)\b"),
    ("destination", r"\b(to|destination|drop ?off)\b"),
    ("location", r"\b(city|town|area|location|district|neighbou?rhood|region|branch|country)\b"),
    (
        "quality",
        r"\b(type|kind|category|genre|style|cuisine|level|difficulty|colou?r|size|brand|material"
        r"|language|flavou?r|class|speciali?ty|range)$",
    ),
)
_SWITCHES = ({"true", "false"}, {"yes", "no"})


def role_of(slot: Slot, values: Sequence[str]) -> Role:
    """`values` are those of the slot's column, if it has one."""
    known = {normalise(value) for value in (*slot.possible_values, *values)} - {"", "dontcare"}
    if known and any(known <= pair for pair in _SWITCHES):
        return "switch"
    if values and all(map(clock, values)):
        return "time"
    role: Role = next((role for role, cue in _CUES if re.search(cue, spaced(slot.name))), "other")
    is_numeric = all(re.search(r"\d", value) for value in known - {"free"})
    is_plural = singularize(slot.name) != slot.name
    if role == "other" and is_plural and values and all(map(str.isdecimal, values)):
        return "count"
    if role in ("length", "party", "count", "price", "rating") and not is_numeric:
        return "quality" if role == "price" else "other"
    # A column of "morning" and "evening" holds no times of the clock.
    return "other" if role == "time" and (values or not is_numeric) else role
