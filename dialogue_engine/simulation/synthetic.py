"""Synthetic dialogues: a simulated user talks to the rule policy, and is always understood."""

from random import Random

from dialogue_engine.context import Context
from dialogue_engine.dialogue import Dialogue, Split, Turn
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policies.rules import RulePolicy
from dialogue_engine.responders.templates import TemplateResponder
from dialogue_engine.simulation.goals import draw_errands
from dialogue_engine.simulation.user import User

CREDIT = "Synthetic: simulated users talking to the rule policy. No person wrote or labelled it."
MAX_TURNS = 30


def synthetic_dialogues(pack: Pack, count: int, split: Split, seed: str) -> list[Dialogue]:
    pipeline = Pipeline(pack, list, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))
    dialogues = []
    for number in range(1, count + 1):
        key = f"{seed}-{split}-{number:04}"
        random = Random(key)
        user = User(pack, draw_errands(pack, random), random)
        turns: tuple[Turn, ...] = ()
        while len(turns) < MAX_TURNS and (
            said := user.speak(turns[-1].acts or () if turns else ())
        ):
            turns += (pipeline([Context(turns, said, key)])[0].having(ms={}).turn,)
        dialogues.append(Dialogue(key, turns, split, replies_marked=True))
    return dialogues
