"""A corpus's labels as meanings, and how much of each meaning they tell."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from dialogue_engine import state as states
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.language.times import clock
from dialogue_engine.language.words import words
from dialogue_engine.meaning import GENERAL_COMMANDS, MENTION, QUESTION, Item, Meaning, parse
from dialogue_engine.methods.meanings.prompt import items_of
from dialogue_engine.tracking import requests_in
from dialogue_engine.training.examples import TrainingSet
from dialogue_engine.training.repair import repair
from dialogue_engine.values import ALTERNATIVE, SWITCHES, alternatives, normalise


class Known(Enum):
    NOTHING = auto()
    # The line may go on with anything.
    VALUES = auto()
    # The line may go on with commands.
    SLOTS = auto()
    ALL = auto()


class Labelled(NamedTuple):
    context: Context
    meaning: Meaning
    known: Known


_VERBS = {intent: verb for verb, intent in GENERAL_COMMANDS.items() if intent}
_VERBS |= {"affirm_intent": "yes", "select": "yes", "negate_intent": "no"}
_VERBS |= {"thank_you": "thanks", "goodbye": "bye"}
_SERVICE_VERBS = {"request_alts": "another", "reqalts": "another", "book": "book"}
_SERVICE_VERBS |= {"cancel": "cancel"}
_STEM = 4
_TIME = re.compile(r"\b\d{1,2}([:.]\d\d)?( ?[ap]m\b)?|\b(noon|midnight)\b", re.IGNORECASE)


def labelled(dialogue: Dialogue, source: TrainingSet) -> list[Labelled]:
    by_rule = source.family == "multiwoz" and not dialogue.replies_marked
    if by_rule:
        dialogue = repair(dialogue, source.pack)
    done: list[Labelled] = []
    for context in contexts_of(dialogue.turns):
        turn = context.turn
        meaning: Meaning
        known = Known.ALL if dialogue.replies_marked else Known.SLOTS
        if turn.type == "chitchat":
            meaning, known = (Item("", "chat"),), Known.ALL
        elif turn.meaning is not None and turn.confidence is None:
            meaning = parse(turn.meaning, source.pack.schema, context.previous_topic())
        else:
            if by_rule:
                requests = requests_in(context, source.pack)
                known = Known.VALUES if requests is None else known
                context = context.having(user_acts=requests, intents=None)
            known = Known.NOTHING if turn.state is None else known
            meaning = tuple(_meaning(context, source))
        done.append(Labelled(context, meaning, Known.NOTHING if turn.is_context else known))
    return done


def _meaning(context: Context, source: TrainingSet) -> Iterator[Item]:
    pack, said = source.pack, context.turn.utterance.lower()
    values = list(_values(context, source))
    # In the order in which they are said, and then those that are only pointed at.
    yield from sorted(values, key=lambda item: (said + item.value.lower()).find(item.value.lower()))
    acts = context.turn.user_acts or ()
    for act in acts:
        if act.intent == "request" and act.service in pack.schema:
            if act.slot in pack.schema[act.service].slot:
                yield Item(act.service, QUESTION, act.slot)
        elif act.intent == "inform" and not act.slot and act.service in pack.schema:
            yield Item(act.service, MENTION)
    if source.family == "sgd":
        yield from _intents(context)
    for act in acts:
        if act.intent in _SERVICE_VERBS:
            yield Item(
                act.service if act.service in pack.schema else "", _SERVICE_VERBS[act.intent]
            )
    for verb in dict.fromkeys(_VERBS[act.intent] for act in acts if act.intent in _VERBS):
        yield Item("", verb)


def _values(context: Context, source: TrainingSet) -> Iterator[Item]:
    for service, slot, value in context.changes:
        if service not in source.pack.schema or slot not in source.pack.schema[service].slot:
            continue
        if source.family == "sgd" and value:
            # SGD lists each wording of one value, and adds to the list as the dialogue goes on.
            if alternatives(value) & alternatives(
                states.get(context.previous_state, service, slot)
            ):
                continue
            value = _latest_wording(value, context)
        elif source.pack.slot(service, slot).kind == "time":
            said = (found[0] for found in _TIME.finditer(context.turn.utterance))
            value = next((time for time in said if clock(time) == value), value)
        yield from items_of(service, slot, value)


def _latest_wording(value: str, context: Context) -> str:
    texts = [context.turn.utterance]
    for turn in reversed(context.history):
        texts += [turn.response or "", turn.utterance]
    wordings = sorted(value.split(ALTERNATIVE), key=len, reverse=True)
    return next((w for text in texts for w in wordings if w.lower() in text.lower()), wordings[-1])


def _intents(context: Context) -> Iterator[Item]:
    for service, intent in (context.turn.intents or {}).items():
        if intent != context.previous_intent(service):
            yield Item(service, "intent", value=intent)


def is_supported(item: Item, text: str, source: TrainingSet) -> bool:
    """Whether a text holds an item's value, or the label can be trusted without."""
    if not (item.slot and item.value):
        return True
    is_listed = source.pack.schema[item.service].slot[item.slot].is_categorical
    if source.family == "multiwoz":
        if item.value in SWITCHES:
            return item.value == "yes"
    elif is_listed or item.value.isdecimal():
        return True
    own, said = ({word[:_STEM] for word in words(each)} for each in (item.value, text))
    return len(own & said) * 3 > len(own) * 2 or normalise(item.value) in "".join(words(text))
