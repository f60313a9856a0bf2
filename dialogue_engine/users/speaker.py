"""The moves of a simulated user. Each adds words to the turn, and the labels of what was meant."""

from random import Random

from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State
from dialogue_engine.users.goals import Errand, draw_value
from dialogue_engine.users.progress import Progress
from dialogue_engine.users.voice import Voice
from dialogue_engine.values import DONTCARE


class Speaker:
    def __init__(self, pack: Pack, random: Random) -> None:
        self._pack, self._random, self._voice = pack, random, Voice(pack, random)
        self._state: State = {}
        self._parts: list[str] = []
        self._acts: list[Act] = []
        self._question: Act | None = None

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
