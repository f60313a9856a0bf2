"""The lines that are valid for a prompt, as a regular expression, and reading one back."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import regex

from dialogue_engine import meaning as meanings
from dialogue_engine.backends.causal import literal
from dialogue_engine.backends.limits import END_OF_LINE
from dialogue_engine.meaning import GENERAL_COMMANDS, MENTION, QUESTION, Item, Meaning
from dialogue_engine.methods.meanings.lines import (
    AFTER_SERVICE,
    NEXT_COMMAND,
    NEXT_ITEM,
    NO_MEANING,
    Speller,
    plain,
)
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import NO_INTENT
from dialogue_engine.values import ALTERNATIVE

# Words with one space between them, the first of which is no reference.
_TEXT = r"[^\s;*@][^\s;*]*(?: [^\s;*]+)*"
_CHANGE = rf"(?: [+-] {_TEXT})?"
_NEXT_COMMAND = literal(NEXT_COMMAND + " ")


class Grammar:
    def __init__(self, pack: Pack, shown: tuple[str, ...], with_intents: bool) -> None:
        self._speller, self._with_intents = Speller(pack, shown), with_intents
        implied = self._speller.implied
        named = "|".join(self._named(service) for service in shown)
        unnamed = self._about(implied) if implied else self._commands("")
        self.pattern = regex.compile(
            f"(?:{unnamed}|(?:{self._commands('')}{NEXT_ITEM})?"
            f"(?:{named})(?:{NEXT_ITEM}(?:{named}))*){END_OF_LINE}"
        )

    def read(self, line: str) -> Meaning:
        """Return a valid line's meaning."""
        speller, items = self._speller, []
        service = speller.implied
        services = {speller.service(name): name for name in speller.shown}
        for part in line.split(NEXT_ITEM):
            text, *commands = (each.strip() for each in part.split(NEXT_COMMAND))
            label, colon, rest = text.partition(AFTER_SERVICE)
            if colon and label in services:
                service, text = services[label], rest.strip()
                if not text and all(command in GENERAL_COMMANDS for command in commands):
                    items.append(Item(service, MENTION))
            if text:
                items.append(next(self._readings(service, text)))
            items += (self._command(service, command) for command in commands)
        return tuple(items)

    def _readings(self, service: str, text: str) -> Iterator[Item]:
        for slot in self._speller.pack.schema[service].slot:
            label = self._speller.slot(service, slot)
            if text.startswith(label) and regex.fullmatch(self._item(service, slot), text):
                verb, _, value = text.removeprefix(label).strip().partition(" ")
                yield Item(service, verb, slot, _listed(value))

    def _command(self, service: str, text: str) -> Item:
        if text in GENERAL_COMMANDS:
            return Item("", text)
        if text in meanings.SERVICE_COMMANDS:
            return Item(service, text)
        verb, _, value = text.partition(" ")
        if verb == "intent":
            return Item(service, verb, value=self._intents(service)[value])
        return Item(service, verb, value=_listed(value))

    def _named(self, service: str) -> str:
        label = literal(self._speller.service(service))
        return f" {label}{AFTER_SERVICE}{self._about(service)}"

    def _about(self, service: str) -> str:
        slots = self._speller.pack.schema[service].slot
        item = "|".join(self._item(service, slot) for slot in slots) or "(?!)"
        return f"(?: (?:{item})(?:{NEXT_ITEM} (?:{item}))*)?{self._commands(service)}"

    def _item(self, service: str, slot: str) -> str:
        endings = [literal(QUESTION), " options"]
        if slot in self._speller.pack.settable(service):
            endings.append(f" {_one_of(meanings.SETTING_WORDS)}")
            endings.append(f" {_one_of(meanings.VALUE_VERBS)} {self._value(service, slot)}")
        return f"{literal(self._speller.slot(service, slot))}(?:{'|'.join(endings)})"

    def _value(self, service: str, slot: str) -> str:
        pack = self._speller.pack
        listed, value = pack.schema[service].slot[slot], _TEXT
        # With tables, the bot can say that it has no such value. Days and counts are worked out.
        is_free = pack.tables or pack.kind(service, slot) in ("weekday", "number")
        if listed.is_categorical and listed.possible_values and not is_free:
            one = _one_of(filter(regex.compile(_TEXT).fullmatch, listed.possible_values))
            value = rf"{one}(?: \| {one})*|\d+{_CHANGE}"
        return rf"(?:{value}|@[^\s;*]+{_CHANGE})"

    def _commands(self, service: str) -> str:
        bare = {*GENERAL_COMMANDS, *meanings.SERVICE_COMMANDS}
        bare -= {NO_MEANING, *meanings.MUST_TAKE_VALUE}
        forms = [_one_of(sorted(bare)), f"{_one_of(('pick', *meanings.MAY_TAKE_VALUE))} {_TEXT}"]
        if self._with_intents and service:
            forms.append(f"intent {_one_of(self._intents(service))}")
        return f"(?:{_NEXT_COMMAND}(?:{'|'.join(forms)}))*"

    def _intents(self, service: str) -> dict[str, str]:
        names = [intent.name for intent in self._speller.pack.schema[service].intents]
        return {plain(name): name for name in (*names, NO_INTENT)}


def _one_of(texts: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(literal, texts))})"


def _listed(value: str) -> str:
    return ALTERNATIVE.join(part.strip() for part in value.split(ALTERNATIVE))


grammar = lru_cache(maxsize=256)(Grammar)
