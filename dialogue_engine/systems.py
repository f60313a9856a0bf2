"""A system is data: a tracker, a policy and a responder, each a checkpoint. This assembles one."""

from pathlib import Path

from msgspec import Struct

from dialogue_engine.methods import METHODS
from dialogue_engine.models.runner import Runner
from dialogue_engine.models.runtime import ModelStore
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policies.grounding import GroundedPolicy
from dialogue_engine.policies.rules import RulePolicy
from dialogue_engine.responders.templates import TemplateResponder


class Part(Struct, frozen=True):
    method: str
    checkpoint: Path


class System(Struct, frozen=True):
    tracker: Part
    # Without a checkpoint, the policy is the rules and the responder the templates.
    policy: Part | None = None
    responder: Part | None = None


def runner(part: Part, pack: Pack, models: ModelStore) -> Runner:
    method = METHODS[part.method]
    return Runner(method.stage, method.format, models.load(part.checkpoint), pack)


def assemble(system: System, pack: Pack, desk: Desk, models: ModelStore) -> Pipeline:
    chooser = system.policy and runner(system.policy, pack, models)
    return Pipeline(
        pack,
        runner(system.tracker, pack, models),
        GroundedPolicy(chooser, pack, desk) if chooser else RulePolicy(pack, desk),
        runner(system.responder, pack, models) if system.responder else TemplateResponder(pack),
    )
