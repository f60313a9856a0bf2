"""English for a pack's services, slots and values, from its settings or else its schema."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from inflection import pluralize, singularize

from dialogue_engine import constraints as typed
from dialogue_engine.language import units
from dialogue_engine.language.dates import day_of
from dialogue_engine.packs.pack import LIST_SEPARATOR, LISTING_KINDS, Pack
from dialogue_engine.packs.settings import Phrase
from dialogue_engine.packs.topics import Topic, topic_of
from dialogue_engine.values import ALTERNATIVE, normalise

_SMALL_WORDS = {"a", "and", "at", "by", "de", "del", "in", "of", "on", "the", "to"}
_WEEKDAY = re.compile(r"\b(mon|tues|wednes|thurs|fri|satur|sun)day\b")
_ON_A_RELATIVE_DAY = re.compile(r"^on (?=(today|tonight|tomorrow|next|this)\b)", re.IGNORECASE)
# The adjective that says what kind of thing it is stands next to the noun: "a large road bike".
_KINDS = ("type", "kind", "category", "genre", "cuisine", "style")
_BY_NUMBER = re.compile(r"\{([\w ]+)/([\w ]+)\}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FIGURES = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_CALENDAR = ("date", "weekday", "time")
_PAIRS = {"socks", "trousers", "jeans", "shorts", "shoes", "boots", "gloves", "glasses", "leggings"}
_WORD = re.compile(r"\w+")
_NATIONAL = re.compile(r"[A-Z](\w{2,}(ian|ese|ish|ican|ean)|rench|hai|reek|utch|wiss|erman|elsh)")
_BOUNDS = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}
_TIME_BOUNDS = {">": "after", ">=": "no earlier than", "<": "before", "<=": "no later than"}
_VOWEL_SOUND = re.compile(r"(?!eu|uni|one\b)[aeiou]|8|1[18]\b|hour", re.IGNORECASE)

_plural = lru_cache(maxsize=1024)(pluralize)


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def article(phrase: str) -> str:
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def spaced(name: str) -> str:
    """Turn `RentalCars_2` or `number_of_seats` into words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.sub(r"_\d+$", "", name)).lower()


def _day(value: str) -> date | None:
    return day_of(value, date.min) if _ISO_DATE.fullmatch(value) else None


