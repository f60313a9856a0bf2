"""Training examples for GradRES."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.methods.gradres import format as gradres
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.responder import facts
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.values import ALTERNATIVE

# The more facts a response must state, the likelier the model is to leave one out.
_KEEP_BY_FACTS = (0.12, 0.35, 0.7, 1)
_KEEP_CHITCHAT = 0.5
_WITH_A_STRANGE_FACT = 0.3
_TELLING = ("inform", "offer", "confirm")
_LAST_QUESTION = re.compile(r"(?<=[.!]) [^.!]*\?$")


def prepare(sets: Sequence[TrainingSet]) -> Epochs:
    turns = [(context, source.pack) for source in sets for context in _faithful(source)]
    values: dict[str, list[str]] = {}
    for context, pack in turns:
        for act in _told(context, pack):
            values.setdefault(act.slot, []).append(act.value)

    def example(context: Context, pack: Pack, random: Random) -> Example:
        if random.random() < _WITH_A_STRANGE_FACT:
            context = _with_strange_fact(context, pack, values, random)
        return Example(gradres.write_input(context, pack), context.turn.response or "")

    return lambda random: [
        example(context, pack, random)
        for context, pack in turns
        if random.random() < _chance(context)
    ]


def _faithful(source: TrainingSet) -> Iterator[Context]:
    """A response that leaves out a fact would teach just that."""
    for dialogue in source.dialogues:
        for context in contexts_of(dialogue.turns):
            turn = context.turn
            if turn.acts is None and turn.type == "chitchat":
                context = context.having(acts=(general("chitchat"),))
            if not (context.turn.acts and turn.response) or turn.is_context:
                continue
            if not facts.unsaid(facts.facts_of(context.turn.acts), turn.response, source.pack):
                yield context


def _chance(context: Context) -> float:
    if context.turn.type == "chitchat":
        return _KEEP_CHITCHAT
    stated = len(facts.facts_of(context.turn.acts or ()))
    return _KEEP_BY_FACTS[min(stated, len(_KEEP_BY_FACTS) - 1)]


def _told(context: Context, pack: Pack) -> list[Act]:
    """A pack with tables has its own words for each of its slots, so it gets no strange ones."""
    acts = () if pack.tables else context.turn.acts or ()
    stated = facts.facts_of(acts)
    return [a for a in acts if a in stated and a.intent in _TELLING and ALTERNATIVE not in a.value]


def _with_strange_fact(
    context: Context, pack: Pack, values: dict[str, list[str]], random: Random
) -> Context:
    """Add another service's fact in a plain sentence: a way to say a slot that was never met."""
    told, acts, response = _told(context, pack), context.turn.acts or (), context.turn.response
    if not (told and response):
        return context
    like, slot = random.choice(told), random.choice(list(values))
    if like.service not in pack.schema or slot in pack.schema[like.service].slot:
        return context
    act = Act(like.service, like.intent, slot, random.choice(values[slot]))
    phrases = Phrases(pack, like.service)
    asking = _LAST_QUESTION.search(response)
    end, place = asking.start() if asking else len(response), acts.index(like) + random.randrange(2)
    stop = "" if response[:end].endswith((".", "!", "?")) else "."
    sentence = f"{stop} The {phrases.label(slot)} is {phrases.value(slot, act.value)}."
    return context.having(
        acts=(*acts[:place], act, *acts[place:]),
        response=response[:end] + sentence + response[end:],
    )
