"""What a column is about, by its heading, which decides how a sentence takes it."""

import re
from enum import StrEnum
from functools import lru_cache


class Topic(StrEnum):
    """In the order in which an offer states them."""

    COLOUR = "colour"
    YEAR = "year"
    LEVEL = "level"
    QUALITY = "quality"
    TYPE = "type"
    ORIGIN = "origin"
    SIZE = "size"
    LIGHT = "light"
    PLACE = "place"
    MILEAGE = "mileage"
    PARTY = "party"
    BEDS = "beds"
    WHEN = "when"
    DURATION = "duration"
    PERSON = "person"
    AUTHOR = "author"
    BRAND = "brand"
    ROOM = "room"
    NONE = ""

    @property
    def tells_apart(self) -> bool:
        """Whether rows of one name that differ in it are variants, or sittings."""
        return self in ("when", "size", "colour")

    @property
    def is_proper(self) -> bool:
        """Whether its values are proper names, which keep their capitals."""
        return self in ("origin", "place", "person", "author", "brand", "room")


# The first cue that a heading has decides.
_CUES = {
    Topic.DURATION: r"^(duration|length|nights|days|weeks|hours)$|\b(duration|running time)$",
    Topic.WHEN: r"^(?!end|finish|expir|due|return|releas|birth|mot|clos|sold|per\b|half|full)"
    r"(\w+ )?"
    r"(dates?|days?|weekday|times?|slot)"
    r"( (and )?time| of (the )?week)?$"
    r"|^(when|starts?|begins|from|arrives?|arrival|arriving|departs?|departure|leaves|check in)$",
    Topic.COLOUR: r"^((main|body|exterior|flower) )?colou?r$",
    Topic.YEAR: r"^((model|reg) )?year$|^vintage$",
    Topic.LEVEL: r"\b(level|difficulty|ability|intensity)$",
    Topic.QUALITY: r"^(fuel( type)?|gearbox|transmission|condition|material|finish|flavou?r|sex)$",
    Topic.TYPE: r"\b(type|kind|category|genre|style|department|section|body|species|breed)$",
    Topic.ORIGIN: r"^(cuisine|language|grape)$",
    Topic.SIZE: r"\bsize$",
    Topic.LIGHT: r"^(light|position|aspect)$",
    Topic.PLACE: r"\b(city|town|village|area|location|district|neighbou?rhood|region|country)$",
    Topic.MILEAGE: r"^mileage$",
    Topic.PARTY: r"^(sleeps|seats|berths?)$"
    r"|^(max\w* )?(guests|people|persons|occupancy|capacity)$",
    Topic.BEDS: r"^(beds|bedrooms)$",
    Topic.PERSON: r"\b(teacher|instructor|tutor|trainer|coach|guide|leader|host|therapist|stylist"
    r"|practitioner|chef|staff|who|with|(led|taught|run) by)$",
    Topic.AUTHOR: r"^(author|artist|director|designer)$",
    Topic.BRAND: r"^(make|brand|brands|manufacturer|vendor|producer|maker)$",
    Topic.ROOM: r"^(room|studio|venue|hall|branch|where)$",
}


@lru_cache(maxsize=4096)
def topic_of(label: str) -> Topic:
    return next(
        (topic for topic, cue in _CUES.items() if re.search(cue, label.lower())), Topic.NONE
    )
