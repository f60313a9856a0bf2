"""A method: a tracker that reads the whole dialogue and writes the whole state."""

from collections.abc import Sequence

from dialogue_engine import state as states
from dialogue_engine.backends.runner import TextFormat
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.methods.method import Method
from dialogue_engine.packs.pack import Pack
from dialogue_engine.training.examples import Epochs, Example, TrainingSet


def write_input(context: Context, pack: Pack) -> str:
    earlier = (f"user: {turn.utterance} system: {turn.response}" for turn in context.history)
    return " ".join([*earlier, f"user: {context.turn.utterance}"])


def write_target(context: Context) -> str:
    return " ; ".join(" = ".join(triple) for triple in states.triples(context.turn.state or {}))


def read_output(context: Context, output: str, pack: Pack) -> Context:
    parts = (each.strip().split(" = ") for each in output.split(";"))
    return context.having(state=states.build((p[0], p[1], p[2]) for p in parts if len(p) == 3))


def prepare(sources: Sequence[TrainingSet]) -> Epochs:
    examples = [
        Example(write_input(context, source.pack), write_target(context))
        for source in sources
        for dialogue in source.dialogues
        for context in contexts_of(dialogue.turns)
        if context.turn.state is not None
    ]
    return lambda random: random.sample(examples, len(examples))


WHOLE_STATE = Method("tracker", TextFormat.single(write_input, read_output), prepare)
