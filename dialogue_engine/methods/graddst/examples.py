"""Training examples for both forms of GradDST."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from random import Random
from statistics import median

from msgspec.structs import replace

from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.methods.graddst import changes as graddst_changes
from dialogue_engine.methods.graddst import published as graddst
from dialogue_engine.methods.graddst.rewording import reworded
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Service
from dialogue_engine.state import State
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.training.slips import with_slips, without_unseen
from dialogue_engine.training.sources import merged, with_intents
from dialogue_engine.values import ALTERNATIVE

# In a chat no one says which service a turn is about, so the model must also see the wrong ones.
_WITH_ANOTHER_SERVICE = 0.12
# In a pack of a few services, the wrong ones are those that a chat will really ask about.
_WITH_ANOTHER_OF_FEW, _FEW = 0.5, 6
# A turn with no acts, with no changes, with one, and so on. A model soon learns the first two.
_KEEP_BY_CHANGES = (0.1, 0.25, 0.5, 0.8, 1)
# A schema with some idle slots left out is shorter, and one more that the model has not seen.
_KEEP_IDLE_SLOT, _KEEP_IDLE_FACT = 0.85, 0.35


def for_published(sets: Sequence[TrainingSet]) -> Epochs:
    turns = list(_tracked(sets))

    def example(context: Context, pack: Pack, random: Random) -> Example:
        frames = dict.fromkeys([*context.frames, *_another(context, pack, random)])
        numbered = graddst.numberings(replace(context, frames=tuple(frames)), pack, random)
        return Example(
            graddst.write_input(context, pack, numbered), graddst.write_target(context, numbered)
        )

    return lambda random: [example(context, pack, random) for context, pack in turns]


def for_changes(sets: Sequence[TrainingSet]) -> Epochs:
    turns = list(_tracked(sets))
    sizes = Counter(context.frames[0] for context, _ in turns)
    usual = median(sizes.values()) if sizes else 0

    def is_drawn(context: Context, random: Random) -> bool:
        """Telling turns come more often, and so do the turns of services that have few."""
        is_opening = any(service not in context.previous_state for service in context.frames)
        changes = len(context.changes)
        may_borrow = is_opening and bool(context.previous_state)
        kind = 1 + changes + is_opening + may_borrow if changes else bool(context.turn.user_acts)
        chance = _KEEP_BY_CHANGES[min(kind, len(_KEEP_BY_CHANGES) - 1)]
        return random.random() < chance * min(1, sqrt(usual / sizes[context.frames[0]]))

    def examples(context: Context, pack: Pack, random: Random) -> Iterator[Example]:
        for service in (*context.frames, *_another(context, pack, random)):
            given = with_slips(context, pack.schema[service], random)
            naming = reworded(_thinned(pack.schema[service], given, random), random)
            given = without_unseen(given, service, graddst_changes.write_input(given, naming))
            source = graddst_changes.write_input(given, naming)
            yield Example(source, graddst_changes.write_target(given, naming))

    return lambda random: [
        example
        for context, pack in turns
        if is_drawn(context, random)
        for example in examples(context, pack, random)
    ]


def _tracked(sets: Sequence[TrainingSet]) -> Iterator[tuple[Context, Pack]]:
    """Yield each turn with the services that it is about."""
    for dialogue, source in merged([_own_services(source) for source in sets]):
        spoken = replace(dialogue, turns=tuple(_as_spoken(dialogue.turns)))
        for context in with_intents(spoken, source.pack):
            about, services = context.turn.intents or context.topics(), list(source.pack.schema)
            frames = tuple(service for service in about if service in services)
            if not frames and context.turn.type == "chitchat":
                frames = (services[len(context.turn.utterance) % len(services)],)
            if frames:
                yield replace(context, frames=frames), source.pack


def _own_services(source: TrainingSet) -> TrainingSet:
    """SGD's schema also has the services of dev and test, which must stay unseen."""
    if source.pack.tables:
        return source
    used = {
        s for d in source.dialogues for t in d.turns for s in (*(t.state or ()), *(t.intents or ()))
    }
    schema = {name: service for name, service in source.pack.schema.items() if name in used}
    return dataclasses.replace(
        source, pack=replace(source.pack, schema=schema or source.pack.schema)
    )


def _as_spoken(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Of a value's alternatives keep the one already held, or else the one said last."""
    state: State = {}
    heard = ""
    for turn in turns:
        heard, before, state = f"{heard} {turn.utterance}".lower(), state, {}
        for service, slots in (turn.state or {}).items():
            for slot, value in slots.items():
                options, held = value.split(ALTERNATIVE), before.get(service, {}).get(slot)
                _, _, said = max((heard.rfind(o.lower()), -n, o) for n, o in enumerate(options))
                state.setdefault(service, {})[slot] = held if held and held in options else said
        heard += f" {turn.response or ''}"
        yield turn if turn.state is None else replace(turn, state=state)


def _thinned(service: Service, context: Context, random: Random) -> Service:
    in_play = {
        *context.previous_state.get(service.name, ()),
        *context.state.get(service.name, ()),
        *(slot for _, slot in context.turn.requested),
    }
    chance = dict.fromkeys(service.state_slots, _KEEP_IDLE_SLOT) | dict.fromkeys(in_play, 1)
    kept = (s for s in service.slots if random.random() < chance.get(s.name, _KEEP_IDLE_FACT))
    return replace(service, slots=tuple(kept))


def _another(context: Context, pack: Pack, random: Random) -> list[str]:
    """Now and then, a service that the turn is not about. SGD has twins, such as two of hotels."""
    kinds = {service.partition("_")[0] for service in context.frames}
    near = [s for s in context.state if s.partition("_")[0] not in kinds and s in pack.schema]
    far = [s for s in pack.schema if s.partition("_")[0] not in kinds]
    others = near if near and random.random() < 0.5 else far
    share = _WITH_ANOTHER_OF_FEW if len(pack.schema) <= _FEW else _WITH_ANOTHER_SERVICE
    return [random.choice(others)] if others and random.random() < share else []
