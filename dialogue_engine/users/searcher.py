"""A simulated user looking for a row: opening an errand, answering, browsing and correcting."""

from dataclasses import dataclass
from random import Random

from dialogue_engine import constraints as typed
from dialogue_engine.acts import Act
from dialogue_engine.language.times import clock_at, minutes
from dialogue_engine.meaning import Item
from dialogue_engine.memory import Memory
from dialogue_engine.packs import search
from dialogue_engine.packs.pack import Pack
from dialogue_engine.users.goals import Errand, ordered_columns
from dialogue_engine.users.progress import Progress
from dialogue_engine.users.speaker import Speaker

_PLACES = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class Searcher:
    pack: Pack
    random: Random
    speaker: Speaker

    def opening(self, progress: Progress, may_book: bool = True) -> str:
        speaker, errand, service = self.speaker, progress.errand, progress.service
        progress.is_open = True
        self._link(errand)
        wanted, key = errand.wishes | errand.first_wishes, self.pack.key(service)
        share = self.random.choice((0, 0.5, 0.8, 1, 1))
        slots = {s: v for s, v in wanted.items() if s == key or speaker.chance(share)}
        books = may_book and errand.booking is not None and speaker.chance(0.25)
        if errand.booking and (books or service not in self.pack.tables):
            slots |= {s: v for s, v in errand.booking.items() if speaker.chance(max(share, 0.5))}
        if list(slots) == [key] and progress.unanswered and not books and speaker.chance(0.5):
            speaker.mean(progress, slots)
            name = speaker.voice.value(service, key, slots[key])
            return speaker.ask(progress, progress.unanswered, name)
        return speaker.open(progress, slots, books)

    def searches(self, progress: Progress, question: Act | None, memory: Memory) -> bool:
        """Say what brings the right row nearer. False once it is on offer, or none is needed."""
        speaker, errand, service = self.speaker, progress.errand, progress.service
        wanted, thread = errand.wishes | errand.first_wishes, memory.threads[service]
        if service not in self.pack.tables:
            return False
        if stale := {s: v for s, v in wanted.items() if progress.told.get(s, v) != v}:
            self._change_mind(progress, stale)
        elif progress.row is None and question and question.slot:
            self.answer(progress, question, wanted | errand.particulars | (errand.booking or {}))
        elif progress.row is None and thread.listed and self._picks(progress, thread.listed):
            pass
        elif progress.row is None:
            speaker.correct(progress, wanted)
        elif off := search.unmet(self.pack, service, wanted, progress.row):
            # The best by an order depends on all else that is wanted.
            untold = [slot for slot in wanted if slot not in progress.told]
            speaker.correct(progress, {slot: wanted[slot] for slot in (*off, *untold)})
        elif errand.first_wishes:
            speaker.correct(progress, {slot: errand.wishes[slot] for slot in errand.first_wishes})
            errand.first_wishes = {}
        elif progress.goes_back:
            progress.goes_back = False
            speaker.command("back")
        else:
            return self._browses(progress, progress.row)
        return True

    def answer(self, progress: Progress, question: Act, wanted: dict[str, str]) -> None:
        speaker, service, slot = self.speaker, progress.service, question.slot
        one_of = self.pack.service(service).one_of
        others = [s for s in wanted if s not in progress.told and s != slot]
        more = {
            s: wanted[s] for s in others if s in progress.errand.wishes and speaker.chance(0.25)
        }
        if question.intent == "clarify" and slot in wanted:
            speaker.parts.append(speaker.voice.line("value", wanted[slot]))
            speaker.mean(progress, {slot: wanted[slot]})
        elif slot in self.pack.columns.get(service, ()) and speaker.dares(0.06):
            words = speaker.voice.line("options", speaker.voice.label(service, slot))
            speaker.say(words, Item(service, "options", slot))
        elif slot in wanted and more:
            speaker.tell(progress, {slot: wanted[slot]} | more)
        elif slot in wanted:
            speaker.answer(progress, slot, wanted[slot])
        elif slot in one_of and (other := wanted.keys() & set(one_of)):
            speaker.tell(progress, {s: wanted[s] for s in other} | more)
        else:
            speaker.wave_off(progress, slot, is_asked=True)
            speaker.tell(progress, more)

    def _link(self, errand: Errand) -> None:
        """Send the taxi to and from the places that the user has chosen, in time for them."""
        pack, booking, state = self.pack, errand.booking or {}, self.speaker.state
        chosen = [slots[key] for s, slots in state.items() if (key := pack.key(s)) in slots]
        self.random.shuffle(chosen)
        times = [
            minutes(v) for s, slots in state.items() if pack.key(s) in slots for v in slots.values()
        ]
        for slot in booking:
            kind = pack.kind(errand.service, slot)
            if kind == "place" and chosen and (place := chosen.pop()) not in booking.values():
                booking[slot] = place
            if kind == "time" and errand.service not in pack.tables and any(times):
                booking[slot] = clock_at(max(filter(None, times)) - self.random.choice((15, 30)))

    def _change_mind(self, progress: Progress, stale: dict[str, str]) -> None:
        speaker, service, slot = self.speaker, progress.service, next(iter(stale))
        is_optional = slot not in self.pack.schema[service].required_to_search
        if is_optional and self.pack.kind(service, slot) == "text" and speaker.chance(0.35):
            del progress.errand.wishes[slot]  # The wish is given up, not replaced.
            if speaker.dares(0.5):
                speaker.take_back(progress, slot)
            else:
                speaker.wave_off(progress, slot, is_asked=False)
        else:
            speaker.correct(progress, stale)

    def _picks(self, progress: Progress, listed: list[int]) -> bool:
        speaker, service, wishes = self.speaker, progress.service, progress.errand.wishes
        fitting = [r for r in listed if not search.unmet(self.pack, service, wishes, r)]
        if len(listed) > 2 and speaker.chance(0.4):
            speaker.command("compare", value="1|2")
        elif fitting:
            place = listed.index(self.random.choice(fitting))
            speaker.command("pick", "pick", _PLACES[place], value=str(place + 1))
        return bool(speaker.items)

    def _browses(self, progress: Progress, row: int) -> bool:
        """With the right row on offer, look around once all the same."""
        speaker, service, wishes = self.speaker, progress.service, progress.errand.wishes
        if progress.has_browsed or self.pack.key(service) in wishes or search.order_of(wishes):
            return False
        progress.has_browsed = True
        one_of = self.pack.service(service).one_of
        if speaker.dares(0.25):
            speaker.command(self.random.choice(("list", "list", "count", "describe")))
        elif speaker.dares(0.2) and self._wants_beyond(progress, row):
            pass
        elif not speaker.chance(0.25):
            return False
        elif (starts := self.pack.starts(service)) and speaker.chance(0.7):
            way = self.random.choice(("less", "more"))
            wording = "earlier" if way == "less" else "later"
            speaker.say(speaker.voice.line(wording), Item(service, way, starts[0]))
            for slot in (*one_of, *starts):  # Whatever comes next is fine.
                wishes.pop(slot, None)
        else:
            speaker.command("another")
            progress.goes_back = speaker.chance(0.3)
        return True

    def _wants_beyond(self, progress: Progress, row: int) -> bool:
        """Ask for more or less of something than the row on offer has, if the table has that."""
        service, wishes = progress.service, progress.errand.wishes
        facts = self.pack.tables[service][row]
        for slot in ordered_columns(self.pack, service):
            way = self.random.choice(("less", "more"))
            bound = typed.spell([typed.Clause("<" if way == "less" else ">", facts.get(slot, ""))])
            is_free = slot in facts and slot not in wishes
            if is_free and search.matches(self.pack, service, wishes | {slot: bound}):
                wishes[slot] = progress.told[slot] = bound
                words = self.speaker.voice.line(way, self.speaker.voice.label(service, slot))
                self.speaker.say(words, Item(service, way, slot))
                return True
        return False
