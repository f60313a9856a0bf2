"""What a user's message means, and its spelling as one line. docs/meanings.md is the reference."""

from collections.abc import Iterable
from typing import NamedTuple

from dialogue_engine.constraints import BOUNDS, EQUALS, EXCLUDES, ORDERS
from dialogue_engine.errors import InputError
from dialogue_engine.schema import Schema

# After a slot: these take a value, and those do not.
SHIFTS = ("+=", "-=")
VALUE_VERBS = (EQUALS, EXCLUDES, *BOUNDS, *SHIFTS)
SETTING_WORDS = ("any", "unset", *ORDERS, "more", "less")
QUESTION = "?"
ASKING_WORDS = (QUESTION, "options")

# Each command with the intent of the user's act that it becomes.
GENERAL_COMMANDS = {
    "yes": "affirm",
    "no": "negate",
    "hello": "greet",
    "thanks": "thank",
    "bye": "bye",
    "help": "help",
    "repeat": "repeat",
    "restart": "restart",
    "undo": "undo",
    "bookings": "bookings",
    "terms": "terms",
    "beyond": "beyond",
    "chat": "",
    "none": "",
}
SERVICE_COMMANDS = {
    "another": "reqalts",
    "back": "back",
    "pick": "select",
    "list": "list",
    "count": "count",
    "describe": "describe",
    "available": "available",
    "compare": "compare",
    "ask": "request",
    "book": "book",
    "book another": "rebook",
    "change": "change",
    "cancel": "cancel",
    "intent": "",
}
MAY_TAKE_VALUE = ("compare", "change", "cancel")
MUST_TAKE_VALUE = ("pick", "intent")
# The verb of `hotel:` alone, which only brings its service up.
MENTION = ""

SEPARATOR = "; "


class Item(NamedTuple):
    """One part of a meaning. Its service is "" where the line names none."""

    service: str
    verb: str
    slot: str = ""
    value: str = ""


Meaning = tuple[Item, ...]


def identifier(name: str) -> str:
    """Return the name of a service or a slot as a line spells it."""
    return "_".join(name.replace(";", " ").replace(":", " ").split())


def parse(line: str, schema: Schema, topic: str = "") -> Meaning:
    """Read a line. A slot with no service before it is the `topic`'s, or the one that has it."""
    services = {identifier(name): name for name in schema}
    items, service = [], ""
    for text in filter(None, map(str.strip, line.split(";"))):
        prefix, colon, rest = text.partition(":")
        if colon and prefix in services:
            service, text = services[prefix], rest.strip()
        owners = [service] if service else sorted(schema, key=lambda name: name != topic)
        items.append(_about_slot(text, schema, owners) or _command(text, service))
    return tuple(items)


def spell(meaning: Iterable[Item], topic: str = "") -> str:
    """Write a line. With a `topic`, that service is named only where it has to be."""
    parts, service = [], ""
    for item in meaning:
        text = _text(item)
        is_implied = item.slot and not service and item.service == topic
        if item.service and not is_implied and (item.service != service or not text):
            service, text = item.service, f"{identifier(item.service)}: {text}".strip()
        parts.append(text)
    return SEPARATOR.join(parts) or "none"


def _text(item: Item) -> str:
    if item.verb == QUESTION:
        return identifier(item.slot) + QUESTION
    value = " ".join(item.value.replace(";", " ").replace("|", " | ").split())
    return " ".join(filter(None, (identifier(item.slot), item.verb, value)))


def _about_slot(text: str, schema: Schema, owners: list[str]) -> Item | None:
    name, _, rest = text.partition(" ")
    verb, _, value = rest.partition(" ")
    if not rest and name.endswith(QUESTION):
        name, verb = name.removesuffix(QUESTION), QUESTION
    if verb not in (VALUE_VERBS if value else (*SETTING_WORDS, *ASKING_WORDS)):
        return None
    for service in owners:
        for slot in schema[service].slot:
            if identifier(slot) == name:
                return Item(service, verb, slot, _listed(value))
    return None


def _command(text: str, service: str) -> Item:
    verb, _, value = text.partition(" ")
    if text in GENERAL_COMMANDS:
        return Item("", text)
    if text == MENTION or (text in SERVICE_COMMANDS and text not in MUST_TAKE_VALUE):
        return Item(service, text)
    if value and verb in (*MAY_TAKE_VALUE, *MUST_TAKE_VALUE):
        return Item(service, verb, value=_listed(value))
    raise InputError(f"{text!r} is neither a command nor an item about one of the pack's slots")


def _listed(value: str) -> str:
    return "|".join(part.strip() for part in value.split("|"))
