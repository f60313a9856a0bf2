"""Which of a pack's services a prompt shows, where they are too many to show them all."""

import math
from collections import Counter
from functools import lru_cache

from dialogue_engine.context import Context
from dialogue_engine.methods.meanings.hints import known_values, resembling, wished_slots
from dialogue_engine.methods.meanings.lines import Speller, plain
from dialogue_engine.methods.meanings.prompt import schema_text
from dialogue_engine.packs.pack import Pack

# In characters, of which a token has about three and a half.
_ROOM = 4500
_MOST_SHOWN = 5
_STEM, _SAMPLES = 5, 30
# A service's name counts for this many of its other words.
_NAME_WEIGHT = 3


def shown(context: Context, pack: Pack) -> tuple[str, ...]:
    """Return the service in hand and those that the message is most like, in the pack's order."""
    sizes = _sizes(pack)
    if sum(sizes.values()) <= _ROOM:
        return tuple(pack.schema)
    said, in_hand = context.turn.utterance, context.in_hand()
    stems = _stems(said)
    likeness = Counter[str]()
    for service, weights in _weights(pack).items():
        likeness[service] = round(100 * sum(weights.get(stem, 0) for stem in stems))
    named = {service for service, _, _ in resembling(said, pack, tuple(pack.schema))}
    ranked = sorted(
        pack.schema,
        key=lambda s: (s != in_hand, s not in named, -likeness[s], s not in context.previous_state),
    )
    # Always two, as a prompt with one would take every message to be about it.
    chosen = ranked[:2]
    for service in ranked[2:_MOST_SHOWN]:
        is_likely = likeness[service] or service in named or service in context.previous_state
        if is_likely and sum(sizes[each] for each in (*chosen, service)) <= _ROOM:
            chosen.append(service)
    return tuple(service for service in pack.schema if service in chosen)


@lru_cache(maxsize=256)
def _sizes(pack: Pack) -> dict[str, int]:
    return {name: len(schema_text(Speller(pack, (name,)))) for name in pack.schema}


@lru_cache(maxsize=256)
def _weights(pack: Pack) -> dict[str, dict[str, float]]:
    """Return each service's words, weighed by how few services have them."""
    own = {}
    for name, service in pack.schema.items():
        texts = [service.description, *(f"{s.name} {s.description}" for s in service.slots)]
        texts += (f"{intent.name} {intent.description}" for intent in service.intents)
        for slot in wished_slots(pack, name):
            texts += known_values(pack, name, slot)[:_SAMPLES]
        own[name] = dict.fromkeys(_stems(" ".join(texts)), 1)
        own[name] |= dict.fromkeys(_stems(f"{name} {pack.service(name).noun}"), _NAME_WEIGHT)
    holders = Counter(stem for stems in own.values() for stem in stems)
    return {
        name: {stem: weight * math.log(len(own) / holders[stem]) for stem, weight in stems.items()}
        for name, stems in own.items()
    }


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in plain(text).split() if len(word) > 2}
