"""A simulated user and their bookings: making, checking, changing and cancelling them."""

from dataclasses import dataclass
from random import Random

from dialogue_engine.acts import Act
from dialogue_engine.context import FIXED_TODAY
from dialogue_engine.meaning import Item
from dialogue_engine.memory import Memory, Step
from dialogue_engine.packs import search
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.pack import Pack
from dialogue_engine.policy import details
from dialogue_engine.users.goals import draw_value, wrong_details
from dialogue_engine.users.progress import Progress
from dialogue_engine.users.searcher import Searcher
from dialogue_engine.users.speaker import Speaker


@dataclass
class Booker:
    pack: Pack
    random: Random
    speaker: Speaker
    agenda: list[Progress]
    # Whether the system is asking about a journey because what it was timed for has changed.
    is_linked: bool = False
    has_wavered: bool = False

    def answers(self, memory: Memory) -> bool:
        """Answer a question about standing bookings, if the system has asked one."""
        question, steps = memory.question, memory.read_back
        unbooked = [p.service for p in self.agenda if p.is_open and not p.booked]
        if question and question.intent == "which":
            meant = next((p.booked for p in self.agenda if p.booked and self.is_amiss(p)), None)
            if meant and self.speaker.is_plain:
                self.speaker.parts.append(self.speaker.voice.line("value", meant.ref))
                self.speaker.mention(meant.service)
            elif meant:
                self.speaker.command("pick", "value", meant.ref, value=meant.ref)
            else:
                self.speaker.command("no")
        elif steps and all(step.booking.ref for step in steps):
            if self.is_linked:
                self._go_along(steps)
            self.speaker.command("yes" if all(map(self._is_wanted, steps)) else "no")
        elif question and (self.is_linked or (steps and question.service not in unbooked)):
            self.speaker.command("no")
        return bool(self.speaker.items)

    def is_amiss(self, progress: Progress) -> bool:
        """Whether what is booked for an errand is not what the user wants."""
        wanted, held = progress.errand.booking, progress.booked
        if wanted is None or held is None:
            return (wanted is None) != (held is None)
        return bool(self._wrong(progress, held))

    def book(self, progress: Progress, question: Act | None, memory: Memory) -> None:
        speaker, wanted = self.speaker, progress.errand.booking or {}
        if question and question.intent == "offerbook":
            if wrong := self._wrong(progress, memory.read_back[0].booking):
                if speaker.chance(0.5):
                    speaker.command(self.random.choice(("no", "no", "yes")))
                speaker.correct(progress, wrong)
            else:
                speaker.command("yes")
        elif question and question.slot:
            Searcher(self.pack, self.random, speaker).answer(progress, question, wanted)
        else:
            share = self.random.choice((0, 0, 0.6, 1))
            if question and speaker.chance(0.7):
                speaker.command("yes")
            else:
                speaker.command("available" if speaker.dares(0.15) else "book")
            untold = [slot for slot in wanted if slot not in progress.told]
            speaker.tell(progress, {slot: wanted[slot] for slot in untold if speaker.chance(share)})

    def reviews(self, progress: Progress, memory: Memory) -> bool:
        """Say what is still to be done about an errand's booking. False if it is as wanted."""
        speaker, errand, held = self.speaker, progress.errand, progress.booked
        assert held is not None
        if not self.is_amiss(progress) and not progress.has_reviewed:
            progress.has_reviewed = True
            if speaker.chance(0.2) and self._books_another(progress, held):
                return True
            if speaker.chance(0.25):
                self._change_mind(progress, held)
        elif not self.is_amiss(progress) and progress.regretted is not None:
            errand.booking, progress.regretted = progress.regretted, None
            speaker.command("undo")
            return True
        if errand.booking is None:
            self._order("cancel", progress, held, memory)
        elif wrong := self._wrong(progress, held):
            self._order("change", progress, held, memory)
            slot, new = next(iter(wrong.items()))
            old = held.details.get(slot, "")
            if not (speaker.dares(0.5) and speaker.shift(progress, slot, old, new)):
                speaker.correct(progress, wrong, "amend")
        return bool(speaker.items)

    def calls_all_off(self, memory: Memory) -> bool:
        if self.has_wavered or len(memory.bookings) < 2:
            return False
        self.has_wavered = True
        if self.speaker.dares(0.15):
            for progress in self.agenda:
                progress.errand.booking, progress.earlier = None, set()
                progress.errand.requests, progress.regretted = [], None
            self.speaker.command("cancel", "cancel all", value="all")
        return bool(self.speaker.items)

    def _order(self, verb: str, progress: Progress, held: Booking, memory: Memory) -> None:
        """Name the booking by its kind, its name or its reference, or leave that to be asked."""
        speaker, service = self.speaker, progress.service
        noun = speaker.voice.plain_noun(service)
        names = [held.ref, held.details.get(self.pack.key(service), held.ref)]
        if len(memory.bookings) > 1 and speaker.dares(0.5):
            which = self.random.choice(names)
            speaker.say(
                speaker.voice.line(f"{verb} which", which), Item(service, verb, value=which)
            )
        elif verb == "cancel":
            speaker.command("cancel", "", noun)
            if noun in speaker.parts[-1]:
                speaker.mention(service)
        elif not speaker.is_plain:
            speaker.items.append(Item(service, "change"))

    def _change_mind(self, progress: Progress, held: Booking) -> None:
        errand, before = progress.errand, dict(progress.errand.booking or {})
        if self.speaker.chance(0.3) or not before:
            errand.booking = None
        else:
            slot = self.random.choice(list(before))
            new = draw_value(self.pack, progress.service, slot, self.random)
            errand.booking = before | ({} if new in held.details.values() else {slot: new})
        is_alone = len([p for p in self.agenda if p.booked]) == 1
        if errand.booking and errand.booking != before and is_alone and self.speaker.dares(0.4):
            progress.regretted = before

    def _books_another(self, progress: Progress, held: Booking) -> bool:
        """Plan the way back, or the same again on another day."""
        pack, speaker, errand, service = self.pack, self.speaker, progress.errand, progress.service
        stops = details.ends(pack, service, errand.wishes)
        sitting = pack.service(service).sitting[:1]
        if len(stops) == 2:
            required, one_of = pack.schema[service].required_to_search, pack.service(service).one_of
            slots = [*(slot for slot in required if slot not in stops), *one_of[:1]]
            new = {slot: draw_value(pack, service, slot, self.random) for slot in slots}
            ends = {a: errand.wishes[b] for a, b in zip(stops, stops[::-1], strict=True)}
            if not search.matches(pack, service, ends | new):
                return False
            speaker.parts.append(
                speaker.voice.line("return", speaker.voice.wishes(service, new, {}))
            )
            for slot in errand.wishes.keys() - ends.keys() - new.keys():
                speaker.items.append(Item(service, "unset", slot))
            errand.wishes = ends | new
            speaker.mean(progress, errand.wishes)
        elif sitting and errand.booking and not speaker.is_plain:
            new = {slot: draw_value(pack, service, slot, self.random) for slot in sitting}
            errand.booking = errand.booking | new
            words = speaker.voice.line("book another", speaker.voice.wishes(service, new, {}))
            speaker.say(words, Item(service, "book another"))
            speaker.mean(progress, new)
        else:
            return False
        progress.earlier.add(held.ref)
        progress.booked, progress.has_browsed = None, True
        return True

    def _go_along(self, steps: list[Step]) -> None:
        """Want what the system proposes for a journey whose reason has moved or gone."""
        for intent, booking in steps:
            for progress in self.agenda:
                if progress.booked and progress.booked.ref == booking.ref:
                    old = progress.errand.booking or {}
                    new = {slot: booking.details.get(slot, old[slot]) for slot in old}
                    progress.errand.booking = None if intent == "cancel" else new

    def _is_wanted(self, step: Step) -> bool:
        intent, booking = step
        progress = next((p for p in self.agenda if p.service == booking.service), None)
        if progress is None or booking.ref in progress.earlier:
            return progress is None and intent == "cancel"
        if progress.errand.booking is None or intent == "cancel":
            return progress.errand.booking is None and intent == "cancel"
        return not self._wrong(progress, booking)

    def _wrong(self, progress: Progress, booking: Booking) -> dict[str, str]:
        """Return what the user wants that a booking does not have."""
        errand, service = progress.errand, progress.service
        off = (
            []
            if booking.row is None
            else search.unmet(self.pack, service, errand.wishes, booking.row)
        )
        wrong = wrong_details(self.pack, booking, errand.booking or {}, FIXED_TODAY)
        return {slot: errand.wishes[slot] for slot in off} | wrong
