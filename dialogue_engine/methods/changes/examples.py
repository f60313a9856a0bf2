"""Training examples for the default tracker, from any mix of corpora."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from dialogue_engine.acts import GENERAL
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.language.cues import label_replies
from dialogue_engine.methods.changes.format import write_input, write_target
from dialogue_engine.packs.pack import Pack
from dialogue_engine.tracking import requests_in
from dialogue_engine.training import augment
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.training.repair import repair
from dialogue_engine.training.sources import merged
from dialogue_engine.values import DONTCARE, first

# The share of turns that an epoch keeps or varies.
_KEEP_FAREWELL = 0.2
_KEEP_CHITCHAT = 0.35
_SPLICE_CHITCHAT = 0.6
_AFTER_CHITCHAT = 0.02
_MISTYPE = 0.08
_NO_PUNCTUATION = 0.15
_NO_TABLES = 0.1
_SWAP_VALUE = 0.25


class _Labelled(NamedTuple):
    context: Context
    pack: Pack
    replies_known: bool


def prepare(sets: Sequence[TrainingSet]) -> Epochs:
    tasks: list[_Labelled] = []
    chitchat: list[_Labelled] = []
    for dialogue, source in merged(sets):
        if source.family == "multiwoz" and not dialogue.replies_marked:
            turns = list(_by_rule(repair(dialogue, source.pack), source.pack))
        else:
            contexts = (c for c in contexts_of(dialogue.turns) if not c.turn.is_context)
            turns = [_Labelled(c, source.pack, dialogue.replies_marked) for c in contexts]
        tasks += [
            labelled
            for labelled in turns
            if labelled.context.turn.type != "chitchat" and labelled.context.turn.state is not None
        ]
    for source in sets:
        chitchat += [
            _Labelled(context, source.pack, True)
            for dialogue in source.dialogues
            for context in contexts_of(dialogue.turns)
            if context.turn.type == "chitchat" and not context.turn.is_context
        ]
    uses = Counter(w for t in chitchat for w in re.findall("[a-z]{4,}", t.context.turn.utterance))
    vocabulary = sorted(word for word, count in uses.items() if count < 4)

    def epoch(random: Random) -> list[Example]:
        chosen = []
        for task in tasks:
            if not _is_farewell(task.context) or random.random() < _KEEP_FAREWELL:
                if chitchat and random.random() < _AFTER_CHITCHAT:
                    task = _after_chitchat(task, random.choice(chitchat).context.turn)
                chosen.append(task)
        for chat in chitchat:
            if chat.context.turn.user_acts or random.random() < _KEEP_CHITCHAT:
                spliced = tasks and random.random() < _SPLICE_CHITCHAT
                chosen.append(_within(random.choice(tasks), chat.context.turn) if spliced else chat)
        return [_example(labelled, vocabulary, random) for labelled in chosen]

    return epoch


def _by_rule(dialogue: Dialogue, pack: Pack) -> Iterator[_Labelled]:
    history: tuple[Turn, ...] = ()
    for turn in dialogue.turns:
        context = Context(history, turn)
        requests, replies = requests_in(context, pack), label_replies(turn.utterance)
        if turn.type != "chitchat":
            acts = None if requests is None else (*requests, *(replies or ()))
            context = context.having(user_acts=acts)
        history += (context.turn,)
        yield _Labelled(context, pack, replies is not None)


def _is_farewell(context: Context) -> bool:
    """Nearly every dialogue ends with thanks, and a model learns those at once."""
    polite = re.search(r"thank|bye|that's all|that is all", context.turn.utterance.lower())
    has_news = context.changes or "?" in context.turn.utterance
    others = any(act.service != GENERAL for act in context.turn.user_acts or ())
    return bool(polite and not has_news and not others and len(context.turn.utterance) > 25)


def _within(task: _Labelled, chat: Turn) -> _Labelled:
    """Put chit-chat in the middle of a task, where corpora have none."""
    turn = replace(chat, state=task.context.previous_state)
    return _Labelled(replace(task.context, turn=turn), task.pack, True)


def _after_chitchat(task: _Labelled, chat: Turn) -> _Labelled:
    """Put chit-chat before a turn, if the turn stands without the system's last words."""
    said = task.context.turn.utterance.lower()
    changed = task.context.changes
    if not changed or any(first(value) not in said for _, _, value in changed):
        return task
    history = (*task.context.history, replace(chat, state=task.context.previous_state))
    return task._replace(context=replace(task.context, history=history))


def _example(labelled: _Labelled, vocabulary: Sequence[str], random: Random) -> Example:
    context, pack, replies_known = labelled
    text = context.turn.utterance
    if random.random() < _MISTYPE:
        text = augment.mistype(text, random)
    if random.random() < _NO_PUNCTUATION:
        text = augment.without_punctuation(text)
    # Some corpora come without tables, so the model must manage without the list of names.
    hints = pack.without_tables if random.random() < _NO_TABLES else pack
    source = write_input(context.having(utterance=text), hints)
    target, finished = write_target(context, replies_known)
    spoken = source.partition("system:")[2]
    for service, slot, value in context.changes:
        value = first(value).lower()
        is_open = value not in ("", DONTCARE) and _is_open(pack, service, slot)
        # A number is swapped only where it cannot be mistaken for another.
        copied = value.removeprefix("the ") in spoken and not (
            value.isdigit() and (source + target).count(value) != 2
        )
        if is_open and copied and random.random() < _SWAP_VALUE / (3 if value.isdigit() else 1):
            new = augment.invented(value, vocabulary, random)
            source, target = augment.swap((source, target), value, new)
    return Example(source, target, finished)


def _is_open(pack: Pack, service: str, slot: str) -> bool:
    about = pack.schema[service].slot.get(slot) if service in pack.schema else None
    return about is not None and not about.is_categorical and not pack.slot(service, slot).is_noun
