"""A pack's services as an agent's tools. None of them books: they lead to a read-back."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from dialogue_engine import constraints as typed
from dialogue_engine import lookup
from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.errors import InputError
from dialogue_engine.memory import Step, recall
from dialogue_engine.packs import search
from dialogue_engine.packs.booking import Booking, Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.packs.reading import read_clause
from dialogue_engine.policy import confirming, details
from dialogue_engine.transcripts.messages import as_text
from dialogue_engine.values import is_single

ROW, REFERENCE = "row_id", "reference"
CONSTRAINTS = (
    'A search field takes a value, several as "a|b", "!= a", a bound such as "<= 20", a range such '
    'as ">= 2 & <= 4", or an order: "(lowest)" or "(highest)".'
)

_MOST_ROWS, _MOST_EXAMPLES = 5, 12


class Tool(NamedTuple):
    verb: str
    service: str
    definition: dict[str, Any]


def definition(name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


@lru_cache(maxsize=16)
def tools_of(pack: Pack) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}

    def add(verb: str, service: str, about: str, fields: dict[str, Any], needed: list[str]) -> None:
        name = re.sub(r"[^a-zA-Z0-9_]", "_", f"{verb}_{service or 'booking'}")[:60]
        name += str(len(tools)) if name in tools else ""
        parameters = {"type": "object", "properties": fields, "required": needed}
        tools[name] = Tool(verb, service, definition(name, about, parameters))

    reference = {REFERENCE: {"type": "string", "description": "The booking's reference"}}
    for service, about in pack.schema.items():
        phrases, columns = Phrases(pack, service), pack.columns.get(service, ())
        if service in pack.tables:
            fields = {s: _field(pack, service, s) for s in pack.settable(service) if s in columns}
            add("search", service, f"Search the {phrases.plural}.", fields, [])
        if about.booking:
            fields = {slot: _field(pack, service, slot) for slot in details.slots_of(pack, service)}
            if service in pack.tables:
                fields[ROW] = {"type": "integer", "description": "From a search"}
            needed = [slot for slot in about.booking.required_slots if slot not in columns]
            needed += filter(None, [pack.key(service)])
            add("book", service, f"Book a {phrases.noun}.", fields, needed)
            change = f"Change a {phrases.noun} booking. Give only what changes."
            add("change", service, change, reference | fields, [REFERENCE])
    if any(about.booking for about in pack.schema.values()):
        add("cancel", "", "Cancel a booking.", reference, [REFERENCE])
    return tools


def _field(pack: Pack, service: str, slot: str) -> dict[str, Any]:
    about, own = pack.schema[service].slot[slot], pack.slot(service, slot)
    text = about.description or Phrases(pack, service).label(slot)
    values = list(pack.choices(service, slot).values())
    if own.kind == "time":
        text += {"lower": ", at or after", "upper": ", at or before", None: ""}[own.bound]
        text += " (HH:MM)"
    elif 0 < len(values) <= _MOST_EXAMPLES and pack.kind(service, slot) != "name":
        text += f" ({', '.join(values)})"
    return {"type": "string", "description": text}


class Toolbox:
    """Runs one turn's calls, and keeps the state and the steps that they come to."""

    def __init__(self, context: Context, pack: Pack, desk: Desk) -> None:
        self._context, self._pack, self._desk = context, pack, desk
        self._memory = recall(context.history)
        self.state = context.previous_state
        # What is to be read back, what was done at once in a replay, and the rows that were found.
        self.steps: list[Step] = []
        self.done: list[Act] = []
        self.found: dict[str, Sequence[int]] = {}

    def run(self, name: str, arguments: dict[str, Any]) -> object:
        """Return a call's result. A call that is at fault raises the reason, for the agent."""
        verb, service, described = tools_of(self._pack)[name]
        known = described["function"]["parameters"]["properties"]
        given = {key: as_text(value) for key, value in arguments.items() if value not in (None, "")}
        if strange := given.keys() - known.keys():
            raise InputError(f"{name} has no field {min(strange)}; it has {', '.join(known)}")
        verbs: dict[str, Callable[[str, dict[str, str]], object]] = {
            "search": self._search,
            "book": self._book,
            "change": self._change,
            "cancel": self._cancel,
        }
        return verbs[verb](service, given)

    def _search(self, service: str, given: dict[str, str]) -> object:
        pack = self._pack
        cleared = ((service, slot, "") for slot in pack.columns[service])
        self.state = states.update(self.state, cleared)
        wanted = self._constraints(service, self._note(service, given))
        self.found[service] = rows = search.matches(pack, service, wanted)
        result = {"count": len(rows), "rows": [self._row(service, r) for r in rows[:_MOST_ROWS]]}
        if unapplied := [slot for slot in given if slot not in wanted]:
            result["not_searched_by"] = unapplied
        return result

    def _book(self, service: str, given: dict[str, str]) -> object:
        return self._propose("book", Booking("", service, None, {}), given)

    def _change(self, service: str, given: dict[str, str]) -> object:
        held = self._held(given.pop(REFERENCE, ""))
        if held.service != service:
            raise InputError(f"{held.ref} is a booking of {held.service}")
        return self._propose("amend", held, given)

    def _cancel(self, service: str, given: dict[str, str]) -> object:
        return self._put(Step("cancel", self._held(given.get(REFERENCE, ""))))

    def _held(self, ref: str) -> Booking:
        if booking := self._memory.bookings.get(ref.strip().upper()):
            return booking
        raise InputError(
            f"no such booking; there are: {', '.join(self._memory.bookings) or 'none'}"
        )

    def _propose(self, intent: str, base: Booking, given: dict[str, str]) -> object:
        pack, service, today = self._pack, base.service, self._context.today
        place, columns = given.pop(ROW, ""), pack.columns.get(service, ())
        slots = self._note(service, given)
        row = self._chosen_row(base, place, slots) if service in pack.tables else None
        new = details.given(pack, service, slots, today)
        if unread := [slot for slot in slots if slot not in columns and slot not in new]:
            raise InputError(f"{unread[0]} cannot be {given[unread[0]]!r}")
        one_of = set(pack.service(service).one_of)
        stale = {*columns, *(one_of if one_of & new.keys() else ())}
        kept = {slot: value for slot, value in base.details.items() if slot not in stale}
        booking = replace(base, row=row, details=details.of_row(pack, service, row) | kept | new)
        for slot, allowed in details.broken_limits(pack, service, booking.details, today):
            raise InputError(f"{slot} has to be {Phrases(pack, service).constraint(slot, allowed)}")
        if lacking := details.missing(pack, booking):
            raise InputError(f"it needs one value for {', '.join(lacking)}; ask the user")
        if not confirming.has_room(self._context, pack, self._desk, self._memory, booking):
            raise InputError("there is no room for that")
        return self._put(Step(intent, booking))

    def _chosen_row(self, base: Booking, place: str, slots: dict[str, str]) -> int:
        pack, service = self._pack, base.service
        wanted = self._constraints(service, slots)
        if place:
            is_row = (
                place.isdecimal() and len(place) < 10 and int(place) < len(pack.tables[service])
            )
            if not is_row or search.missed(pack, service, wanted, int(place)):
                raise InputError(f"{ROW} {place} is no row that fits the other fields")
            return int(place)
        if base.row is not None and not search.missed(pack, service, wanted, base.row):
            return base.row
        rows: Sequence[int] = search.matches(pack, service, wanted)
        # Of rows that share a name, the last search may have left one.
        rows = sorted({*rows} & {*self.found.get(service, ())}) or rows if rows[1:] else rows
        if len(rows) != 1:
            raise InputError(f"{len(rows)} rows fit; search, and give the {ROW} of one")
        return rows[0]

    def _put(self, step: Step) -> object:
        context = self._context
        if context.is_replay:
            acts = confirming.carry_out(context, self._pack, self._desk, self._memory, [step])
            self.done += acts
            return {act.slot or REFERENCE: act.value for act in acts} | {"status": acts[0].intent}
        if any(other.booking.ref == step.booking.ref for other in self.steps):
            raise InputError("one at a time; ask again once the user has answered")
        self.steps.append(step)
        return {"status": "read back to the user; it is done only if their next message is a yes"}

    def _note(self, service: str, given: dict[str, str]) -> dict[str, str]:
        """Put a call's fields into the state, and return them as it spells them."""
        slots = {
            slot: typed.spell(
                read
                for clause in typed.parse(typed.spaced(text))
                for read in read_clause(self._pack, service, slot, clause, self._context.today)
            )
            for slot, text in given.items()
        }
        own = self._pack.schema[service].state_slots
        kept = ((service, s, text) for s, text in slots.items() if s in own or not is_single(text))
        self.state = states.update(self.state, kept)
        return slots

    def _constraints(self, service: str, slots: dict[str, str]) -> search.Constraints:
        return lookup.stated({service: slots}, self._pack, service, self._context.today)

    def _row(self, service: str, row: int) -> dict[str, object]:
        kind, facts = self._pack.kind, self._pack.tables[service][row]
        told = (
            s
            for s in self._pack.columns[service]
            if s in facts and kind(service, s) != "bookkeeping"
        )
        return {ROW: row} | {slot: facts[slot] for slot in told}
