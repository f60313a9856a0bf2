"""Talks our own bot into each situation that written turns are said in."""

import re
from random import Random

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.corpora.businesses import Situation
from dialogue_engine.dialogue import Turn
from dialogue_engine.meaning import MENTION, Item
from dialogue_engine.memory import recall
from dialogue_engine.methods.meanings.hints import known_values
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import LIST_SEPARATOR, Pack, Row
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import interpret

_DATES = "tomorrow/friday/3 March/the 14th/next tuesday/June 20/21st August/saturday".split("/")
_PLACES = "12 Mill Lane/Harbour Road/the station/the Grand Hotel/Elm Court".split("/")
_TEXTS = "Okafor/Jo Lindqvist/Patel/Biscuit/KT58 WPL".split("/")
_MOST_QUESTIONS = 8
_AFTER_ANOTHER_SERVICE = 0.3


class Scene:
    """`items` are what the user may say next. The scene holds what they refer to."""

    def __init__(self, pack: Pack, items: list[Item], random: Random) -> None:
        self._pack, self._items, self._random = pack, items, random
        policy, responder = RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack)
        self._bot, self._id = Pipeline(pack, list, policy, responder), str(random.random())
        self._history: tuple[Turn, ...] = ()
        self._used: list[Row] = []

    def play(self, situation: Situation) -> tuple[Turn, ...]:
        """Return the turns that lead to a situation."""
        kind, schema, random = situation.kind, self._pack.schema, self._random
        named = list(dict.fromkeys(item.service for item in self._items if item.service))
        bookable = [name for name, service in schema.items() if service.booking]
        likely = [name for name in named if name in bookable] or bookable or list(schema)
        service = situation.service or random.choice(likely)
        referred = {s for item in self._items for s in re.findall(r"@(\w+)\.", item.value)}
        earlier = [s for s in schema if s in referred and (s != service or kind == "open")]
        if kind == "open" and not earlier and random.random() < _AFTER_ANOTHER_SERVICE:
            earlier = [name for name in bookable if name not in named][:1]
        for each in earlier:
            self._book(each)
        if kind == "any":
            kind = random.choice(("open", "open", "offer", "readback", "booked"))
        if kind == "ask":
            self._ask(service, situation.slot)
        elif kind in ("offer", "list"):
            self._search(service, kind == "list")
        elif kind != "open":
            self._book(service, is_confirmed=kind != "readback")
            self._follow_booking(kind, service, random.choice(likely))
        return self._history

    def _follow_booking(self, kind: str, service: str, other: str) -> None:
        if kind in ("several", "which"):
            self._book(other, verb="book another" if other == service else "book")
            if kind == "which":
                self._say(Item("", "cancel"))
            elif self._random.random() < 0.5:
                self._say(Item("", "bookings"))
        elif kind == "cancelback":
            self._say(Item(service, "cancel"))
        elif kind == "changeback":
            slots = self._details(service)[:1] or [self._pack.key(service)]
            for _ in range(_MOST_QUESTIONS):
                if self._question().intent != "offermove":
                    self._say(Item(service, "change"), *(self._any(service, s) for s in slots))

    def _ask(self, service: str, slot: str) -> None:
        row, details = self._row(service), self._details(service)
        if slot in details:
            earlier = [self._any(service, each) for each in details[: details.index(slot)]]
            self._say(Item(service, "book"), *self._naming(service, row), *earlier)
        else:
            self._say(
                Item(service, MENTION), *(i for i in self._wish(service, row) if i.slot != slot)
            )
        if self._question() != Act(service, "request", slot):
            *before, last = self._history
            context = Context(tuple(before), last).having(acts=(Act(service, "request", slot),))
            self._history = (*before, self._bot.respond([context])[0].turn)

    def _search(self, service: str, is_list: bool) -> None:
        row = self._row(service)
        wishes = self._wish(service, row) if self._random.random() < (0.3 if is_list else 1) else []
        self._say(Item(service, MENTION), *wishes)
        self._answer(service, row, waves_off=True)
        if is_list:
            self._say(Item(service, "list"))

    def _book(self, service: str, is_confirmed: bool = True, verb: str = "book") -> None:
        row = self._row(service)
        details = [self._any(service, slot) for slot in self._details(service)]
        self._say(Item(service, verb), *self._naming(service, row), *details)
        self._answer(service, row)
        if is_confirmed and self._question().intent == "offerbook":
            self._say(Item("", "yes"))

    def _answer(self, service: str, row: Row, waves_off: bool = False) -> None:
        """Answer the bot's questions until it has none."""
        for _ in range(_MOST_QUESTIONS):
            question = self._question()
            slot = question.slot
            if question.intent not in ("request", "clarify") or question.service != service:
                return
            if waves_off and slot in self._pack.service(service).narrow:
                self._say(Item(service, "any", slot))
            elif slot:
                self._say(
                    Item(service, "=", slot, row[slot]) if slot in row else self._any(service, slot)
                )

    def _say(self, *meaning: Item) -> None:
        context = Context(self._history, Turn("", is_context=True), self._id)
        self._history += (self._bot.reply([interpret(context, meaning, self._pack)])[0].turn,)

    def _question(self) -> Act:
        return recall(self._history).question or Act("", "")

    def _row(self, service: str) -> Row:
        """Return a row that is not yet used, and if possible one that an order or a pick names."""
        rows, key = self._pack.tables.get(service, []), self._pack.key(service)
        rows = [row for row in rows if row not in self._used] or [{}]
        named = {item.value.lower() for item in self._items if item.value and not item.slot}
        rows = [row for row in rows if row.get(key, "").lower() in named] or rows
        self._used.append(self._random.choice(rows))
        return self._used[-1]

    def _naming(self, service: str, row: Row) -> list[Item]:
        key, about = self._pack.key(service), self._pack.schema[service]
        slots = [key] if key in about.state_slots else about.required_to_search
        return [Item(service, "=", slot, row[slot]) for slot in slots if slot in row]

    def _wish(self, service: str, row: Row) -> list[Item]:
        slots = [slot for slot in self._pack.service(service).narrow if slot in row]
        chosen = self._random.sample(slots, min(len(slots), self._random.randint(1, 2)))
        return [Item(service, "=", slot, row[slot].split(LIST_SEPARATOR)[0]) for slot in chosen]

    def _details(self, service: str) -> list[str]:
        booking, columns = self._pack.schema[service].booking, self._pack.columns.get(service, ())
        return [slot for slot in (booking.required_slots if booking else ()) if slot not in columns]

    def _any(self, service: str, slot: str) -> Item:
        kind, random = self._pack.kind(service, slot), self._random
        if values := known_values(self._pack, service, slot):
            value = random.choice(values)
        elif kind == "time":
            value = f"{random.randrange(12, 21)}:{random.choice(('00', '15', '30'))}"
        elif kind == "number":
            value = str(random.randrange(2, 6))
        elif kind == "place":
            value = random.choice(list(self._pack.choices(service, slot).values()) or _PLACES)
        else:
            value = random.choice(_DATES if kind == "date" else _TEXTS)
        return Item(service, "=", slot, value)
