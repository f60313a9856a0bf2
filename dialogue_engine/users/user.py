"""An agenda-based user: what to do next about each errand, given what the system said."""

from random import Random

from msgspec.structs import replace

from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Goal, Turn, last_state
from dialogue_engine.meaning import Item
from dialogue_engine.memory import Memory, recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.tracking import interpret
from dialogue_engine.users.booker import Booker
from dialogue_engine.users.goals import Errand
from dialogue_engine.users.progress import Progress
from dialogue_engine.users.searcher import Searcher
from dialogue_engine.users.speaker import Speaker


class User:
    def __init__(
        self,
        pack: Pack,
        errands: list[Errand],
        random: Random,
        is_plain: bool,
        opening: tuple[Turn, ...] = (),
    ) -> None:
        self._pack, self._random = pack, random
        self._agenda = [Progress(errand, list(errand.requests)) for errand in errands]
        self._speaker = Speaker(pack, random, is_plain)
        self._searcher = Searcher(pack, random, self._speaker)
        self._booker = Booker(pack, random, self._speaker, self._agenda)
        # The user's own turns as they meant them, each with the acts that answered it.
        self._history: tuple[Turn, ...] = ()
        self._memory = Memory()
        self._has_left = False
        if opening:
            self._carry_on(opening)

    def _carry_on(self, turns: tuple[Turn, ...]) -> None:
        self._history, self._speaker.state = turns, last_state(turns)
        for progress in self._agenda:
            held = recall(turns).held(progress.service)
            said = self._speaker.state.get(progress.service, {})
            wanted = progress.errand.wishes | (progress.errand.booking or {})
            progress.is_open = bool(said or held)
            progress.told = {slot: wanted[slot] for slot in said if slot in wanted}
            progress.earlier = {booking.ref for booking in held[:-1]}
        self.listen(turns[-1].acts or ())

    def goals(self) -> dict[str, Goal]:
        return {progress.service: progress.goal() for progress in self._agenda}

    def speak(self) -> Turn | None:
        """Return the next turn, or None after the goodbye."""
        if self._has_left:
            return None
        speaker = self._speaker
        speaker.parts, speaker.items = [], []
        if not self._digresses():
            self._act()
        said = Context(self._history, Turn(speaker.voice.sentences(speaker.parts)))
        turn = interpret(said, tuple(speaker.items), self._pack).turn
        self._history += (turn,)
        speaker.state = turn.state or {}
        return turn

    def listen(self, heard: tuple[Act, ...]) -> None:
        self._history = (*self._history[:-1], replace(self._history[-1], acts=heard))
        self._memory, voice = recall(self._history), self._speaker.voice
        voice.topic = next(
            (a.service for a in reversed(heard) if a.service != GENERAL), voice.topic
        )
        self._booker.is_linked = any(act.intent == "linked" for act in heard) or (
            self._booker.is_linked and bool(self._memory.question and self._memory.named)
        )
        for progress in self._agenda:
            progress.hear(heard, self._memory, self._pack)

    def _digresses(self) -> bool:
        speaker = self._speaker
        if self._memory.bookings and speaker.dares(0.04):
            speaker.command(self._random.choice(("terms", "bookings")))
        elif len(self._history) == 1 and not self._memory.read_back and speaker.dares(0.04):
            speaker.command("restart")
            for progress in self._agenda:
                progress.is_open, progress.told = False, {}
        elif speaker.chance(0.05 if self._history else 0.15):
            others = ("chat", "chat") if self._history else ("chat", "hello", "hello", "hello")
            speaker.command(self._random.choice(("help", "beyond", *others)))
        return bool(speaker.parts)

    def _act(self) -> None:
        speaker, voice = self._speaker, self._speaker.voice
        if self._booker.answers(self._memory):
            return
        pending = [p for p in self._agenda if not p.is_done or self._booker.is_amiss(p)]
        for progress in sorted(pending, key=lambda p: p.service != voice.topic):
            if not progress.is_open:
                self._open(progress)
                return
            start = len(speaker.parts)
            if self._pursue(progress):
                if progress.service != voice.topic:
                    about = voice.line("about", voice.plain_noun(progress.service))
                    speaker.parts.insert(start, about)
                    speaker.mention(progress.service)
                return
            progress.is_done = True
            if speaker.parts:
                return
        if not self._booker.calls_all_off(self._memory):
            self._leave()

    def _open(self, progress: Progress) -> None:
        speaker, voice = self._speaker, self._speaker.voice
        text = self._searcher.opening(progress)
        speaker.parts.append(f"{voice.line('also')} {text}" if speaker.state else text)
        waiting = [p for p in self._agenda if not p.is_open and p.service in self._pack.tables]
        is_simple = all(item.slot or not item.verb for item in speaker.items)
        if waiting and is_simple and speaker.chance(0.2):
            text = self._searcher.opening(waiting[0], may_book=False)
            speaker.parts.append(f"{voice.line('also')} {text}")

    def _pursue(self, progress: Progress) -> bool:
        """Say the next thing about an errand. False once it needs nothing more."""
        speaker, memory = self._speaker, self._memory
        question = memory.question
        if question and question.service != progress.service:
            question = None
        if not progress.booked and self._searcher.searches(progress, question, memory):
            return True
        wants_booking = progress.errand.booking is not None and progress.booked is None
        can_ask = progress.row is not None or progress.booked
        if progress.unanswered and can_ask and (not wants_booking or speaker.chance(0.5)):
            slots = progress.unanswered[: self._random.choice((1, 2, 3))]
            speaker.parts.append(speaker.ask(progress, slots))
        elif wants_booking:
            self._booker.book(progress, question, memory)
        elif progress.booked:
            return self._booker.reviews(progress, memory)
        else:
            if question and speaker.chance(0.85):
                speaker.command("no", "no booking" if speaker.chance(0.3) else "")
            return False
        return True

    def _leave(self) -> None:
        speaker = self._speaker
        if speaker.chance(0.25) and self._asks_of_earlier():
            return
        if self._memory.question == general("reqmore") and speaker.chance(0.4):
            speaker.command("no", "no more")
            self._has_left = True
        if speaker.chance(0.6):
            speaker.command("thanks")
        if not self._has_left and (not speaker.parts or speaker.chance(0.8)):
            speaker.command("bye")
            self._has_left = True

    def _asks_of_earlier(self) -> bool:
        """Come back to a row that was settled before, with one more question."""
        progress, speaker = self._random.choice(self._agenda), self._speaker
        service = progress.service
        facts = {*self._pack.columns.get(service, ())} - {*self._pack.schema[service].state_slots}
        if not facts or progress.row is None:
            return False
        subject = f"the {speaker.voice.plain_noun(service)}"
        if speaker.chance(0.3):
            speaker.say(speaker.voice.line("unknown fact of", subject), Item(service, "ask"))
        else:
            slot = self._random.choice(sorted(facts | ({"ref"} if progress.booked else set())))
            speaker.parts.append(speaker.ask(progress, [slot], subject))
        return True
