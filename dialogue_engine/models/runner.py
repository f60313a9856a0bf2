"""The one runner: a neural stage is a text format around a sequence-to-sequence model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dialogue_engine.context import Context
from dialogue_engine.dialogue import ModelCall
from dialogue_engine.models.runtime import Generate
from dialogue_engine.packs.pack import Pack


@dataclass(frozen=True)
class TextFormat:
    stage: str
    write_input: Callable[[Context, Pack], str]
    read_output: Callable[[Context, str, Pack], Context]


@dataclass(frozen=True)
class Runner:
    format: TextFormat
    generate: Generate
    pack: Pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        inputs = [self.format.write_input(context, self.pack) for context in contexts]
        return [
            self.format.read_output(context, output, self.pack).having(
                calls=(*context.turn.calls, ModelCall(self.format.stage, text, output))
            )
            for context, text, output in zip(contexts, inputs, self.generate(inputs), strict=True)
        ]
