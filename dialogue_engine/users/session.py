"""Simulated users talking to a pipeline, all in step."""

from collections.abc import Callable, Sequence
from random import Random

from msgspec.structs import replace

from dialogue_engine.context import Context
from dialogue_engine.dialogue import Dialogue, Split, Turn
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.users.borrowing import Wordings
from dialogue_engine.users.goals import draw_errands
from dialogue_engine.users.user import User

MAX_TURNS = 40


def converse(
    pipeline: Pipeline,
    keys: Sequence[str],
    split: Split,
    after_step: Callable[[int], bool] = bool,
    is_understood: bool = False,
    wordings: Wordings | None = None,
    is_plain: bool = False,
) -> list[tuple[Dialogue, list[Turn]]] | None:
    """Return each dialogue as its user meant it, with the system's own turns.

    A dialogue's key is its seed. The pipeline gets text alone, unless the user `is_understood`.
    A user who `is_plain` keeps to what a tracker of plain values can write.
    `after_step` hears how many turns each step made, and can end it all, which gives None.
    """
    randoms = [Random(key) for key in keys]
    pack = pipeline.pack
    users = [User(pack, draw_errands(pack, r, is_plain), r, is_plain) for r in randoms]
    meant: list[list[Turn]] = [[] for _ in keys]
    own: list[list[Turn]] = [[] for _ in keys]
    for _ in range(MAX_TURNS):
        # A dialogue in which the system has failed cannot succeed, and may only wait and wait.
        going = (i for i, turns in enumerate(own) if not (turns and turns[-1].failure))
        said = {i: turn for i in going if (turn := users[i].speak())}
        if not said:
            break
        for i, turn in said.items():
            if wordings and (text := wordings.reword(Context(tuple(meant[i]), turn), randoms[i])):
                said[i] = replace(turn, utterance=text, is_borrowed=True)
        contexts = [
            Context(tuple(own[i]), turn if is_understood else Turn(turn.utterance), keys[i])
            for i, turn in said.items()
        ]
        for (i, turn), context in zip(said.items(), pipeline(contexts), strict=True):
            users[i].listen(context.turn.acts or ())
            own[i].append(context.turn)
            meant[i].append(replace(turn, response=context.turn.response))
        if not after_step(len(said)):
            return None
    return [
        (Dialogue(key, tuple(turns), split, user.goals(), replies_marked=True), system)
        for key, user, turns, system in zip(keys, users, meant, own, strict=True)
    ]
