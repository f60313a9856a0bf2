"""What the model reads: the schema, what is known, and the latest turns with their lines.

# hotel: Find somewhere to stay
name: like The Mill
area: centre, north, south
facts: phone, address
Known: area = north
Bot: Shall I look for a guesthouse?
User: is the mil free? [name: The Mill] => name = The Mill * available
"""

from random import Random

from dialogue_engine import constraints
from dialogue_engine.backends.limits import END_OF_LINE
from dialogue_engine.meaning import MENTION, Item
from dialogue_engine.methods.meanings.hints import (
    MOST_LISTED,
    known_values,
    resembling,
    wished_slots,
)
from dialogue_engine.methods.meanings.lines import Speller, plain
from dialogue_engine.state import State, triples
from dialogue_engine.values import DONTCARE

MEANS = " =>"

_SAMPLES = 2
_WITHOUT_KINDS = 0.25
_DESCRIPTION_WORDS, _VALUE_CHARACTERS = 12, 60
# A longer text keeps its start and its end, where a reply has its offer and its question.
_REPLY_WORDS, _MESSAGE_WORDS, _WORD_CHARACTERS = 60, 200, 40
_UNSAID_KINDS = ("text", "category", "name", "weekday", "switch", "stop")
_MEASURES = ("number", "money", "stock", "time", "date", "description", "bookkeeping")


def schema_text(speller: Speller, with_intents: bool = False, random: Random | None = None) -> str:
    """Training gives `random`, so that the model relies on no order or kind."""
    with_kinds = not random or random.random() > _WITHOUT_KINDS
    lines = []
    for name in speller.shown:
        service = speller.pack.schema[name]
        about = _start(service.description)
        lines.append(f"# {speller.service(name)}" + (f": {about}" if about else ""))
        wished = wished_slots(speller.pack, name)
        slots = [_slot_text(speller, name, slot, with_kinds) for slot in wished]
        lines += random.sample(slots, len(slots)) if random else slots
        if facts := [speller.slot(name, s) for s in service.slot if s not in wished]:
            lines.append(f"facts: {', '.join(facts)}")
        if with_intents:
            lines.append(f"intents: {', '.join(plain(intent.name) for intent in service.intents)}")
    return "".join(line + END_OF_LINE for line in lines)


def known_text(speller: Speller, state: State, topic: str) -> str:
    """The service in hand comes last."""
    items = [item for triple in triples(state) for item in items_of(*triple)]
    if topic and topic not in state and topic != speller.implied:
        items.append(Item(topic, MENTION))
    line = speller.line(sorted(items, key=lambda item: item.service == topic))
    return f"Known:{line}{END_OF_LINE}" if line else ""


def items_of(service: str, slot: str, value: str) -> list[Item]:
    """Return the items that give a slot this value of a state."""
    if value in ("", DONTCARE):
        return [Item(service, "any" if value else "unset", slot)]
    return [Item(service, c.operator, slot, c.value) for c in constraints.parse(value)]


def reply_text(response: str) -> str:
    return f"Bot: {_shortened(response, _REPLY_WORDS)}{END_OF_LINE}" if response.strip() else ""


def message_text(speller: Speller, utterance: str) -> str:
    text = _shortened(utterance, _MESSAGE_WORDS)
    owners: dict[str, list[str]] = {}
    for service, slot, value in resembling(text, speller.pack, speller.shown):
        is_row = slot == speller.pack.key(service) and not speller.implied
        owner = speller.service(service) if is_row else speller.slot(service, slot)
        owners.setdefault(_value(value), []).append(owner)
    # Naming one of several slots, as with stations, would mislead.
    hints = [value if own[1:] else f"{own[0]}: {value}" for value, own in owners.items()]
    return f"User: {text}" + (f" [{'; '.join(hints)}]" if hints else "") + MEANS


def _slot_text(speller: Speller, service: str, name: str, with_kinds: bool) -> str:
    pack = speller.pack
    slot, settings = pack.schema[service].slot[name], pack.slot(service, name)
    kind = "" if settings.kind in _UNSAID_KINDS else f"{settings.kind} {settings.unit}".strip()
    values = [_value(value) for value in known_values(pack, service, name)[: MOST_LISTED + 1]]
    if settings.kind in _MEASURES and not slot.possible_values:
        values = []
    is_listed = 0 < len(values) <= MOST_LISTED and name != pack.key(service)
    parts = []
    # A table's values say more than a description does, and many a description repeats the name.
    is_news = not plain(slot.description).startswith(speller.slot(service, name))
    if is_news and not (values and pack.tables):
        parts.append(_start(slot.description))
    if values:
        parts.append(", ".join(values) if is_listed else f"like {', '.join(values[:_SAMPLES])}")
    about = "; ".join(filter(None, parts))
    label = speller.slot(service, name) + (f" ({kind})" if kind and with_kinds else "")
    return f"{label}: {about}" if about else label


def _start(description: str) -> str:
    return " ".join(description.split()[:_DESCRIPTION_WORDS])


def _value(value: str) -> str:
    return " ".join(value[:_VALUE_CHARACTERS].split())


def _shortened(text: str, most: int) -> str:
    """Return a text on one line, without the marks that would let it pass for a line or a hint."""
    unmarked = text.replace("=>", "->").replace("[", "(").replace("]", ")")
    parts = [word[:_WORD_CHARACTERS] for word in unmarked.split()]
    if len(parts) > most:
        parts = [*parts[: most * 2 // 3], "...", *parts[-most // 3 :]]
    return " ".join(parts)
