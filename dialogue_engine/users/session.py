"""Simulated users talking to a pipeline, all in step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from dialogue_engine.backends.served import ServedModel
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Dialogue, Split, Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.users.borrowing import Wordings
from dialogue_engine.users.continuing import errands_after
from dialogue_engine.users.goals import Errand, draw_errands
from dialogue_engine.users.served import PERSONAS, ServedUser, next_turns
from dialogue_engine.users.user import User

MAX_TURNS = 40
# Between a task's key and the number of its trial.
TRIAL = "#"


@dataclass(frozen=True)
class Users:
    """Who the simulated users are: rules, unless there is a model."""

    # Whether the pipeline is given what they mean, and not their words alone.
    are_understood: bool = False
    # Whether they keep to what a tracker of plain values can write.
    are_plain: bool = False
    wordings: Wordings | None = None
    model: ServedModel | None = None
    # Without one, each dialogue draws its own.
    persona: str = ""
    # The turns of a stored conversation that they carry on from.
    opening: tuple[Turn, ...] = ()

    def errands(self, pack: Pack, key: str) -> list[Errand]:
        """The trials of a task share its errands."""
        random = Random(key.partition(TRIAL)[0])
        if self.opening:
            return errands_after(self.opening, pack, random)
        return draw_errands(pack, random, self.are_plain or self.model is not None)


def task_key(seed: int, number: int) -> str:
    return f"seed-{seed}-{number:06}"


def converse(
    pipeline: Pipeline,
    keys: Sequence[str],
    split: Split,
    after_step: Callable[[int], bool] = bool,
    who: Users = Users(),
) -> list[tuple[Dialogue, list[Turn]]] | None:
    """Return each dialogue as its user meant it, with the system's own turns.

    A dialogue's key is its seed. `after_step` hears how many turns each step made, and can end it
    all, which gives None.
    """
    pack, randoms = pipeline.pack, [Random(f"{key} speaks") for key in keys]
    by_rule: dict[int, User] = {}
    by_model: dict[int, ServedUser] = {}
    for i, key in enumerate(keys):
        if who.model:
            persona = who.persona or Random(key.partition(TRIAL)[0]).choice(list(PERSONAS))
            by_model[i] = ServedUser(pack, who.errands(pack, key), persona, key)
        else:
            by_rule[i] = User(pack, who.errands(pack, key), randoms[i], who.are_plain, who.opening)
    given = [Turn(t.utterance, response=t.response, is_context=True) for t in who.opening]
    meant, own = [list(given) for _ in keys], [list(who.opening) for _ in keys]
    for _ in range(MAX_TURNS):
        # A dialogue in which the system has failed cannot succeed, and may only wait and wait.
        going = [i for i, turns in enumerate(own) if not (turns and turns[-1].failure)]
        if who.model:
            said = next_turns(who.model, {i: by_model[i] for i in going}, own)
        else:
            said = {i: turn for i in going if (turn := by_rule[i].speak())}
        if not said:
            break
        for i, turn in list(said.items()):
            if turn.failure:
                meant[i].append(said.pop(i))
            elif who.wordings and (
                text := who.wordings.reword(Context(tuple(meant[i]), turn), randoms[i])
            ):
                said[i] = replace(turn, utterance=text, is_borrowed=True)
        contexts = [
            Context(tuple(own[i]), turn if who.are_understood else Turn(turn.utterance), keys[i])
            for i, turn in said.items()
        ]
        for (i, turn), context in zip(said.items(), pipeline(contexts), strict=True):
            if i in by_rule:
                by_rule[i].listen(context.turn.acts or ())
            own[i].append(context.turn)
            meant[i].append(replace(turn, response=context.turn.response))
        if not after_step(len(said)):
            return None
    dialogues = []
    for i, key in enumerate(keys):
        task, _, trial = key.partition(TRIAL)
        goals = (by_model.get(i) or by_rule[i]).goals()
        dialogue = Dialogue(key, tuple(meant[i]), split, goals, replies_marked=not who.model)
        dialogues.append(replace(dialogue, task=task, trial=int(trial)) if trial else dialogue)
    return list(zip(dialogues, own, strict=True))
