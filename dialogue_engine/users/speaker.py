"""A simulated user's ways of saying things. Each adds words to the turn, and what they mean."""

from collections.abc import Iterator
from random import Random

from dialogue_engine import constraints as typed
from dialogue_engine.language.dates import WEEKDAYS
from dialogue_engine.language.times import DAY, NOON, clock_at, minutes
from dialogue_engine.meaning import MENTION, QUESTION, Item
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State
from dialogue_engine.users.progress import Progress
from dialogue_engine.users.voice import Voice
from dialogue_engine.values import DONTCARE


class Speaker:
    """With `is_plain`, it says only what a tracker of plain values can write."""

    def __init__(self, pack: Pack, random: Random, is_plain: bool) -> None:
        self._pack, self._random, self.is_plain = pack, random, is_plain
        self.voice = Voice(pack, random)
        self.state: State = {}
        self.parts: list[str] = []
        self.items: list[Item] = []

    def chance(self, share: float) -> bool:
        return self._random.random() < share

    def dares(self, share: float) -> bool:
        """A chance of saying something that is beyond plain values."""
        return not self.is_plain and self.chance(share)

    def say(self, text: str, *items: Item) -> None:
        self.parts.append(text)
        self.items += items

    def command(self, verb: str, wording: str = "", *fields: str, value: str = "") -> None:
        self.say(self.voice.line(wording or verb, *fields), Item("", verb, value=value))

    def mention(self, service: str) -> None:
        self.items.append(Item(service, MENTION))

    def open(self, progress: Progress, slots: dict[str, str], books: bool) -> str:
        """Return the words that bring an errand up, with some of its slots."""
        self.mean(progress, slots)
        if not slots:
            self.mention(progress.service)
        if books:
            self.items.append(Item("" if self.is_plain else progress.service, "book"))
        return self.voice.opening(progress.service, slots, self.state, books)

    def tell(self, progress: Progress, slots: dict[str, str]) -> None:
        """Give some slots their values, now and then by a sum or by another slot's."""
        plain = {slot: v for slot, v in slots.items() if not self._worked_out(progress, slot, v)}
        self.parts.append(self.voice.wishes(progress.service, plain, self.state))
        self.mean(progress, plain)

    def answer(self, progress: Progress, slot: str, value: str) -> None:
        if not self._worked_out(progress, slot, value):
            self.parts.append(self.voice.answer(progress.service, slot, value, self.state))
            self.mean(progress, {slot: value})

    def wave_off(self, progress: Progress, slot: str, is_asked: bool) -> None:
        self.parts.append(self.voice.indifference(progress.service, slot, is_asked))
        self.mean(progress, {slot: DONTCARE})

    def take_back(self, progress: Progress, slot: str) -> None:
        words = self.voice.line("unset", self.voice.label(progress.service, slot))
        self.say(words, Item(progress.service, "unset", slot))
        progress.told.pop(slot, None)

    def ask(self, progress: Progress, slots: list[str], subject: str = "") -> str:
        self.items += [Item(progress.service, QUESTION, slot) for slot in slots]
        return self.voice.questions(progress.service, slots, subject)

    def correct(self, progress: Progress, slots: dict[str, str], wording: str = "change") -> None:
        service = progress.service
        if not slots or self._pack.key(service) in slots:
            self.parts.append(self.voice.opening(service, slots, {}, books=False))
        elif progress.told.keys() & slots.keys():
            self.parts.append(self.voice.line(wording, self.voice.new_values(service, slots)))
        else:
            self.parts.append(self.voice.wishes(service, slots, {}))
        self.mean(progress, slots)
        self.mention(service)

    def shift(self, progress: Progress, slot: str, old: str, new: str) -> bool:
        """Say a new value as a change to the old one, if it is a value that can be counted."""
        kind, times = self._pack.kind(progress.service, slot), (minutes(old), minutes(new))
        if kind == "number" and old.isdecimal() and new.isdecimal():
            size, unit = int(new) - int(old), ""
        elif kind == "time" and times[0] is not None and times[1] is not None:
            size, unit = times[1] - times[0], " minutes"
        elif old in WEEKDAYS and new in WEEKDAYS:
            size, unit = WEEKDAYS.index(new) - WEEKDAYS.index(old), " days"
        else:
            return False
        wording = (
            ("later" if size > 0 else "earlier") if unit else ("more" if size > 0 else "fewer")
        )
        amount, label = f"{abs(size)}{unit}", self.voice.label(progress.service, slot)
        item = Item(progress.service, "+=" if size > 0 else "-=", slot, amount)
        self.say(self.voice.line(f"shift {wording}", amount, label), item)
        progress.told[slot] = new
        return True

    def mean(self, progress: Progress, slots: dict[str, str]) -> None:
        """Add the items that give some slots their constraints."""
        for slot, text in slots.items():
            if not typed.is_plain(self.state.get(progress.service, {}).get(slot, "")):
                self.items.append(Item(progress.service, "unset", slot))
            self.items += self._items(progress.service, slot, text)
        progress.told |= slots

    def _items(self, service: str, slot: str, text: str) -> Iterator[Item]:
        if text == DONTCARE:
            yield Item(service, "any", slot)
            return
        for operator, value in typed.parse(text):
            time = minutes(value) if self._pack.kind(service, slot) == "time" else None
            half = "" if time is None or time >= NOON + 60 else " am" if time < NOON else " pm"
            yield Item(service, operator, slot, value + half)

    def _worked_out(self, progress: Progress, slot: str, value: str) -> bool:
        """Say a value so that it has to be worked out, if it can be, and the user cares to."""
        service, about = progress.service, self._pack.service(progress.service)
        start = progress.told.get(next(iter(about.sitting), ""), "")
        if not self.dares(0.3):
            return False
        if slot == about.party and value.isdecimal() and int(value) > 1:
            few = self._random.randint(1, int(value) // 2)
            terms = str(int(value) - few), str(few)
            self.say(self.voice.line("sum", *terms), Item(service, "=", slot, " + ".join(terms)))
        elif slot == about.length and start in WEEKDAYS and value.isdecimal() and int(value) < 7:
            end = WEEKDAYS[(WEEKDAYS.index(start) + int(value)) % 7]
            self.say(
                self.voice.line("until", end.title()), Item(service, "=", slot, f"until {end}")
            )
        elif place := self._time_before(service, slot, value):
            other, own, gap = place
            words = self.voice.line("before", gap, self.voice.plain_noun(other))
            phrase = self._pack.slot(service, slot).after
            item = Item(service, "=", slot, f"@{other}.{own} - {gap}")
            self.say(f"{str(phrase).split(' ')[0]} {words}", item)
        else:
            return False
        progress.told[slot] = value
        return True

    def _time_before(self, service: str, slot: str, value: str) -> tuple[str, str, str] | None:
        """Return another service's time that this one is shortly before, and by how much."""
        time = minutes(value) if self._pack.kind(service, slot) == "time" else None
        for other, slots in self.state.items() if time and service not in self._pack.tables else ():
            for own, theirs in slots.items():
                is_detail = other != service and own not in self._pack.columns.get(other, (own,))
                for gap in (15, 30) if is_detail and time else ():
                    if clock_at(((time or 0) + gap) % DAY) == theirs:
                        return other, own, f"{gap} minutes"
        return None
