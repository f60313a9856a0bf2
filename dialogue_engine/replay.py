"""Running a system over a corpus's dialogues, all in step."""

from collections.abc import Callable, Sequence
from typing import Literal, get_args

from msgspec.structs import replace

from dialogue_engine.context import Context
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.pipeline import Pipeline

Protocol = Literal["rollout", "gold-state"]
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)


def replay(
    pipeline: Pipeline,
    dialogues: Sequence[Dialogue],
    protocol: Protocol,
    after_step: Callable[[int], bool] = bool,
) -> list[list[Turn]] | None:
    """Return the system's turns for each dialogue, or None if it was told to stop.

    `after_step` hears how many turns each step made, and says whether to go on.

    The system always hears the corpus's earlier responses. Under `gold-state`, the tracker's
    previous state and the policy's state are the gold ones too.
    """
    histories: list[tuple[Turn, ...]] = [() for _ in dialogues]
    predicted: list[list[Turn]] = [[] for _ in dialogues]
    for step in range(max((len(dialogue.turns) for dialogue in dialogues), default=0)):
        active = [i for i, dialogue in enumerate(dialogues) if step < len(dialogue.turns)]
        gold = [dialogues[i].turns[step] for i in active]
        tracked = pipeline.track(
            [
                Context(histories[i], Turn(turn.utterance), dialogues[i].id)
                for i, turn in zip(active, gold, strict=True)
            ]
        )
        given = [
            context.having(state=turn.state)
            if protocol == "gold-state" and turn.state is not None
            else context
            for context, turn in zip(tracked, gold, strict=True)
        ]
        # With no tables there is nothing to look up, and any policy would only be guessing.
        replied = pipeline.reply(given) if pipeline.pack.tables else given
        for i, turn, own, context in zip(active, gold, tracked, replied, strict=True):
            predicted[i].append(replace(context.turn, state=own.turn.state))
            histories[i] += (replace(context.turn, response=turn.response),)
        if not after_step(len(active)):
            return None
    return predicted
