"""The one runner: a neural stage is a text format around a model that turns text into text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from dialogue_engine.backends.runtime import Generate
from dialogue_engine.context import Context
from dialogue_engine.dialogue import ModelCall
from dialogue_engine.packs.pack import Pack


@dataclass(frozen=True)
class TextFormat:
    """How a turn becomes a model's inputs, usually one, and how their outputs are read."""

    write_inputs: Callable[[Context, Pack], list[str]]
    read_outputs: Callable[[Context, list[str], Pack], Context]

    @classmethod
    def single(
        cls,
        write: Callable[[Context, Pack], str],
        read: Callable[[Context, str, Pack], Context],
    ) -> "TextFormat":
        return cls(
            lambda context, pack: [write(context, pack)],
            lambda context, outputs, pack: read(context, outputs[0], pack),
        )


@dataclass(frozen=True)
class Runner:
    stage: str
    format: TextFormat
    generate: Generate
    pack: Pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        inputs = [self.format.write_inputs(context, self.pack) for context in contexts]
        generated = iter(self.generate([text for texts in inputs for text in texts]))
        done = []
        for context, texts in zip(contexts, inputs, strict=True):
            outputs = list(islice(generated, len(texts)))
            calls = (ModelCall(self.stage, *call) for call in zip(texts, outputs, strict=True))
            noted = context.having(calls=(*context.turn.calls, *calls))
            done.append(self.format.read_outputs(noted, outputs, self.pack))
        return done
