"""An agenda-based user: what to do next about each errand, given what the system said."""

from random import Random

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, QUESTIONS, Act, general
from dialogue_engine.dialogue import Goal, Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import missed
from dialogue_engine.users.goals import Errand, draw_value
from dialogue_engine.users.progress import Progress
from dialogue_engine.users.speaker import Speaker
from dialogue_engine.values import DONTCARE, normalise


class User(Speaker):
    def __init__(self, pack: Pack, errands: list[Errand], random: Random) -> None:
        super().__init__(pack, random)
        self._agenda = [Progress(errand, list(errand.requests)) for errand in errands]
        self._has_heard = self._has_left = False

    def goals(self) -> dict[str, Goal]:
        return {progress.errand.service: progress.goal() for progress in self._agenda}

    def speak(self) -> Turn | None:
        """Return the next turn, or None after the goodbye."""
        if self._has_left:
            return None
        heard = self._has_heard
        self._parts, self._acts, before = [], [], self._state
        if self._chance(0.07 if heard else 0.15):
            kind = self._random.choice(
                ("help", "beyond", "chitchat", "chitchat" if heard else "greet")
            )
            kind = "greet" if not heard and self._chance(0.4) else kind
            acts = () if kind == "chitchat" else (general(kind),)
            return Turn(self._voice.line(kind), "chitchat", acts, before)
        self._act()
        told = [
            Act(s, "inform", slot, v) for s, slot, v in states.changes(before, self._state) if v
        ]
        utterance = self._voice.sentences(self._parts)
        return Turn(utterance, "task", tuple(dict.fromkeys([*told, *self._acts])), self._state)

    def listen(self, heard: tuple[Act, ...]) -> None:
        self._has_heard = True
        self._question = next((act for act in heard if act.intent in QUESTIONS), None)
        self._voice.topic = next(
            (a.service for a in reversed(heard) if a.service != GENERAL), self._voice.topic
        )
        for progress in self._agenda:
            progress.hear(heard, self._pack)

    def _act(self) -> None:
        pending = [progress for progress in self._agenda if not progress.is_done]
        for progress in sorted(pending, key=lambda p: p.errand.service != self._voice.topic):
            if not progress.is_open:
                if self._parts or self._state:
                    self._parts.append(self._voice.line("also") + " " + self._open(progress))
                else:
                    self._parts.append(self._open(progress))
                self._maybe_open_another()
                return
            service, start = progress.errand.service, len(self._parts)
            if self._pursue(progress):
                if service != self._voice.topic:
                    self._parts.insert(
                        start, self._voice.line("about", self._voice.plain_noun(service))
                    )
                    self._acts.append(Act(service, "inform"))
                return
            progress.is_done = True
            if self._parts and self._chance(0.6):
                return
        if not self._parts and self._chance(0.25) and self._ask_of_earlier():
            return
        if self._question == general("reqmore") and not self._parts and self._chance(0.4):
            self._reply("negate", "no more")
            self._has_left = True
        if self._chance(0.6):
            self._reply("thank")
        if not self._has_left and (not self._parts or self._chance(0.8)):
            self._reply("bye")
            self._has_left = True

    def _ask_of_earlier(self) -> bool:
        """Come back to a place that was settled before, with one more question."""
        progress = self._random.choice(self._agenda)
        service = progress.errand.service
        facts = set(self._pack.columns.get(service, ())) - set(
            self._pack.schema[service].state_slots
        )
        if not facts or progress.row is None:
            return False
        slot = self._random.choice(sorted(facts | ({"ref"} if progress.booked else set())))
        self._take_name(progress)
        subject = f"the {self._voice.plain_noun(service)}"
        self._parts.append(self._voice.questions(service, [slot], subject))
        self._acts.append(Act(service, "request", slot))
        return True

    def _maybe_open_another(self) -> None:
        waiting = [
            p for p in self._agenda if not p.is_open and p.errand.service in self._pack.tables
        ]
        if waiting and self._chance(0.2):
            self._parts.append(f"{self._voice.line('also')} {self._open(waiting[0])}")

    def _pursue(self, progress: Progress) -> bool:
        """Say the next thing about an errand. False once it needs nothing more."""
        errand, service = progress.errand, progress.errand.service
        question = self._question if self._question and self._question.service == service else None
        wanted = errand.wishes | errand.first_wishes
        told = self._state.get(service, {})
        if stale := {s: v for s, v in wanted.items() if told.get(s, v) != v}:
            slot = next(iter(stale))
            is_optional = self._pack.slot(service, slot).kind == "text" and slot != self._pack.key(
                service
            )
            if (
                is_optional
                and slot not in self._pack.schema[service].required_to_search
                and self._chance(0.35)
            ):
                del errand.wishes[slot]  # The wish is given up, not replaced.
                self._parts.append(self._voice.indifference(service, slot, asked=False))
                self._set(service, {slot: DONTCARE})
            else:
                self._correct(service, stale)
        elif service in self._pack.tables and progress.row is None:
            if question and question.intent == "request":
                self._answer(service, question.slot, wanted | errand.particulars)
            else:
                self._correct(service, wanted)
        elif progress.row is not None and (
            off := missed(self._pack, service, wanted, progress.row)
        ):
            self._correct(service, {slot: wanted[slot] for slot in off})
        elif errand.first_wishes:
            self._correct(service, {slot: errand.wishes[slot] for slot in errand.first_wishes})
            errand.first_wishes = {}
        elif question and question.intent == "request" and errand.booking:
            self._answer(service, question.slot, errand.booking)
        else:
            return self._consider_offer(progress, question)
        return True

    def _consider_offer(self, progress: Progress, question: Act | None) -> bool:
        errand, service = progress.errand, progress.errand.service
        is_free = progress.row is not None and self._pack.key(service) not in errand.wishes
        if is_free and not progress.has_dithered and not progress.booked and self._chance(0.25):
            progress.has_dithered = True
            if question and self._chance(0.3):
                self._reply("negate")
            is_timed = self._pack.service(service).one_of and self._chance(0.7)
            self._reply(self._random.choice(("earlier", "later")) if is_timed else "reqalts")
            # Whatever comes next is fine, unless the user goes back to this one.
            progress.goes_back = not is_timed and self._chance(0.3)
            for slot in self._pack.service(service).one_of if is_timed else ():
                errand.wishes.pop(slot, None)
            self._set(service, {self._pack.key(service): ""})
            return True
        if progress.goes_back:
            progress.goes_back = False
            self._reply("back")
            return True
        is_open = progress.booked is None or (question and question.intent == "offermove")
        wants_booking = errand.booking is not None and is_open
        can_ask = progress.row is not None or progress.booked
        if progress.unanswered and can_ask and (not wants_booking or self._chance(0.5)):
            self._ask(progress, question)
        elif progress.row is not None and not progress.has_dithered and self._chance(0.09):
            self._take_name(progress)
            amenity = self._voice.line("ask amenity", self._voice.line("amenity"))
            self._parts.append(amenity if self._chance(0.5) else self._voice.line("unknown fact"))
            self._acts.append(Act(service, "request"))
        elif wants_booking:
            self._book(progress, question)
        elif progress.booked is not None:
            return self._review_booking(progress)
        else:
            if question and question.service == self._voice.topic and self._chance(0.85):
                self._reply("negate", "no booking" if self._chance(0.3) else "")
                if self._chance(0.4):
                    self._reply("thank")
            return False
        return True

    def _review_booking(self, progress: Progress) -> bool:
        errand, service, booked = progress.errand, progress.errand.service, progress.booked or {}
        if errand.booking is None:
            noun = self._voice.plain_noun(service)
            self._reply("cancel", "", noun)
            if noun in self._parts[-1]:
                self._acts.append(Act(service, "inform"))
            return True
        stops = [s for s in errand.wishes if self._pack.slot(service, s).kind == "stop"]
        if len(stops) == 2 and not progress.has_returned and self._chance(0.3):
            self._plan_return(progress, stops)
            return True
        if not progress.has_dithered and errand.booking and self._chance(0.22):
            progress.has_dithered = True
            if self._chance(0.3):
                errand.booking = None
                return self._review_booking(progress)
            slot = self._random.choice(list(errand.booking))
            if (new := draw_value(self._pack, service, slot, self._random)) not in booked.values():
                errand.booking[slot] = new
        progress.has_dithered = True
        wrong = {
            s: v for s, v in errand.booking.items() if normalise(booked.get(s, "")) != normalise(v)
        }
        if wrong:
            self._correct(service, wrong, "amend" if self._chance(0.6) else "change")
        return bool(wrong)
