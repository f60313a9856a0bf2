"""The settings that a pack gets where it has none, so that a schema and tables are enough."""

import re
from itertools import islice
from typing import Any

import msgspec
from inflection import singularize
from msgspec.structs import replace

from dialogue_engine.packs import speech
from dialogue_engine.packs.pack import Row, default_key, is_name
from dialogue_engine.packs.phrases import article, spaced
from dialogue_engine.packs.roles import Role, role_of
from dialogue_engine.packs.settings import ServiceSettings
from dialogue_engine.packs.topics import Topic, topic_of
from dialogue_engine.schema import Service, Slot

Fields = dict[str, Any]

_SAMPLE = 2000
_MOST_DESCRIBED = 3
_MOST_OPTIONS = 12
_PLACINGS = {"before", "after", "is_noun"}
_AFTER = {"origin": "from {}", "destination": "to {}", "location": "in {}", "date": "on {}"}
_REF = Slot("ref", "code that identifies the booking")


def complete(service: Service, rows: list[Row], given: Fields) -> tuple[Service, ServiceSettings]:
    """Return a service and its settings, with what is `given` laid over the defaults."""
    samples = {s: list(islice((r[s] for r in rows if s in r), _SAMPLE)) for s in service.slot}
    values = {slot: sample for slot, sample in samples.items() if sample}
    key = given.get("key") or key_column(values)
    service = _askable(service, key)
    roles = {s.name: role_of(s, values.get(s.name, ())) for s in service.slots if s.name != key}
    stem = re.fullmatch(r"(.+) (name|title)", spaced(key))
    # Of `bike_hire` or `Services_3`, the key says better than the name what a row is.
    is_better = stem and (stem[1] in spaced(service.name) or service.name[-1:].isdigit())
    noun = singularize(stem[1] if stem and is_better else spaced(service.name))
    noun = given.get("noun") or noun
    kinds = {s: own["kind"] for s, own in given.get("slots", {}).items() if "kind" in own}
    # Where the name is marked as such, every column has its kind, which says more than its role.
    has_kinds = kinds.get(key) == "name"
    slots: dict[str, Fields] = {key: {"ask": f"Which {noun} would you like?"}} if key else {}
    for name, role in roles.items():
        is_settable = name in service.state_slots
        slots[name] = _of_slot(service.slot[name], role, noun, is_settable, name in values)
        if has_kinds and name in values and name in kinds:
            own = given["slots"][name]
            label = own.get("label") or spaced(name).removeprefix(f"{noun} ")
            about = (label, own.get("unit", ""), values[name], noun, values.get(key, []))
            slots[name] = {"label": label} | speech.of_column(kinds[name], *about)
    for name, own in given.get("slots", {}).items():
        placed = _PLACINGS if _PLACINGS & own.keys() else ()
        slots[name] = {k: v for k, v in slots.get(name, {}).items() if k not in placed} | own
    fields = {"noun": noun, "key": key, **_of_search(service, values, roles, slots)}
    if has_kinds:
        fields |= _of_search_by_kind(service, values, kinds)
    fields |= _of_booking(service, {s: role for s, role in roles.items() if s not in values})
    return service, msgspec.convert(fields | given | {"slots": slots}, ServiceSettings)


def key_column(values: dict[str, list[str]]) -> str:
    """Without a name, a row goes by the column that best tells rows apart, such as a code."""
    wordy = [s for s in values if role_of(Slot(s), values[s]) == "other"] or list(values)
    varied = sorted(wordy, key=lambda slot: -len(set(values[slot])))
    best = [slot for slot in varied if len(set(values[slot])) == len(set(values[varied[0]]))]
    return default_key([*filter(is_name, values), *best])


def _askable(service: Service, key: str) -> Service:
    """Let users ask for a row by its name, and for their booking's reference."""
    if service.booking and _REF.name not in service.slot:
        service = replace(service, slots=(*service.slots, _REF))
    if is_name(key) and key not in service.state_slots:
        first, *others = service.intents
        first = replace(first, optional_slots=(*first.optional_slots, key))
        service = replace(service, intents=(first, *others))
    return service


def _of_search(
    service: Service, values: dict[str, list[str]], roles: dict[str, Role], slots: dict[str, Fields]
) -> Fields:
    columns = [s for s in roles if s in values and roles[s] != "switch"]
    # A column in which most rows differ, such as an address, tells nothing in a question.
    shared = [
        slot
        for slot in columns
        if slot in service.state_slots and len(set(values[slot])) <= max(2, len(values[slot]) / 2)
    ]
    telling = [s for s in columns if s in shared or roles[s] in ("time", "date")]
    priced = [s for s in columns if roles[s] == "price"][:1]
    return {
        "describe": list(dict.fromkeys([*telling[:_MOST_DESCRIBED], *priced])),
        "narrow": [slot for slot in shared if not slots[slot].get("bound")],
    }


