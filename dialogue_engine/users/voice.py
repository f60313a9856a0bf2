"""Putting a simulated user's wishes and questions into words."""

import re
from random import Random

from inflection import pluralize

from dialogue_engine import constraints as typed
from dialogue_engine.language.times import clock_at, minutes
from dialogue_engine.language.words import NUMBER_WORDS
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, article, capitalised, listing
from dialogue_engine.state import State
from dialogue_engine.users.lines import LINES
from dialogue_engine.values import SWITCHES, is_single

_ASKED_AS = {
    "ask price": r"(price|cost|fare|fee|rent)(?! range)",
    "ask place": "address|location",
    "ask duration": "duration",
}
_CLAUSE = re.compile(r"(it|I|I'm|we|there|preferably|maybe|pick|that|where) ")


class Voice:
    def __init__(self, pack: Pack, random: Random) -> None:
        self._pack, self._wording, self._random = pack, pack.wording, random
        # The service that was last spoken of, which "there" refers to.
        self.topic = ""

    def line(self, kind: str, *fields: str) -> str:
        return self._random.choice(LINES[kind]).format(*fields)

    def sentences(self, parts: list[str]) -> str:
        parts = [capitalised(part.strip()) for part in parts if part.strip()]
        ended = [p if p[-1] in ".?!,:" else p + self._random.choice("..,") for p in parts[:-1]]
        return " ".join([*ended, *parts[-1:]])

    def noun(self, service: str) -> str:
        return self._random.choice(
            self._wording.nouns.get(service) or [self._phrases(service).noun]
        )

    def label(self, service: str, slot: str) -> str:
        return self._phrases(service).label(slot)

    def plain_noun(self, service: str) -> str:
        """A word for the service that cannot be mistaken for another's."""
        return service if service in self._wording.nouns else self._phrases(service).noun

    def opening(self, service: str, slots: dict[str, str], state: State, books: bool) -> str:
        """Bring up a service, with some wishes or none."""
        key = self._pack.key(service)
        rest = {slot: value for slot, value in slots.items() if slot != key}
        if key in slots:
            name = self.value(service, key, slots[key])
            if books:
                return self.line("seek to book", f"{name} {self.wishes(service, rest, state)}")
            known = self._pack.names.mentions(slots[key]) and self._chance(0.8)
            plain = self.plain_noun(service) if self._chance(0.7) else self._phrases(service).noun
            return self.line("named", name) if known else self.line("named in", name, plain)
        about_all = " ".join(f"{slot}={value}" for slot, value in slots.items()) or service
        if not books and about_all in self._wording.opens and self._chance(0.5):
            return self._random.choice(self._wording.opens[about_all])
        noun, before = self.noun(service), []
        for slot, value in slots.items():
            about = self._pack.slot(service, slot)
            if not is_single(value):
                continue
            if about.is_noun:
                noun = self.value(service, slot, rest.pop(slot))
            elif about.before and self._chance(0.7):
                before.append(self._adjective(service, slot, value))
                del rest[slot]
        is_plural = not books and " " not in noun and self._chance(0.15)
        noun = pluralize(noun) if is_plural else noun
        thing = " ".join([*before, noun, self.wishes(service, rest, state)]).strip()
        if service in self._wording.nouns and self._chance(0.04):  # To weekdays, this says nothing.
            thing += self._random.choice((" tomorrow", " for tonight", " today", " soon"))
        if is_plural:
            return self.line("seek any", thing)
        if self._chance(0.1) and not books:
            return thing
        return self.line("seek to book" if books else "seek", f"{article(thing)} {thing}")

    def wishes(self, service: str, slots: dict[str, str], state: State) -> str:
        parts = [self._wish(service, slot, value, state) for slot, value in slots.items()]
        if self._chance(0.3):
            self._random.shuffle(parts)
        return self._random.choice((" ", " ", ", ")).join(parts)

    def answer(self, service: str, slot: str, value: str, state: State) -> str:
        """Answer a question about one slot, often with the bare value."""
        is_bare = (
            is_single(value) and self._chance(0.6) and not self._same(service, slot, value, state)
        )
        if is_bare and value.lower() not in SWITCHES:
            return self.line("value", self.value(service, slot, value))
        return self._wish(service, slot, value, state)

    def new_values(self, service: str, slots: dict[str, str]) -> str:
        """Return changed wishes as a phrase that fits into "how about ...?"."""
        parts = []
        for slot, value in slots.items():
            is_telling = self._pack.slot(service, slot).kind == "text" and not value.isdecimal()
            if (
                is_telling
                and is_single(value)
                and value.lower() not in SWITCHES
                and self._chance(0.5)
            ):
                parts.append(self.value(service, slot, value))
            else:
                drawn = [self._wish(service, slot, value, {}) for _ in range(4)]
                parts.append(next((w for w in drawn if not _CLAUSE.match(w)), drawn[0]))
        return " ".join(parts)

    def indifference(self, service: str, slot: str, asked: bool) -> str:
        kind = "dontcare" if asked and self._chance(0.8) else "dontcare slot"
        return self.line(kind, self._phrases(service).label(slot))

    def questions(self, service: str, slots: list[str], subject: str = "") -> str:
        if not subject and all(slot in self._wording.asks for slot in slots) and self._chance(0.65):
            return " ".join(self._random.choice(self._wording.asks[slot]) for slot in slots)
        label = self._phrases(service).label
        if not subject and self._chance(0.5) and (asked := self._usual_questions(service, slots)):
            return asked
        names = [self._random.choice(self._wording.facts.get(s) or [label(s)]) for s in slots]
        return self.line("request of" if subject else "request", listing(names), subject)

    def _usual_questions(self, service: str, slots: list[str]) -> str:
        """Return "How much is it?" and the like, where the pack has no wordings of its own."""
        asked = []
        for slot in slots:
            about, label = self._pack.slot(service, slot), self._phrases(service).label(slot)
            kind = next((k for k, cue in _ASKED_AS.items() if re.search(cue, label)), "")
            if isinstance(about.answer, dict):
                kind = "ask is" if about.before else "ask amenity"
            if not kind or self._wording.asks:
                return ""
            asked.append(self.line(kind, label))
        return " ".join(asked)

    def _adjective(self, service: str, slot: str, value: str) -> str:
        before = self._pack.slot(service, slot).before
        if isinstance(before, str):
            return before.replace("{}", self.value(service, slot, value))
        return before.get(value.lower(), value)

    def value(self, service: str, slot: str, value: str) -> str:
        about, time = self._pack.slot(service, slot), minutes(value)
        if about.kind == "time" and time is not None:
            return self._time(time, about.bound is None)
        if value.isdecimal() and int(value) < len(NUMBER_WORDS) and self._chance(0.35):
            return NUMBER_WORDS[int(value)]
        if value in self._wording.synonyms and self._chance(0.3):
            return self._random.choice(self._wording.synonyms[value])
        if about.kind == "place" or slot == self._pack.key(service):
            short = " ".join(value.removeprefix("the ").split()[:-1])
            if short and self._pack.names.resolve(short) == value and self._chance(0.3):
                return short
        spoken = self._phrases(service).value(slot, value)
        return spoken.lower() if self._chance(0.5) else spoken

    def _wish(self, service: str, slot: str, value: str, state: State) -> str:
        about, phrases = self._pack.slot(service, slot), self._phrases(service)
        if not is_single(value):
            return self._constraint(service, slot, value)
        same = self._same(service, slot, value, state)
        is_last_named = same and about.kind == "place" and same.endswith(self.topic)
        if is_last_named and about.after == "to {}" and self._chance(0.5):
            return "there"
        if same and about.kind != "place" and self._chance(0.7):
            return same
        spoken = same if same and about.kind == "place" else self.value(service, slot, value)
        keys = (f"{slot}={value}", f"{service}.{slot}", slot)
        if says := next(filter(None, map(self._wording.says.get, keys)), None):
            phrase = self._random.choice(says).replace("a {}", f"{article(spoken)} {{}}")
            return phrase.replace("{}", spoken)
        if about.is_noun or slot == self._pack.key(service):
            return spoken
        if value.lower() in SWITCHES:
            plain = self._adjective(service, slot, value) if about.before else ""
        elif about.bound and about.kind != "time":
            plain = self.line(f"{about.bound} bound", spoken)
        elif self._chance(0.2 if about.before or about.after else 0.6):
            plain = self.line("wish", phrases.label(slot), spoken)
        else:
            plain = spoken if about.before or not about.after else ""
        return plain or phrases.modifiers({slot: value}, wished=True).strip()

    def _constraint(self, service: str, slot: str, text: str) -> str:
        phrases, [(operator, value), *others] = self._phrases(service), typed.parse(text)
        if others:
            return f"with a {phrases.label(slot)} {phrases.constraint(slot, text)}"
        is_time = self._pack.kind(service, slot) == "time" and operator in typed.ORDERS
        wording = f"{operator} time" if is_time else operator
        return self.line(wording, phrases.value(slot, value), phrases.label(slot))

    def _same(self, service: str, slot: str, value: str, state: State) -> str:
        """Return "the hotel" or "the same day", if the value is one that the user gave before."""
        kind, bare = self._pack.slot(service, slot).kind, slot.removeprefix("book")
        for other, slots in state.items():
            if other == service:
                continue
            if kind == "place" and slots.get(self._pack.key(other)) == value:
                return f"the {self.plain_noun(other)}" if self._chance(0.8) else ""
            same = any(s.removeprefix("book") == bare and v == value for s, v in slots.items())
            is_plain = kind in ("text", "number", "date") and slot != self._pack.key(service)
            if same and is_plain and not self._pack.slot(service, slot).is_noun:
                what = self._phrases(service).label(slot) if bare == slot else bare
                like = f"the same {what} as the {self.plain_noun(other)}"
                return self._random.choice((f"same {what}", like))
        return ""

    def _time(self, time: int, may_omit_half: bool) -> str:
        hour, minute = divmod(time, 60)
        twelve = f"{(hour - 1) % 12 + 1}" + (f":{minute:02}" if minute else "")
        forms = [
            clock_at(time),
            twelve + self._random.choice(("", " ")) + "ap"[hour >= 12] + "m",
        ]
        forms.append(forms[-1].replace(":", "."))
        if may_omit_half and 13 <= hour <= 21:
            spoken = {0: f"{hour - 12} o'clock", 30: f"half past {hour - 12}"}.get(minute, twelve)
            forms += [twelve, twelve.replace(":", "."), spoken]
        elif 8 <= hour <= 12 and not minute:
            forms.append(twelve)
        return self._random.choice(forms)

    def _phrases(self, service: str) -> Phrases:
        return Phrases(self._pack, service)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share
