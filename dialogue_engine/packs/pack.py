"""A domain as data: a schema, a table per service, and optional settings."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import cached_property, lru_cache
from itertools import chain
from zoneinfo import ZoneInfo

from msgspec import Struct
from rapidfuzz import fuzz, process

from dialogue_engine.language.dates import WEEKDAYS
from dialogue_engine.language.times import clock
from dialogue_engine.language.words import words
from dialogue_engine.packs.names import Name, NameIndex
from dialogue_engine.packs.settings import Kind, ServiceSettings, Settings, SlotSettings, Wording
from dialogue_engine.schema import Schema, Slot
from dialogue_engine.values import DONTCARE, normalise

Row = dict[str, str]
CAPACITY = "capacity"
# The mark on a row that a later version of its table no longer has.
RETIRED = "(retired)"
# Between the items of a cell in a column of lists.
LIST_SEPARATOR = ","
LISTING_KINDS = ("list", "weekday")

_NEVER_SEARCHED = ("stock", "availability", "bookkeeping")
_PLAIN_SERVICE, _PLAIN_SLOT = ServiceSettings(), SlotSettings()


def is_name(column: str) -> bool:
    return column.lower().endswith(("name", "title"))


def default_key(columns: Sequence[str]) -> str:
    """Return the first column that is a name, or else the first that is no mere number."""
    plain = (column for column in columns if column.lower() not in ("id", "no", "sku", "code"))
    return next(chain(filter(is_name, columns), plain, columns), "")


class Pack(Struct, frozen=True, dict=True, eq=False):
    schema: Schema
    tables: dict[str, list[Row]] = {}
    settings: Settings = Settings()
    wording: Wording = Wording()

    def service(self, service: str) -> ServiceSettings:
        return self.settings.services.get(service, _PLAIN_SERVICE)

    def slot(self, service: str, slot: str) -> SlotSettings:
        return self.service(service).slots.get(slot, _PLAIN_SLOT)

    def key(self, service: str) -> str:
        """Return the column that identifies a row to the user, or "" without a table."""
        return self.service(service).key or default_key(self.columns.get(service, ()))

    @lru_cache(maxsize=4096)  # noqa: B019 - packs are few, and live as long as the process
    def kind(self, service: str, slot: str) -> Kind:
        """Return a slot's kind: the one that is set, or else the one that its values show."""
        if (kind := self.slot(service, slot).kind) != "text":
            return kind
        if slot == self.key(service):
            return "name"
        # An older turn may speak of a slot that this version has lost.
        listed = self.schema[service].slot.get(slot, Slot(slot)).possible_values
        return "weekday" if listed and {*map(normalise, listed)} <= {*WEEKDAYS} else "text"

    def of_kind(self, service: str, *kinds: Kind) -> list[str]:
        """Return a table's columns of some kinds."""
        return [s for s in self.columns.get(service, ()) if self.kind(service, s) in kinds]

    def stock(self, service: str) -> str:
        """Return the column that limits a row's bookings, or "" if none can."""
        is_other = self.slot(service, CAPACITY).kind != "text"
        return next(iter(self.of_kind(service, "stock")), "" if is_other else CAPACITY)

    def has_kinds(self, service: str) -> bool:
        """Whether each of a table's columns has its kind, as those of a lone spreadsheet do."""
        return self.slot(service, self.key(service)).kind == "name"

    def today(self, now: datetime | None = None) -> date:
        """Return the day that it is, or was, where the business is."""
        return (now or datetime.now(UTC)).astimezone(ZoneInfo(self.settings.time_zone)).date()

    @lru_cache(maxsize=1024)  # noqa: B019
    def settable(self, service: str) -> tuple[str, ...]:
        """Return the slots that a state can hold: the schema's own, and any column to search by."""
        searched = (
            slot
            for slot in self.columns.get(service, ())
            if slot != self.stock(service) and self.kind(service, slot) not in _NEVER_SEARCHED
        )
        return tuple(dict.fromkeys([*self.schema[service].state_slots, *searched]))

    def starts(self, service: str) -> list[str]:
        """Return the columns that say when a row starts, such as a train's time to leave."""
        return [
            slot
            for slot in self.columns.get(service, ())
            if (self.kind(service, slot), self.slot(service, slot).bound) == ("time", "lower")
        ]

    @cached_property
    def without_tables(self) -> "Pack":
        return Pack(self.schema, {}, self.settings, self.wording)

    @cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The slots that each table has a value for, in the schema's order."""
        used = {service: set().union(*rows) for service, rows in self.tables.items()}
        return {s: tuple(slot for slot in self.schema[s].slot if slot in used[s]) for s in used}

    @cached_property
    def _meanings(self) -> dict[str, str]:
        synonyms = self.wording.synonyms.items()
        return {
            normalise(other): normalise(value) for value, others in synonyms for other in others
        }

    @cached_property
    def names(self) -> NameIndex:
        """The names that a user can ask for."""
        names, ordinary = [], list(self.schema)
        for service, rows in self.tables.items():
            key = self.key(service)
            ordinary.append(self.service(service).noun)
            for slot in self.schema[service].state_slots:
                if slot == key:
                    names += [Name(service, row[key]) for row in rows if key in row]
                else:
                    ordinary += {row.get(slot, "") for row in rows}
        return NameIndex(names, ordinary)

    @lru_cache(maxsize=1024)  # noqa: B019
    def choices(self, service: str, slot: str) -> dict[str, str]:
        """Return the values known for a slot, by their normalised form."""
        if self.slot(service, slot).kind == "place":
            named = [s for s in self.tables if self.key(s) in self.schema[s].state_slots]
            values = [row.get(self.key(s), "") for s in named for row in self.tables[s]]
        else:
            values = [*dict.fromkeys(row.get(slot, "") for row in self.tables.get(service, ()))]
        if self.slot(service, slot).kind in LISTING_KINDS:
            values = [part.strip() for value in values for part in value.split(LIST_SEPARATOR)]
        values += self.schema[service].slot[slot].possible_values
        return {key: value for value in values if (key := normalise(value))}

    def snap(self, service: str, slot: str, value: str) -> str | None:
        """Return a value as the pack spells it, or None if the slot cannot take it."""
        key, kind = normalise(value), self.slot(service, slot).kind
        if key in ("", DONTCARE):
            return key
        if kind == "time":
            return clock(value)
        if kind == "number" and slot not in self.columns.get(service, ()):
            return key if key.isascii() and key.isdigit() and len(key) < 10 else None
        choices = self.choices(service, slot)
        if key in choices:
            return choices[key]
        if self._meanings.get(key) in choices:
            return choices[self._meanings[key]]
        if kind == "place" or slot == self.key(service):
            return self.names.resolve(value, None if kind == "place" else service) or value
        # Other words can be as near as "American" is to "African". Stations are not.
        least = 80 if kind == "stop" else 85
        near = process.extractOne(key, list(choices), scorer=fuzz.ratio, score_cutoff=least)
        if near and not any(map(str.isdigit, key)):
            return choices[near[0]]
        # "Kings Cross" is part of one station's name. "American" is not "North American" food.
        whole = [c for c in choices.values() if set(words(value)) < set(words(c))]
        if kind == "stop":  # And "Highcombe station" is Highcombe.
            whole = whole or [c for c in choices.values() if normalise(f"{c} station") == key]
        if len(whole) == 1 and not self.slot(service, slot).before and not key.isdecimal():
            return whole[0]
        return None if self.schema[service].slot[slot].is_categorical else value
