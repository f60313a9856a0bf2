"""Training examples for the thesis's tracker and policies, and for the tagger of acts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from dialogue_engine.acts import LEAST_SUPPORT
from dialogue_engine.context import Context
from dialogue_engine.lookup import look_up
from dialogue_engine.methods.thesis import policy, tracker
from dialogue_engine.packs.pack import Pack
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.training.sources import merged, with_intents


def for_tracker(sets: Sequence[TrainingSet]) -> Epochs:
    examples = [
        Example(tracker.write_input(context, pack), tracker.write_target(context))
        for context, pack in _turns(sets)
    ]
    return lambda _: list(examples)


def for_generative(sets: Sequence[TrainingSet]) -> Epochs:
    return _for_acts(sets, policy.write_generative_input, policy.write_grouped)


def for_classifier(sets: Sequence[TrainingSet]) -> Epochs:
    return _for_acts(sets, policy.write_classifier_input, policy.write_list)


def for_tagger(sets: Sequence[TrainingSet]) -> Epochs:
    return _for_acts(sets, policy.write_tagger_input, policy.write_grouped)


def _turns(sets: Sequence[TrainingSet]) -> list[tuple[Context, Pack]]:
    return [
        (context, source.pack)
        for dialogue, source in merged(sets)
        for context in with_intents(dialogue, source.pack)
        if context.turn.type != "chitchat"
    ]


def _for_acts(
    sets: Sequence[TrainingSet],
    write_input: Callable[[Context, Pack], str],
    write_target: Callable[[Iterable[str]], str],
) -> Epochs:
    labelled = [
        (write_input(look_up(context, pack), pack), set(map(str, context.turn.acts)))
        for context, pack in _turns(sets)
        if context.turn.acts is not None
    ]
    support = Counter(act for _, acts in labelled for act in acts)
    examples = [
        Example(source, write_target(act for act in acts if support[act] >= LEAST_SUPPORT))
        for source, acts in labelled
    ]
    return lambda _: list(examples)
