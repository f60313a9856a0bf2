"""Running a system over a corpus's dialogues, many at a time."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Literal, get_args

from msgspec.structs import replace

from dialogue_engine.context import Context
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.pipeline import Pipeline

Protocol = Literal["rollout", "gold-state", "gold-acts"]
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)


def replay(
    pipeline: Pipeline,
    dialogues: Sequence[Dialogue],
    protocol: Protocol,
    after_step: Callable[[int], bool] = bool,
    tells_frames: bool = False,
) -> list[list[Turn]] | None:
    """Return the system's turns for each dialogue, or None if it was told to stop.

    The system always hears the corpus's earlier responses. Under `gold-state`, the tracker's
    previous state and the policy's state are the gold ones too. Under `gold-acts`, only the
    responder runs. `after_step` hears how many turns each step made, and says whether to go on.
    With `tells_frames`, as SGD's protocol allows, the tracker is told each turn's services.
    """
    histories: list[tuple[Turn, ...]] = [() for _ in dialogues]
    predicted: list[list[Turn]] = [[] for _ in dialogues]
    waiting = (i for i, dialogue in enumerate(dialogues) if dialogue.turns)
    active: list[int] = []
    while active := [*active, *islice(waiting, pipeline.dialogues_at_once - len(active))]:
        gold = [dialogues[i].turns[len(predicted[i])] for i in active]
        contexts = [
            Context(
                histories[i],
                Turn(turn.utterance),
                dialogues[i].id,
                tuple(turn.intents or ()) if tells_frames else (),
                is_replay=True,
            )
            for i, turn in zip(active, gold, strict=True)
        ]
        for i, turn, (own, given) in zip(
            active, gold, _step(pipeline, contexts, gold, protocol), strict=True
        ):
            predicted[i].append(own)
            histories[i] += (replace(given, response=turn.response),)
        if not after_step(len(active)):
            return None
        active = [i for i in active if len(predicted[i]) < len(dialogues[i].turns)]
    return predicted


def _step(
    pipeline: Pipeline, contexts: list[Context], gold: list[Turn], protocol: Protocol
) -> list[tuple[Turn, Turn]]:
    """Return each turn twice: as the system's own, and as the next turn will remember it."""
    if protocol == "gold-acts":
        given = [
            c.having(type=turn.type, acts=turn.acts) for c, turn in zip(contexts, gold, strict=True)
        ]
        return [(replace(c.turn, type=None), c.turn) for c in pipeline.respond(given)]
    given = tracked = pipeline.track(contexts)
    if protocol == "gold-state":
        given = list(map(_with_gold_state, tracked, gold))
    # With no tables there is nothing to look up, and any policy would only be guessing.
    replied = pipeline.reply(given) if pipeline.pack.tables else given
    return [
        (
            replace(
                c.turn, state=own.turn.state, intents=own.turn.intents, user_acts=own.turn.user_acts
            ),
            c.turn,
        )
        for own, c in zip(tracked, replied, strict=True)
    ]


def _with_gold_state(context: Context, gold: Turn) -> Context:
    if gold.intents is not None:  # Such a corpus's state also holds intents and requests.
        context = context.having(intents=gold.intents, user_acts=gold.user_acts)
    return context if gold.state is None else context.having(state=gold.state)
