"""English for a pack's services, slots and values, from its settings or else its schema."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from inflection import pluralize, singularize

from dialogue_engine import constraints as typed
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.settings import Phrase
from dialogue_engine.values import ALTERNATIVE, normalise

_SMALL_WORDS = {"a", "and", "at", "by", "de", "del", "in", "of", "on", "the", "to"}
_WEEKDAY = re.compile(r"\b(mon|tues|wednes|thurs|fri|satur|sun)day\b")
_ON_A_RELATIVE_DAY = re.compile(r"^on (?=(today|tonight|tomorrow|next|this)\b)", re.IGNORECASE)
# The adjective that says what kind of thing it is stands next to the noun: "a large road bike".
_KINDS = ("type", "kind", "category", "genre", "cuisine", "style")
_BY_NUMBER = re.compile(r"\{(\w+)/(\w+)\}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_BOUNDS = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}
_TIME_BOUNDS = {">": "after", ">=": "no earlier than", "<": "before", "<=": "no later than"}
_VOWEL_SOUND = re.compile(r"(?!eu|uni|one\b)[aeiou]|8|1[18]\b|hour", re.IGNORECASE)


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def article(phrase: str) -> str:
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def spaced(name: str) -> str:
    """Turn `RentalCars_2` or `number_of_seats` into words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.sub(r"_\d+$", "", name)).lower()


@lru_cache(maxsize=256)
def nouns_of(service: str, pack: Pack) -> str:
    """Return a pattern for what users call a service."""
    nouns = Phrases(pack, service).nouns
    return "|".join(map(re.escape, sorted(nouns, key=lambda noun: (-len(noun), noun))))


class Phrases:
    """The phrases of one service. With `placeholders`, each value is written as `[slot]`."""

    def __init__(self, pack: Pack, service: str, placeholders: bool = False) -> None:
        self.pack, self.service, self._placeholders = pack, service, placeholders
        about = pack.service(service)
        self.noun = about.noun or singularize(spaced(service))
        self.plural = about.plural or pluralize(self.noun)

    @property
    def nouns(self) -> set[str]:
        """What users call the service."""
        others = self.pack.wording.nouns.get(self.service, ())
        return {self.service.lower(), self.noun, self.plural, *others}

    def label(self, slot: str) -> str:
        return self.pack.slot(self.service, slot).label or spaced(slot)

    def value(self, slot: str, value: str) -> str:
        about = self.pack.slot(self.service, slot)
        if self._placeholders:
            return f"[{slot}]"
        if value in about.say:
            return about.say[value]
        if ALTERNATIVE in value:
            return listing([self.value(slot, each) for each in value.split(ALTERNATIVE)], "or")
        if about.kind == "date" and _ISO_DATE.fullmatch(value):
            day = date.fromisoformat(value)
            return f"{day:%A} {day.day} {day:%B %Y}"
        if about.kind == "time" and value.startswith("24:"):
            return f"00{value[2:]}"
        if about.case == "upper":
            return value.upper()
        if about.case == "title" and value.islower():
            parts = [w if w in _SMALL_WORDS else capitalised(w) for w in re.split("([ -])", value)]
            return capitalised("".join(parts))
        return _WEEKDAY.sub(lambda day: day[0].title(), value)

    def constraint(self, slot: str, text: str) -> str:
        """Return a typed constraint in words, such as "under 20" or "other than north"."""
        clauses = [c for c in typed.parse(text) if c.operator not in typed.ORDERS]
        is_time = self.pack.slot(self.service, slot).kind in ("time", "date") or ":" in text
        openings = (_TIME_BOUNDS if is_time else _BOUNDS) | {"=": "", "!=": "other than"}
        if [clause.operator for clause in clauses] == [">=", "<="]:
            return "between " + listing([self.value(slot, clause.value) for clause in clauses])
        return listing([f"{openings[o]} {self.value(slot, v)}".strip() for o, v in clauses])

    def fill(self, phrase: Phrase, slot: str, value: str) -> str:
        """Put a value into a phrase. Gives "" if there is no phrase for it."""
        if not typed.is_plain(value):
            return ""
        template = phrase.get(value.lower(), "") if isinstance(phrase, dict) else phrase
        shown = self.value(slot, value)
        template = _BY_NUMBER.sub(lambda m: m[1] if normalise(value) == "1" else m[2], template)
        template = re.sub(r"\ba (?=\{\})", f"{article(shown)} ", template)
        return _ON_A_RELATIVE_DAY.sub("", template.replace("{}", shown))

    def modifiers(self, slots: dict[str, str], wished: bool = False) -> str:
        """Return what follows a noun: "in the north with free parking and free wifi"."""
        text, opening = "", ""
        for slot, value in self._in_order(slots):
            about = self.pack.slot(self.service, slot)
            phrase = self.fill((wished and about.wish) or about.after, slot, value)
            if not (shown := self.constraint(slot, value)):
                continue  # An order alone describes no row.
            phrase = phrase or f"with {self.label(slot)} {shown}"
            word, _, rest = phrase.partition(" ")
            if word == opening == "with":
                phrase = f"and {rest}"
            elif word.endswith("ing") and opening.endswith("ing"):
                phrase = f"and {phrase}"
            text += f" {phrase}"
            opening = word
        return text

    def thing(self, slots: dict[str, str], plural: bool = False, wished: bool = False) -> str:
        """Return a noun phrase without its article: "cheap guesthouse in the north"."""
        before, after, noun = [], {}, self.plural if plural else self.noun
        for slot, value in sorted(self._in_order(slots), key=lambda s: s[0].endswith(_KINDS)):
            about = self.pack.slot(self.service, slot)
            if about.is_noun and typed.is_plain(value):
                noun = self.value(slot, value)
                noun = pluralize(noun) if plural and not self._placeholders else noun
            elif phrase := self.fill(about.before, slot, value):
                before.append(phrase)
            else:
                after[slot] = value
        return " ".join([*before, noun]) + self.modifiers(after, wished)

    def a_thing(self, slots: dict[str, str], wished: bool = False) -> str:
        thing = self.thing(slots, wished=wished)
        return f"{article(thing)} {thing}"

    def _in_order(self, slots: dict[str, str]) -> list[tuple[str, str]]:
        order = self.pack.schema[self.service].slot
        return [(slot, slots[slot]) for slot in order if slot in slots]
