"""Holding to the tables what a tracker says of a pack that it has never seen."""

import re
from collections.abc import Iterable, Iterator

from dialogue_engine.context import Context
from dialogue_engine.language.words import words
from dialogue_engine.memory import recall
from dialogue_engine.methods.patterns import counts, spotting
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import Triple
from dialogue_engine.values import DONTCARE, normalise

_IMPLIES = re.compile(
    r"\b(same|(just|only|for|and) (me|myself|i)|me and|alone|couples?|both|pair|dozen|week\w*"
    r"|with my|single|for an? \w+|tonight|overnight)\b"
)
_MONEY = "(?:pound|dollar|euro|quid|buck|[£$€])"


def vetted(items: Iterable[Triple], context: Context, pack: Pack) -> Iterator[Triple]:
    for service, slot, value in items:
        if normalise(value) in ("", DONTCARE) or service not in pack.tables:
            yield service, slot, value
        elif slot == pack.key(service):
            if name := _name(value, service, context, pack):
                yield service, slot, name
        elif pack.slot(service, slot).kind == "number" and not _gives_number(value, context):
            continue
        elif not _counts_something_else(service, slot, value, context, pack):
            is_listed = normalise(value) in pack.choices(service, slot)
            is_text = pack.slot(service, slot).kind in ("text", "category", "list", "money")
            if is_listed or not is_text or _was_said(value, context):
                yield service, slot, value


def _name(value: str, service: str, context: Context, pack: Pack) -> str:
    """A row is one that the user names or was offered. Any other name is in their own words."""
    key, named = pack.key(service), pack.names.mentions(context.turn.utterance)
    is_listed = normalise(value) in pack.choices(service, key)
    if is_listed and any(normalise(name.name) == normalise(value) for name in named):
        return value
    if not _was_said(value, context):
        offer = recall(context.history).threads[service].offer
        return "" if offer is None else pack.tables[service][offer].get(key, "")
    if is_listed:
        return value
    is_anothers = any(name.service != service for name in pack.names.mentions(value))
    return "" if is_anothers or spotting.describes(value, pack) else value


def _gives_number(value: str, context: Context) -> bool:
    """A count that is made up would pass for the user's wish to book."""
    return _was_said(value, context) or bool(_IMPLIES.search(context.turn.utterance.lower()))


def _was_said(value: str, context: Context) -> bool:
    return set(words(value)) <= set(words(context.turn.utterance))


def _counts_something_else(
    service: str, slot: str, value: str, context: Context, pack: Pack
) -> bool:
    """Whether a number stands only before another slot's unit, as "2 people" does for days."""
    said, number = " ".join(words(context.turn.utterance)), re.escape(normalise(value))
    is_money = re.search(rf"[£$€]{number}\b|\b{number} ?{_MONEY}", context.turn.utterance.lower())

    def is_counted(*place: str) -> bool:
        return normalise(value) in counts.counted(said, pack.slot(*place))

    others = ((name, each) for name in pack.schema for each in pack.schema[name].state_slots)
    is_alone = said.split().count(normalise(value)) == 1
    if is_money and pack.slot(service, slot).kind == "number":
        return is_alone
    return is_alone and not is_counted(service, slot) and any(is_counted(*at) for at in others)