def _of_search_by_kind(service: Service, values: dict[str, list[str]], kinds: Fields) -> Fields:
    """An offer states, and a question asks, only what a customer would choose by."""
    topics = {s: topic_of(spaced(s)) for s in service.state_slots if s in values and s in kinds}
    varied = [slot for slot in topics if len(set(values[slot])) > 1]
    when = [s for s in topics if topics[s] == Topic.WHEN or kinds[s] in ("weekday", "time")]
    known = [
        slot
        for slot in varied
        if topics[slot] not in (Topic.WHEN, Topic.BRAND, Topic.ROOM, Topic.NONE)
        and kinds[slot] in ("category", "number")
    ]
    # Of a car, the mileage says more than the fuel does.
    known.sort(key=lambda s: (kinds[s] != "number", list(Topic).index(topics[s])))
    plain = [s for s in varied if kinds[s] == "category" and not topics[s] and not known[1:]]
    prices = [slot for slot in topics if kinds[slot] == "money"][:2]
    narrow = [
        slot
        for slot in varied
        if kinds[slot] in ("category", "weekday")
        and topics[slot] not in (Topic.PERSON, Topic.ROOM, Topic.AUTHOR)
        and (topics[slot] or slot in plain)
        and (kinds[slot] == "weekday" or _is_shared(values[slot]))
    ]
    describe = [*when, *[*known, *plain[:1]][: _MOST_DESCRIBED + 1], *prices]
    return {"describe": list(dict.fromkeys(describe)), "narrow": narrow}


def _is_shared(values: list[str]) -> bool:
    return len(set(values)) <= min(_MOST_OPTIONS, max(2, len(values) / 2))


def _of_booking(service: Service, details: dict[str, Role]) -> Fields:
    def having(*roles: Role) -> list[str]:
        return [s for role in roles for s in service.state_slots if details.get(s) == role]

    lengths = [slot for slot in having("length") if not re.search("hours|weeks", slot.lower())]
    return {
        "party": next(iter(having("party", "count")), ""),
        "sitting": having("date")[:1] + having("time")[:1],
        "length": next(iter(lengths), ""),
    }


def _of_slot(slot: Slot, role: Role, noun: str, is_settable: bool, is_column: bool) -> Fields:
    label = spaced(slot.name).removeprefix(f"{noun} ")
    if role == "switch":
        return speech.of_switch(label)
    fields: Fields = {"label": label}
    is_open = is_settable and not slot.is_categorical
    if role in _AFTER:
        fields["after"] = _AFTER[role]
        fields["kind"] = "date" if role == "date" and is_open and not is_column else "text"
    elif role == "time":
        fields |= _of_time(label, is_open, is_column)
    elif (
        role in ("party", "count") and label in ("quantity", "amount") and is_open and not is_column
    ):
        fields |= {"kind": "number", "ask": "How many would you like?"}
        fields["after"] = f"with {article(label)} {label} of {{}}"
    elif role in ("party", "length", "count"):
        things = re.sub(r"^(number of|num|no of|book) ?| (count|size)$", "", label)
        things = things if things.endswith("s") else "nights" if role == "length" else "people"
        unit = f"{{{singularize(things)}/{things}}}"
        fields["after"] = f"{'with' if is_column else 'for'} {{}} {unit}"
        fields["ask"] = f"How many {things} {'would you like' if is_column else 'is it for'}?"
        fields["answer"] = f"It has {{}} {unit}." if is_column else ""
        fields["kind"] = "number" if is_open and not is_column else "text"
    elif role in ("price", "rating"):
        fields["after"] = f"with a {label} of {{}}"
        if is_open and is_column:
            bound, words = ("upper", "at most") if role == "price" else ("lower", "at least")
            fields |= {"bound": bound, "wish": f"with a {label} of {words} {{}}"}
    elif role == "quality":
        fields["before"] = "{}"
    elif role == "other" and slot.is_categorical and all(map(str.isalpha, slot.possible_values)):
        fields["after"] = f"with {{}} {label}"
    elif role == "personal":
        fields["ask"] = f"What is your {label.partition(' ')[2] or label}?"
    return fields


def _of_time(label: str, is_open: bool, is_column: bool) -> Fields:
    fields: Fields = {"after": "at {}", "kind": "time" if is_open else "text"}
    if re.search("depart|leav", label):
        fields |= {"after": "leaving at {}", "wish": "leaving after {}", "bound": "lower"}
    elif "arriv" in label:
        fields |= {"after": "arriving at {}", "wish": "arriving by {}", "bound": "upper"}
    if not (is_open and is_column):
        fields |= {"wish": "", "bound": None}
    usual_from = "" if fields.get("bound") else "07:00"
    return fields | {"hint": "I need a time by the clock.", "usual_from": usual_from}
