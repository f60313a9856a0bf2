"""An agenda-based user. Each turn comes with the labels of what the user meant."""

from random import Random

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.dialogue import Goal, Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import missed
from dialogue_engine.policies.memory import QUESTIONS
from dialogue_engine.simulation.goals import Errand, draw_value
from dialogue_engine.simulation.progress import Progress
from dialogue_engine.simulation.voice import Voice
from dialogue_engine.state import State
from dialogue_engine.values import DONTCARE, normalise


class User:
    def __init__(self, pack: Pack, errands: list[Errand], random: Random) -> None:
        self._pack, self._random, self._voice = pack, random, Voice(pack, random)
        self._agenda = [Progress(errand, list(errand.requests)) for errand in errands]
        self._state: State = {}
        self._parts: list[str] = []
        self._acts: list[Act] = []
        self._question: Act | None = None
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

    def _open(self, progress: Progress) -> str:
        errand, service = progress.errand, progress.errand.service
        progress.is_open = True
        self._link_places(errand)
        wanted = errand.wishes | errand.first_wishes
        share = self._random.choice((0, 0.5, 0.8, 1, 1))
        key = self._pack.key(service)
        slots = {s: v for s, v in wanted.items() if s == key or self._chance(share)}
        books = errand.booking is not None and self._chance(0.25)
        if errand.booking and (books or service not in self._pack.tables):
            slots |= {s: v for s, v in errand.booking.items() if self._chance(max(share, 0.5))}
        if list(slots) == [key] and progress.unanswered and not books and self._chance(0.5):
            self._set(service, slots)
            self._acts += [Act(service, "request", slot) for slot in progress.unanswered]
            name = self._voice.value(service, key, slots[key])
            return self._voice.questions(service, progress.unanswered, name)
        text = self._voice.opening(service, slots, self._state, books)
        self._set(service, slots)
        self._acts += [Act(service, "inform")] * (not slots) + [general("book")] * books
        if wanted and wanted.items() <= slots.items() and progress.unanswered and self._chance(0.2):
            self._acts += [Act(service, "request", slot) for slot in progress.unanswered]
            return self._voice.sentences(
                [text, self._voice.questions(service, progress.unanswered)]
            )
        return text

    def _maybe_open_another(self) -> None:
        waiting = [
            p for p in self._agenda if not p.is_open and p.errand.service in self._pack.tables
        ]
        if waiting and self._chance(0.2):
            self._parts.append(f"{self._voice.line('also')} {self._open(waiting[0])}")

    def _link_places(self, errand: Errand) -> None:
        """Send the taxi to and from the places that the user has chosen."""
        chosen = [
            slots[key] for s, slots in self._state.items() if (key := self._pack.key(s)) in slots
        ]
        self._random.shuffle(chosen)
        for slot in errand.booking or ():
            if chosen and errand.booking and self._pack.slot(errand.service, slot).kind == "place":
                place = chosen.pop()
                if place not in errand.booking.values():
                    errand.booking[slot] = place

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

    def _ask(self, progress: Progress, question: Act | None) -> None:
        service = progress.errand.service
        slots = progress.unanswered[: self._random.choice((1, 2, 3))]
        if question and progress.errand.booking is None and self._chance(0.3):
            self._reply("negate")
        elif not question and self._chance(0.3):
            self._parts.append(self._voice.line("accept"))
        self._take_name(progress)
        self._parts.append(self._voice.questions(service, slots))
        self._acts += [Act(service, "request", slot) for slot in slots]

    def _book(self, progress: Progress, question: Act | None) -> None:
        service, booking = progress.errand.service, progress.errand.booking or {}
        told = self._state.get(service, {})
        self._take_name(progress)
        share = self._random.choice((0, 0, 0.6, 1))
        details = {s: v for s, v in booking.items() if s not in told and self._chance(share)}
        said_yes = question is not None and self._chance(0.75)
        if said_yes:
            self._reply("affirm")
        if not said_yes or self._chance(0.2):
            self._reply("book")
        if details:
            self._parts.append(self._voice.wishes(service, details, self._state))
            self._set(service, details)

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

    def _plan_return(self, progress: Progress, stops: list[str]) -> None:
        errand, service = progress.errand, progress.errand.service
        one_of = self._pack.service(service).one_of
        slots = [
            *(s for s in self._pack.schema[service].required_to_search if s not in stops),
            *one_of[:1],
        ]
        when = {slot: draw_value(self._pack, service, slot, self._random) for slot in slots}
        errand.wishes = {
            a: errand.wishes[b] for a, b in zip(stops, stops[::-1], strict=True)
        } | when
        progress.has_returned, progress.has_dithered, progress.booked = True, True, None
        self._parts.append(self._voice.line("return", self._voice.wishes(service, when, {})))
        self._set(service, dict.fromkeys(one_of, "") | errand.wishes)

    def _answer(self, service: str, slot: str, wanted: dict[str, str]) -> None:
        told = self._state.get(service, {})
        one_of = self._pack.service(service).one_of
        untold = {s: v for s, v in wanted.items() if s not in told and s != slot}
        more = {s: v for s, v in untold.items() if self._chance(0.25)}
        is_when = self._pack.slot(service, slot).hint
        if is_when and self._chance(0.08):
            self._parts.append(self._voice.line("vague"))
            return
        if slot in wanted:
            answer = {slot: wanted[slot]}
            if more:
                self._parts.append(self._voice.wishes(service, answer | more, self._state))
            else:
                self._parts.append(self._voice.answer(service, slot, wanted[slot], self._state))
        elif slot in one_of and (other := wanted.keys() & set(one_of)):
            answer = {s: wanted[s] for s in other}
            self._parts.append(self._voice.wishes(service, answer | more, self._state))
        else:
            answer = {slot: DONTCARE}
            self._parts.append(self._voice.indifference(service, slot, asked=True))
            self._parts.append(self._voice.wishes(service, more, self._state))
        self._set(service, answer | more)

    def _correct(self, service: str, slots: dict[str, str], kind: str = "change") -> None:
        told, key = self._state.get(service, {}), self._pack.key(service)
        wishes = self._voice.new_values(service, slots)
        if self._question and self._question.intent == "offerbook" and self._chance(0.25):
            self._reply("negate")
        if not slots or key in slots:
            self._parts.append(self._voice.opening(service, slots, {}, books=False))
        elif told.keys() & slots.keys():
            self._parts.append(self._voice.line(kind, wishes))
        else:
            self._parts.append(self._voice.wishes(service, slots, {}))
        is_search = slots.keys() & set(self._pack.columns.get(service, ()))
        self._set(service, ({key: ""} if is_search else {}) | slots)
        self._acts.append(Act(service, "inform"))

    def _take_name(self, progress: Progress) -> None:
        service, key = progress.errand.service, self._pack.key(progress.errand.service)
        if progress.row is not None and key in self._pack.schema[service].state_slots:
            self._set(service, {key: self._pack.tables[service][progress.row].get(key, "")})

    def _reply(self, intent: str, wording: str = "", *fields: str) -> None:
        self._parts.append(self._voice.line(wording or intent, *fields))
        self._acts.append(general(intent))

    def _set(self, service: str, slots: dict[str, str]) -> None:
        self._state = states.update(self._state, ((service, s, v) for s, v in slots.items()))

    def _chance(self, share: float) -> bool:
        return self._random.random() < share
