"""A meaning as the model spells it.

The vocabulary is that of docs/meanings.md. Names are plain words, which take fewer tokens, and a
service's commands follow its slots, each after a star:

    hotel: price range = cheap; phone? * book; taxi: * thanks

So where a corpus marks no commands, the end of a line and a star can be taught as equally right.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from dialogue_engine.meaning import (
    GENERAL_COMMANDS,
    MENTION,
    QUESTION,
    Item,
)
from dialogue_engine.packs.pack import Pack

NEXT_ITEM, NEXT_COMMAND, AFTER_SERVICE = ";", " *", ":"
NO_MEANING = "none"

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", name))).lower()


@lru_cache(maxsize=1024)
def labels(names: tuple[str, ...]) -> dict[str, str]:
    """Return the words that stand for each name. Names that would be alike are numbered."""
    found: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        label = plain(name)
        while not label or label in found.values():
            label = f"{label} {number}".strip()
        found[name] = label
    return found


class Speller:
    """Spells lines for a prompt that shows some of a pack's services."""

    def __init__(self, pack: Pack, shown: Sequence[str]) -> None:
        self.pack, self.shown = pack, tuple(shown)
        # With one service on show, nothing needs to name it.
        self.implied = shown[0] if len(shown) == 1 else ""

    def service(self, service: str) -> str:
        return labels(tuple(self.pack.schema)).get(service, service)

    def slot(self, service: str, slot: str) -> str:
        known = self.pack.schema[service].slot if service in self.pack.schema else ()
        return labels(tuple(known)).get(slot, slot)

    def line(self, meaning: Iterable[Item]) -> str:
        """Return a meaning's text, which starts with a space unless it is empty."""
        items = [item for item in meaning if item.verb != NO_MEANING]
        own: dict[str, list[Item]] = {"": []}
        for item in items:
            if item.verb not in GENERAL_COMMANDS:
                own.setdefault("" if item.service == self.implied else item.service, []).append(
                    item
                )
        parts = filter(None, (self._about(service, each) for service, each in own.items()))
        general = (item.verb for item in items if item.verb in GENERAL_COMMANDS)
        return NEXT_ITEM.join(parts) + "".join(f"{NEXT_COMMAND} {verb}" for verb in general)

    def _about(self, service: str, items: list[Item]) -> str:
        name = f" {self.service(service)}{AFTER_SERVICE}" if service else ""
        slots = NEXT_ITEM.join(f" {self._item(item)}" for item in items if item.slot)
        commands = (item for item in items if not item.slot and item.verb != MENTION)
        if not name and not slots and any(item.verb == MENTION for item in items):
            name = f" {self.service(self.implied)}{AFTER_SERVICE}"
        return name + slots + "".join(f"{NEXT_COMMAND} {self._item(item)}" for item in commands)

    def _item(self, item: Item) -> str:
        slot = self.slot(item.service, item.slot)
        if item.verb == QUESTION:
            return slot + QUESTION
        value = plain(item.value) if item.verb == "intent" else item.value
        value = " ".join(re.sub(r"[;*]", " ", value).replace("|", " | ").split())
        return " ".join(filter(None, (slot, item.verb, value)))
