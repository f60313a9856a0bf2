"""A state and a reply of the bot's for each situation that written turns are said in."""

import re
from random import Random

from dialogue_engine.corpora.businesses import Situation
from dialogue_engine.meaning import Item
from dialogue_engine.methods.meanings.hints import known_values
from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.state import State

_DATES = "tomorrow/friday/3 March/the 14th/next tuesday/June 20/21st August/saturday".split("/")
_TEXTS = "Okafor/Jo Lindqvist/12 Mill Lane/Harbour Road/Patel/the station".split("/")
_REPLIES = {
    "ask": ("{question}",),
    "offer": (
        "{name} is {facts}. Would you like to book it?",
        "I found {count} {plural}. How about {name}? It is {facts}.",
        "{name} is {facts}. Shall I book it?",
    ),
    "list": ("I found {count} {plural}: {numbered}. Which would you like?", "{numbered}."),
    "readback": (
        "That is {booking}. Shall I book it?",
        "To confirm: {booking}. Is that right?",
        "Shall I book {booking}?",
    ),
    "booked": (
        "Booked: {booking}. Your reference is {ref}.",
        "I have booked {name}. Your reference is {ref}. Anything else?",
    ),
    "several": ("You have 2 bookings: {bookings}.", "Booked: {booking}. Your reference is {ref}."),
    "cancelback": ("Shall I cancel {booking}?", "That would cancel {booking}. Shall I go ahead?"),
    "changeback": (
        "Shall I change your booking to {booking}?",
        "Your booking would become {booking}. Shall I change it?",
    ),
    "which": ("Which booking do you mean: {bookings}?", "You have {bookings}. Which one?"),
}


class Scene:
    def __init__(self, pack: Pack, situation: Situation, items: list[Item], random: Random) -> None:
        self._pack, self._situation, self._items, self._random = pack, situation, items, random
        bookable = [name for name, service in pack.schema.items() if service.booking]
        self.service = situation.service or random.choice(bookable or list(pack.schema))
        self._key = pack.key(self.service)
        rows = pack.tables.get(self.service, [])
        rows = random.sample(rows, min(len(rows), 30))
        named = {item.value.lower() for item in items}
        if situation.kind in ("list", "several", "which"):
            rows.sort(key=lambda row: row.get(self._key, "").lower() not in named)
        self._rows = random.sample(rows[:3], len(rows[:3])) or [{}]

    def play(self) -> tuple[State, str]:
        kind, random = self._situation.kind, self._random
        referred = [m for i in self._items for m in re.findall(r"@(\w+)\.(\w+)", i.value)]
        state: State = {}
        for service, slot in referred:
            if service in self._pack.schema and slot in self._pack.schema[service].slot:
                state.setdefault(service, {})[slot] = self._value(service, slot)
        if kind == "any":
            kind = random.choice(("open", "open", "offer", "booked"))
        if kind == "open":
            return state, "Can I help with anything else?" if state else ""
        kind = "readback" if kind == "offer" and not self._key else kind
        row, service = self._rows[0], self._pack.schema[self.service]
        wished = [s for s in service.state_slots if s in row and s != self._key]
        own = {s: row[s].split(",")[0] for s in random.sample(wished, min(len(wished), 1))}
        details = self._details(row)
        if kind == "ask":
            asked = self._situation.slot
            own = own if asked in row else dict(list(details.items())[: random.randrange(3)])
            own.pop(asked, None)
        elif kind not in ("offer", "list"):
            own = details
        state[self.service] = state.get(self.service, {}) | own
        reply = random.choice(_REPLIES[kind]).format(**self._parts(row, details))
        return {name: slots for name, slots in state.items() if slots}, reply[0].upper() + reply[1:]

    def _details(self, row: Row) -> dict[str, str]:
        booking = self._pack.schema[self.service].booking
        slots = booking.required_slots if booking else ()
        return {slot: row.get(slot) or self._value(self.service, slot) for slot in slots}

    def _value(self, service: str, slot: str) -> str:
        kind, random = self._pack.slot(service, slot).kind, self._random
        if values := known_values(self._pack, service, slot):
            return random.choice(values)
        if kind == "time":
            return f"{random.randrange(8, 22):02}:{random.choice(('00', '15', '30'))}"
        if kind == "number":
            return str(random.randrange(2, 7))
        return random.choice(_DATES if kind == "date" else _TEXTS)

    def _parts(self, row: Row, details: dict[str, str]) -> dict[str, str]:
        about, random = self._pack.service(self.service), self._random
        facts = {slot: row[slot] for slot in about.describe[:3] if slot in row}
        names = [each.get(self._key, about.noun) for each in self._rows]
        others = [self._booking(each, self._details(each), 1) for each in self._rows[:2]]
        slot = self._situation.slot
        question = (
            self._pack.slot(self.service, slot).ask or f"Which {spaced(slot)} would you like?"
        )
        return {
            "question": question,
            "name": names[0],
            "facts": f"a {about.noun} {self._phrases(facts)}".strip(),
            "count": str(random.randrange(3, 9)),
            "plural": about.plural or f"{about.noun}s",
            "numbered": "; ".join(f"{number}. {name}" for number, name in enumerate(names, 1)),
            "booking": self._booking(row, details, 3),
            "bookings": "; ".join(f"{number}. {text}" for number, text in enumerate(others, 1)),
            "ref": "".join(random.choices("ABCDEFGHJKLMNPQRSTUVWXYZ23456789", k=8)),
        }

    def _booking(self, row: Row, details: dict[str, str], most: int) -> str:
        rest = [(slot, value) for slot, value in details.items() if slot != self._key][:most]
        name = row.get(self._key) or f"a {self._pack.service(self.service).noun}"
        return f"{name} {self._phrases(dict(rest))}".strip()

    def _phrases(self, values: dict[str, str]) -> str:
        phrases = []
        for slot, value in values.items():
            after = self._pack.slot(self.service, slot).after
            phrase = after.get(value, "") if isinstance(after, dict) else after
            phrase = re.sub(r"\{\w+/(\w+)\}", r"\1", phrase or f"with {spaced(slot)} {{}}")
            phrases.append(phrase.replace("{}", value))
        return " ".join(phrases)
