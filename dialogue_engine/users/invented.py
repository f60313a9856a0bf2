"""Small packs made up from a corpus's own services and values, for corpora without tables.

Simulated dialogues on these teach a model that reads the schema how a chat on any pack goes.
"""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.language.times import clock
from dialogue_engine.packs.loading import with_defaults
from dialogue_engine.packs.pack import Pack, Row, is_name
from dialogue_engine.packs.roles import role_of
from dialogue_engine.schema import Schema, Service, Slot
from dialogue_engine.values import DONTCARE, first

_ROWS = 18
_VALUES_A_COLUMN = 4
_VALUES_A_DETAIL = 12
# Corpora have wordier schemas, and stricter searches, than most people write.
_UNDESCRIBED = 0.2
_NOTHING_REQUIRED = 0.7
_THE_USERS_OWN = ("date", "time", "party", "length")
_CODE = Slot("code", "code that identifies it")


class PackInventor:
    def __init__(self, dialogues: Sequence[Dialogue], schema: Schema) -> None:
        found: dict[tuple[str, str], set[str]] = defaultdict(set)
        # The slots that the system tells of, which therefore come from a table.
        self._told: set[tuple[str, str]] = set()
        for turn in (turn for dialogue in dialogues for turn in dialogue.turns):
            acts = [a for a in turn.acts or () if a.intent in ("offer", "inform", "recommend")]
            self._told.update((act.service, act.slot) for act in acts)
            told = ((act.service, act.slot, act.value) for act in acts)
            for service, slot, value in (*states.triples(turn.state or {}), *told):
                if first(value) not in ("", DONTCARE):
                    found[service, slot].add(clock(first(value)) or first(value))
        self._values = {place: sorted(values) for place, values in found.items()}
        known = {service for service, _ in found}
        self.services = [
            service if self._key(service) or not service.search else _with_code(service)
            for service in schema.values()
            if service.name in known and (service.booking or self._key(service))
        ]

    def _key(self, service: Service) -> str:
        names = (s for s in service.slots if is_name(s.name) and role_of(s, ()) == "other")
        return next((s.name for s in names if (service.name, s.name) in self._told), "")

    def draw(self, random: Random) -> Pack:
        # SGD has twins, such as two of hotels, which no one would put in one pack.
        drawn = random.choices(self.services, k=random.choice((1, 2, 2, 3)))
        chosen = {service.name.partition("_")[0]: service for service in drawn}.values()
        tables = {s.name: self._rows(s, random) for s in chosen if s.search}
        schema = {s.name: self._service(s, tables.get(s.name, [{}])[0], random) for s in chosen}
        keys = {s.name: {"key": self._key(s) or _CODE.name} for s in chosen if s.search}
        return with_defaults(Pack(schema, tables), keys)

    def _rows(self, service: Service, random: Random) -> list[Row]:
        assert service.search is not None
        searched = {*service.search.required_slots, *service.search.optional_slots}
        searched = {s for s in searched if role_of(service.slot[s], ()) not in _THE_USERS_OWN}
        details = {
            slot
            for slot in service.state_slots
            if role_of(service.slot[slot], ()) in _THE_USERS_OWN
        }
        pools = {
            slot: pool
            for slot in service.slot
            if (pool := self._values.get((service.name, slot)))
            and (slot in searched or ((service.name, slot) in self._told and slot not in details))
        }
        key = self._key(service) or _CODE.name
        pools.setdefault(key, [f"{random.choice('ABKX')}{n}" for n in range(100, 999, 7)])
        for slot in service.state_slots:
            if slot in pools and slot != key:
                pools[slot] = _some(pools[slot], _VALUES_A_COLUMN, random)
        return [
            {slot: name if slot == key else random.choice(pool) for slot, pool in pools.items()}
            for name in _some(pools[key], _ROWS, random)
        ]

    def _service(self, service: Service, row: Row, random: Random) -> Service:
        is_described = random.random() > _UNDESCRIBED
        slots = []
        for slot in service.slots:
            if not slot.is_categorical and slot.name not in row:
                pool = self._values.get((service.name, slot.name), [])
                slot = replace(slot, possible_values=tuple(_some(pool, _VALUES_A_DETAIL, random)))
            slots.append(slot if is_described else replace(slot, description=""))
        search = service.search
        if search and random.random() < _NOTHING_REQUIRED:
            optional = (s for s in (*search.required_slots, *search.optional_slots) if s in row)
            search = replace(search, required_slots=(), optional_slots=tuple(optional))
        intents = tuple(filter(None, (search, service.booking)))
        return replace(service, slots=tuple(slots), intents=intents)


def _with_code(service: Service) -> Service:
    """A timetable's rows have no names, and need something to go by."""
    return replace(service, slots=(*service.slots, _CODE))


def _some(values: list[str], count: int, random: Random) -> list[str]:
    return random.sample(values, min(len(values), count))