def _in_lower_case(word: str, within: str) -> str:
    """Initials, as in "SUV", and words such as "Italian" keep their capitals."""
    is_shouted = word.isupper() and (len(word) > 3 or (within.isupper() and len(within) > 6))
    is_plain = (word.istitle() and len(word) > 1) or is_shouted
    is_kept = _NATIONAL.fullmatch(word) and word not in ("Vegetarian", "Fish", "Dish")
    return word.lower() if is_plain and word.isalpha() and not is_kept else word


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
        self.plural = about.plural or _plural(self.noun)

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
            days = [f"{day:%A}" for day in map(_day, value.split(ALTERNATIVE)) if day]
            if len(days) > 2 * len({*days}):
                return "a " + listing(sorted({*days}), "or")
            return listing([self.value(slot, each) for each in value.split(ALTERNATIVE)], "or")
        if about.kind == "date" and (day := _day(value)):
            return f"{day:%A} {day.day} {day:%B %Y}"
        if about.kind in ("number", "money") and _FIGURES.fullmatch(value):
            spell = units.money if about.kind == "money" else units.measure
            return spell(float(value), about.unit)
        if about.kind in LISTING_KINDS and LIST_SEPARATOR in value:
            return listing([self.value(slot, each.strip()) for each in value.split(LIST_SEPARATOR)])
        if about.case == "lower":
            return _WORD.sub(lambda word: _in_lower_case(word[0], value), value)
        if about.kind == "time" and value.startswith("24:"):
            return f"00{value[2:]}"
        if about.case == "upper":
            return value.upper()
        if about.case == "title" and value.islower():
            parts = [w if w in _SMALL_WORDS else capitalised(w) for w in re.split("([ -])", value)]
            return capitalised("".join(parts))
        return _WEEKDAY.sub(lambda day: day[0].title(), value)

    def name(self, value: str) -> str:
        """Return a row's name as a sentence takes it."""
        name = self.value(self.pack.key(self.service), value)
        return f"the {name}" if self.pack.service(self.service).takes_article else name

    def constraint(self, slot: str, text: str) -> str:
        """Return a typed constraint in words, such as "under 20" or "other than north"."""
        clauses = [c for c in typed.parse(text) if c.operator not in typed.ORDERS]
        is_time = self.pack.slot(self.service, slot).kind in _CALENDAR or ":" in text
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
        if "size" in value.lower():  # "In size One Size" says it twice.
            template = template.replace("in size {}", "in {}")
        template = re.sub(r"\ba (?=\{\})", f"{article(shown)} ", template)
        return _ON_A_RELATIVE_DAY.sub("", template.replace("{}", shown))

    def modifiers(self, slots: dict[str, str], wished: bool = False) -> str:
        """Return what follows a noun: "in the north with free parking and free wifi"."""
        text, opening = "", ""
        for slot, value in self._in_order(slots):
            about = self.pack.slot(self.service, slot)
            phrase = self._unpriced(slot, value) or self.fill(
                (wished and about.wish) or about.after, slot, value
            )
            if not (shown := self.constraint(slot, value)):
                continue  # An order alone describes no row.
            phrase = phrase or self._typed(slot, value) or f"with {self.label(slot)} {shown}"
            if about.kind == "money" and not wished and text and phrase.startswith("at "):
                text += ","
            word, _, rest = phrase.partition(" ")
            if word == opening == "with":
                phrase = f"and {rest}"
            elif word[0] == "(" and text.endswith(")"):
                text, phrase = text[:-1] + ",", phrase[1:]
            elif word.endswith("ing") and opening.endswith("ing"):
                phrase = f"and {phrase}"
            text += f" {phrase}"
            opening = word
        return text

    def of_named(self, slots: dict[str, str], wished: bool = False) -> str:
        """Return what follows a row's name, which takes no adjective: "(navy) in size M"."""
        about = {slot: self.pack.slot(self.service, slot) for slot in slots}
        own = [
            s for s in slots if about[s].kind != "switch" and (about[s].before or about[s].is_noun)
        ]
        aside = ", ".join(filter(None, (self.constraint(slot, slots[slot]) for slot in own)))
        rest = self.modifiers(
            {slot: value for slot, value in slots.items() if slot not in own}, wished
        )
        return f" ({aside}){rest}" if aside else rest

    def thing(self, slots: dict[str, str], plural: bool = False, wished: bool = False) -> str:
        """Return a noun phrase without its article: "cheap guesthouse in the north"."""
        before, after, noun = [], {}, self.plural if plural else self.noun
        for slot, value in sorted(self._in_order(slots), key=lambda s: s[0].endswith(_KINDS)):
            about = self.pack.slot(self.service, slot)
            is_one = ALTERNATIVE not in value or about.kind != "category" or not plural
            if about.is_noun and typed.is_plain(value) and is_one:
                noun = self.value(slot, value)
                if about.kind == "category" and noun not in _PAIRS:
                    noun = singularize(noun)
                noun = pluralize(noun) if plural and not self._placeholders else noun
            elif phrase := self.fill(about.before, slot, value):
                before.append(phrase)
            else:
                after[slot] = value
        return " ".join([*before, noun]) + self.modifiers(after, wished)

    def a_thing(self, slots: dict[str, str], wished: bool = False) -> str:
        thing = self.thing(slots, wished=wished)
        return thing if _PAIRS.intersection(thing.split()) else f"{article(thing)} {thing}"

    def _typed(self, slot: str, text: str) -> str:
        """Return a bound in the slot's own phrase: "with under 50,000 miles", "after 18:00"."""
        about, shown = self.pack.slot(self.service, slot), self.constraint(slot, text)
        operators = {clause.operator for clause in typed.parse(text)} - {*typed.ORDERS}
        if not self.pack.has_kinds(self.service):
            return ""
        if operators == {typed.EXCLUDES} and about.kind == "category":
            return f"({shown.replace('other than', 'not', 1)})"
        if not isinstance(about.after, str) or "{}" not in about.after:
            return ""
        template = _BY_NUMBER.sub(r"\2", about.after)
        if about.kind in ("date", "time", "weekday", "money") and operators <= {*typed.BOUNDS}:
            template = re.sub(
                r"\b(on|at) (?=\{\})", "for " if about.kind == "money" else "", template
            )
        return template.replace("{}", shown)

    def _unpriced(self, slot: str, value: str) -> str:
        """Return the phrase for a price that is no sum, such as "POA"."""
        if self.pack.slot(self.service, slot).kind != "money" or not typed.is_plain(value):
            return ""
        if value.lower().startswith("from "):
            return value
        if value.lower() == "free":
            return "for free"
        is_sum = any(map(str.isdigit, value)) or self._placeholders
        return "" if is_sum else f"({self.label(slot)}: {value})"

    def _in_order(self, slots: dict[str, str]) -> list[tuple[str, str]]:
        order = self.pack.schema[self.service].slot
        own = [slot for slot in order if slot in slots]
        if self.pack.has_kinds(self.service):
            own.sort(key=self._place)
        return [(slot, slots[slot]) for slot in own]

    def _place(self, slot: str) -> tuple[int, int]:
        """Return where a slot stands in a sentence: "a red 2015 car", with its price at the end."""
        about = self.pack.slot(self.service, slot)
        is_aside = isinstance(about.after, str) and about.after.startswith("(")
        part = 2 if about.kind == "money" else 1 if is_aside else 0
        topic = Topic.WHEN if about.kind in _CALENDAR else topic_of(spaced(slot))
        return part, list(Topic).index(topic) * 3 + (about.kind == "time")
