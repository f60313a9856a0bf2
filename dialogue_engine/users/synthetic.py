"""Synthetic dialogues: a simulated user talks to the rule policy, and is always understood."""

from msgspec.structs import replace

from dialogue_engine.dialogue import Dialogue, Split
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.users.session import Users, converse

CREDIT = "Synthetic: simulated users talking to a system. No person wrote or labelled it."


def synthetic_dialogues(pack: Pack, count: int, split: Split, seed: str) -> list[Dialogue]:
    pipeline = Pipeline(pack, list, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))
    keys = [f"{seed}-{split}-{number:04}" for number in range(1, count + 1)]
    held = converse(pipeline, keys, split, who=Users(are_understood=True, are_plain=True))
    # The goals go, as a replay of these turns does not follow where another system leads.
    return [
        replace(dialogue, turns=tuple(replace(turn, ms={}) for turn in turns), goals=None)
        for dialogue, turns in held or ()
    ]
