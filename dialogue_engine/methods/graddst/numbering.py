"""A service's slots and intents by number, so that a model must go by their descriptions."""

import re
from collections.abc import Iterable
from random import Random

from dialogue_engine.acts import GENERAL, Act
from dialogue_engine.schema import Service, Slot
from dialogue_engine.values import unmarked

# SGD's user acts that carry no slot, under the names that the rule policy knows.
REPLIES = {
    "affirm": "affirm",
    "affirm_intent": "affirm",
    "select": "select",
    "negate": "negate",
    "negate_intent": "negate",
    "request_alts": "reqalts",
    "thank_you": "thank",
    "goodbye": "bye",
    **{
        name: name
        for name in "reqalts earlier later back book cancel thank bye greet help beyond".split()
    },
}


class Numbering:
    """With `shuffle`, as in training, no number can come to stand for a slot."""

    def __init__(self, service: Service, shuffle: Random | None = None) -> None:
        self.service = service
        self.slots, self.intents = list(service.slots), list(service.intents)
        if shuffle:
            shuffle.shuffle(self.slots)
            shuffle.shuffle(self.intents)
        self.slot_number = {slot.name: str(n) for n, slot in enumerate(self.slots)}
        self.intent_number = {intent.name: str(n) for n, intent in enumerate(self.intents)}
        self.slot_name = {n: name for name, n in self.slot_number.items()}
        self.intent_name = {n: name for name, n in self.intent_number.items()}

    def slot_descriptions(self) -> list[str]:
        return [plain(slot.description or slot.name) + self.options(slot) for slot in self.slots]

    def options(self, slot: Slot) -> str:
        """A categorical slot that the user can set lists its values, as it must be one of them."""
        if not (slot.is_categorical and slot.name in self.service.state_slots):
            return ""
        values = [unmarked(value, "|;=") for value in slot.possible_values]
        counts = sorted(int(value) for value in values if re.fullmatch("[0-9]{1,4}", value))
        if len(counts) == len(values) > 2 and counts[-1] - counts[0] < len(counts):
            return f" ({counts[0]} to {counts[-1]})"
        return f" ({' or '.join(values)})"

    def intent_descriptions(self) -> list[str]:
        return [plain(intent.description or intent.name) for intent in self.intents]


def replies_of(acts: Iterable[Act], service: Service) -> list[str]:
    own = [act for act in acts if act.service in (service.name, GENERAL)]
    booking = {intent.name for intent in service.intents if intent.is_transactional}
    books = any(act.intent == "inform_intent" and act.value in booking for act in own)
    return sorted(filter(None, {"book" * books, *(REPLIES.get(act.intent) for act in own)}))


def plain(text: str) -> str:
    return unmarked(text.lower().replace("_", " "), "|;=")
