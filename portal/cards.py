"""The small cards of the chat page: a row on offer, or a booking."""

from typing import NamedTuple

from dialogue_engine import dialogue
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, capitalised
from evaluation.conversations.models import Booking, Conversation

_OFFERING = ("recommend", "list")


class Card(NamedTuple):
    title: str
    # Each a label and its value.
    facts: list[tuple[str, str]]


def offered_cards(record: dialogue.Turn, pack: Pack) -> list[Card]:
    """Return a card for each row that a turn offers, with what its acts say of it."""
    rows: dict[tuple[str, int], dict[str, str]] = {}
    for act in record.acts or ():
        # An endpoint may speak of rows that this pack does not have.
        size = len(pack.tables.get(act.service, ()))
        if act.intent in _OFFERING and act.row is not None and 0 <= act.row < size:
            rows.setdefault((act.service, act.row), {})[act.slot] = act.value
    return [_card(pack, service, row, said) for (service, row), said in rows.items()]


def booking_cards(chat: Conversation) -> list[tuple[Booking, Card]]:
    """Return a chat's bookings, those that stand before those that are cancelled."""
    if chat.pk is None or chat.pack is None or chat.in_study:
        return []
    pack, bookings = chat.pack, chat.booking_set.order_by("is_cancelled", "pk")
    return [(b, _card(pack.load(b.updated), b.service, b.row, b.details)) for b in bookings]


def _card(pack: Pack, service: str, row: int | None, values: dict[str, str]) -> Card:
    phrases, key = Phrases(pack, service), pack.key(service)
    name = "" if row is None else pack.tables[service][row].get(key, "")
    facts = [
        (capitalised(phrases.label(slot)), phrases.value(slot, value))
        for slot, value in values.items()
        if slot and value and slot != key
    ]
    return Card(phrases.value(key, name) if name else capitalised(phrases.noun), facts)
