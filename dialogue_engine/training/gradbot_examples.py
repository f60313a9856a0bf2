"""Training examples for both forms of GradDST, and for GradRES."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from dialogue_engine.acts import general
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.responders import gradres
from dialogue_engine.schema import Service
from dialogue_engine.state import State
from dialogue_engine.trackers import graddst, graddst_changes
from dialogue_engine.trackers.numbering import Numbering
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.training.sources import merged, with_intents
from dialogue_engine.values import ALTERNATIVE

# In a chat no one says which service a turn is about, so the model must also see the wrong ones.
_WITH_ANOTHER_SERVICE = 0.2
# In a pack of a few services, the wrong ones are those that a chat will really ask about.
_WITH_ANOTHER_OF_FEW, _FEW = 0.5, 6
# Half of all turns change nothing, and a model soon learns those.
_KEEP_QUIET = 0.55
# A schema with some idle slots left out is shorter, and one more that the model has not seen.
_KEEP_IDLE_SLOT = 0.7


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

    def examples(context: Context, pack: Pack, random: Random) -> Iterator[Example]:
        if not context.changes and not context.turn.requested and random.random() > _KEEP_QUIET:
            return
        for service in (*context.frames, *_another(context, pack, random)):
            numbering = Numbering(_thinned(pack.schema[service], context, random), random)
            source = graddst_changes.write_input(context, numbering)
            yield Example(source, graddst_changes.write_target(context, numbering))

    return lambda random: [e for context, pack in turns for e in examples(context, pack, random)]


def for_responder(sets: Sequence[TrainingSet]) -> Epochs:
    examples = []
    for source in sets:
        for dialogue in source.dialogues:
            for context in contexts_of(dialogue.turns):
                turn = context.turn
                if turn.acts is None and turn.type == "chitchat":
                    context = context.having(acts=(general("chitchat"),))
                if context.turn.acts and turn.response and not turn.is_context:
                    examples.append(
                        Example(gradres.write_input(context, source.pack), turn.response)
                    )
    return lambda _: list(examples)


def _tracked(sets: Sequence[TrainingSet]) -> Iterator[tuple[Context, Pack]]:
    """Yield each turn with the services that it is about."""
    for dialogue, source in merged(sets):
        spoken = replace(dialogue, turns=tuple(_as_spoken(dialogue.turns)))
        for context in with_intents(spoken, source.pack):
            about, services = context.turn.intents or context.topics(), list(source.pack.schema)
            frames = tuple(service for service in about if service in services)
            if not frames and context.turn.type == "chitchat":
                frames = (services[len(context.turn.utterance) % len(services)],)
            if frames:
                yield replace(context, frames=frames), source.pack


def _as_spoken(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Of a value's alternatives keep the one just said, or else the one already held."""
    state: State = {}
    heard = ""
    for turn in turns:
        recent, before, state = f"{heard} {turn.utterance}".lower(), state, {}
        for service, slots in (turn.state or {}).items():
            for slot, value in slots.items():
                options, held = value.split(ALTERNATIVE), before.get(service, {}).get(slot)
                said = next((option for option in options if option.lower() in recent), options[0])
                state.setdefault(service, {})[slot] = held if held and held in options else said
        heard = turn.response or ""
        yield turn if turn.state is None else replace(turn, state=state)


def _thinned(service: Service, context: Context, random: Random) -> Service:
    in_play = {
        *context.previous_state.get(service.name, ()),
        *context.state.get(service.name, ()),
        *(slot for _, slot in context.turn.requested),
    }
    kept = (s for s in service.slots if s.name in in_play or random.random() < _KEEP_IDLE_SLOT)
    return replace(service, slots=tuple(kept))


def _another(context: Context, pack: Pack, random: Random) -> list[str]:
    """Now and then, a service that the turn is not about. SGD has twins, such as two of hotels."""
    kinds = {service.partition("_")[0] for service in context.frames}
    near = [s for s in context.state if s.partition("_")[0] not in kinds and s in pack.schema]
    far = [s for s in pack.schema if s.partition("_")[0] not in kinds]
    others = near if near and random.random() < 0.5 else far
    share = _WITH_ANOTHER_OF_FEW if len(pack.schema) <= _FEW else _WITH_ANOTHER_SERVICE
    return [random.choice(others)] if others and random.random() < share else []
