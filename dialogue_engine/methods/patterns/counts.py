"""Numbers that an utterance gives with their unit, or in answer to "how many?"."""

import re
from collections.abc import Iterator

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.language.words import words
from dialogue_engine.memory import recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.roles import role_of
from dialogue_engine.packs.settings import SlotSettings
from dialogue_engine.state import Triple

# Not "book one", where it is a pronoun.
_TAKEN = re.compile(r"\b(?:book|reserve|take|buy|order) (?!1\b)(\d\d?)(?: of \w+)?(?: please)?$")
OF_IT = re.compile(r"\b(is|does|do|are|has) (it|that|they|this)\b")
_IN_DOUBT = re.compile(rf"{OF_IT.pattern}|n'?t\b|\b(not|than|instead of|how much|what)\b")


def counted(said: str, slot: SlotSettings) -> list[str]:
    """Return the numbers that stand before a slot's unit, as in "3 days"."""
    units = _units(slot)
    return re.findall(rf"\b(\d+) (?:{units})\b", said) if units else []


def _units(slot: SlotSettings) -> str:
    found = re.search(r"\{(\w+)/(\w+)\}", slot.after) if isinstance(slot.after, str) else None
    return "|".join(found.groups()) if found else ""


def given(said: str, context: Context, service: str, pack: Pack) -> Iterator[Triple]:
    """A number before its unit, after "reserve", or alone in answer to "how many?"."""
    question, numbers = recall(context.history).question, re.findall(r"\b\d+\b", said)
    for slot in pack.schema[service].state_slots:
        about = pack.slot(service, slot)
        is_asked = question is not None and (question.service, question.slot) == (service, slot)
        if found := counted(said, about):
            yield service, slot, found[-1]
        elif (taken := _TAKEN.search(said)) and role_of(
            pack.schema[service].slot[slot], ()
        ) == "party":
            yield service, slot, taken[1]
        elif (
            (_units(about) or about.kind == "number")
            and is_asked
            and len(numbers) == 1
            and len(said.split()) <= 4
            and said.removesuffix(" please").endswith(numbers[0])
        ):
            yield service, slot, numbers[0]


def overlooked(context: Context, pack: Pack) -> Iterator[Triple]:
    """Yield a count that stands before its unit, as in "one night", and that the tracker missed."""
    text, topics = context.turn.utterance.lower(), context.topics()
    said = " ".join(words(text))
    if len(topics) == 1 and topics[0] in pack.schema and not _IN_DOUBT.search(text):
        [service], taken = topics, context.changes
        for slot in pack.schema[service].state_slots:
            found = counted(said, pack.slot(service, slot))
            is_heard = any(slot == s or value in found for _, s, value in taken)
            if (
                len(found) == 1
                and not is_heard
                and found != [states.get(context.state, service, slot)]
            ):
                yield service, slot, found[0]
