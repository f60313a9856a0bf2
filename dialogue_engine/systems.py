"""A system is data: a tracker, a policy and a responder, each a checkpoint. This assembles one."""

from pathlib import Path

from msgspec import Struct

from dialogue_engine.backends.runner import Runner
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline, Stage
from dialogue_engine.policy.grounding import GroundedPolicy
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder


class Part(Struct, frozen=True):
    method: str
    checkpoint: Path


class Endpoint(Struct, frozen=True):
    url: str
    secret: str
    seconds: float
    # Whether it also decides and responds, or only tracks.
    is_whole: bool

    def __repr__(self) -> str:
        return "Endpoint(...)"  # So that no log or traceback holds the secret.


class System(Struct, frozen=True):
    tracker: Part | Endpoint
    # Without a checkpoint, the policy is the rules and the responder the templates.
    policy: Part | None = None
    responder: Part | None = None


def runner(part: Part, pack: Pack, models: ModelStore) -> Runner:
    method = METHODS[part.method]
    return Runner(method.stage, method.format, models.load(part.checkpoint), pack)


def is_quick(system: System, models: ModelStore) -> bool:
    """Whether it answers without waiting for a network or for a model to load."""
    parts = filter(None, (system.tracker, system.policy, system.responder))
    return all(isinstance(part, Part) and models.holds(part.checkpoint) for part in parts)


def assemble(system: System, pack: Pack, desk: Desk, models: ModelStore) -> Pipeline:
    tracker: Stage
    if isinstance(system.tracker, Part):
        tracker = runner(system.tracker, pack, models)
    else:
        from dialogue_engine.endpoints import EndpointStage  # Late, as few systems need HTTP.

        tracker = EndpointStage(system.tracker, pack)
        if system.tracker.is_whole:
            return Pipeline(pack, tracker, list, list, is_checked=False)
    chooser = system.policy and runner(system.policy, pack, models)
    return Pipeline(
        pack,
        tracker,
        GroundedPolicy(chooser, pack, desk) if chooser else RulePolicy(pack, desk),
        runner(system.responder, pack, models) if system.responder else TemplateResponder(pack),
        is_checked=isinstance(system.tracker, Part),
    )
