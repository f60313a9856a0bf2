"""Holding to the dialogue and the schema what a tracker says of a service that it was told."""

import re

from rapidfuzz import fuzz

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.language.words import times_said
from dialogue_engine.methods.patterns.choosing import Answer
from dialogue_engine.schema import Service, Slot
from dialogue_engine.values import DONTCARE, SWITCHES, normalise

_ACCEPTS = {"select", "affirm", "book"}
_DECLINES = {"reqalts", "negate"}
_NEAR = 85


def checked(context: Context, service: Service, answer: Answer) -> Answer:
    values = {
        slot: mended
        for _, slot, value in reversed(answer.changes)
        if slot in service.state_slots and (mended := _mended(value, service.slot[slot], context))
    }
    changes = [
        (service.name, slot, value)
        for slot, value in (values | _named_options(context, service, answer)).items()
        if not _is_only_offered(value, context, answer)
    ]
    return answer._replace(changes=changes)


def _mended(value: str, slot: Slot, context: Context) -> str:
    """Return a value as it was said or listed, or "" if it is made up."""
    if normalise(value) in ("", DONTCARE):
        return value
    return _as_listed(value, slot, context) if slot.is_categorical else _as_said(value, context)


def _as_said(value: str, context: Context) -> str:
    turns = (*context.history, context.turn)
    heard = " ".join(f"{turn.utterance} {turn.response or ''}" for turn in turns)
    begun = re.search(rf"\b{re.escape(value)}\w*", context.turn.utterance)
    if begun and not times_said(value, heard):  # A word that was cut short is made whole.
        return begun[0]
    return value if fuzz.partial_ratio(value.lower(), heard.lower()) >= _NEAR else ""


def _as_listed(value: str, slot: Slot, context: Context) -> str:
    key, said = normalise(value), context.turn.utterance
    listed = {normalise(option): option for option in slot.possible_values}
    if key.isdecimal() and not times_said(key, f"{said} {context.previous_response}"):
        # "Zero" is seldom met in training, and comes out as another number.
        return "0" if "0" in listed and times_said("0", said) else value
    if key not in listed and listed.keys() <= SWITCHES:
        return listed.get("true") or listed.get("yes", "")
    return listed.get(key, "")


def _named_options(context: Context, service: Service, answer: Answer) -> dict[str, str]:
    """A listed value that the user names is their wish, unless they only ask about it."""
    slots = (service.slot[name] for name in service.state_slots if name not in answer.requests)
    named = {
        slot.name: [
            option
            for option in slot.possible_values
            if normalise(option).isalpha() and normalise(option) not in SWITCHES
            if times_said(option, context.turn.utterance)
        ]
        for slot in slots
        if slot.is_categorical
    }
    options = [option for found in named.values() for option in found]
    given = {slot: normalise(value) for _, slot, value in answer.changes}
    return {
        slot: found[0]
        for slot, found in named.items()
        if len(found) == 1 and options.count(found[0]) == 1 and given.get(slot) != DONTCARE
    }


def _is_only_offered(value: str, context: Context, answer: Answer) -> bool:
    """What the system offers is no wish of a user who asks about it, or turns it down."""
    replies = set(answer.replies)
    if not (replies & _DECLINES or (answer.requests and not replies & _ACCEPTS)):
        return False
    own = [context.turn.utterance, *(v for _, _, v in states.triples(context.previous_state))]
    offers = " ".join(turn.response or "" for turn in context.history)
    return (
        not value.isdecimal()
        and not times_said(value, " ".join(own))
        and times_said(value, offers) > 0
    )
