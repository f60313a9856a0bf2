"""A system is data: a tracker, a policy and a responder, each a checkpoint. This assembles one."""

from pathlib import Path

from msgspec import Struct

from dialogue_engine.agents.agent import Agent
from dialogue_engine.agents.stages import ServedStage
from dialogue_engine.backends.causal import LineWriter
from dialogue_engine.backends.runner import Runner
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.backends.served import ServedModel
from dialogue_engine.endpoints import Endpoint, EndpointStage
from dialogue_engine.errors import InputError
from dialogue_engine.methods.meanings.tracker import Tracker
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline, Stage
from dialogue_engine.policy.grounding import GroundedPolicy
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder

# A causal tracker has room in its cache for the earlier turns of so many dialogues.
_CACHED = 32


class Part(Struct, frozen=True):
    method: str
    checkpoint: Path


class System(Struct, frozen=True):
    # An agent is a whole system, as an endpoint may be.
    tracker: Part | ServedModel | Endpoint | Agent
    # Without a checkpoint, the policy is the rules and the responder the templates.
    policy: Part | ServedModel | None = None
    responder: Part | ServedModel | None = None


def runner(part: Part, pack: Pack, models: ModelStore) -> Stage:
    method, model = METHODS[part.method], models.load(part.checkpoint)
    if isinstance(model, LineWriter):
        if method.format is None:
            return Tracker(model, pack)
    elif method.format:
        return Runner(method.stage, method.format, model, pack)
    raise InputError(f"{part.checkpoint.name}: the method {part.method} cannot use such a model")


def is_quick(system: System, models: ModelStore) -> bool:
    """Whether it answers without waiting for a network or for a model to load."""
    parts = filter(None, (system.tracker, system.policy, system.responder))
    return all(isinstance(part, Part) and models.holds(part.checkpoint) for part in parts)


def assemble(system: System, pack: Pack, desk: Desk, models: ModelStore) -> Pipeline:
    def stage(name: str, part: Part | ServedModel) -> Stage:
        return (
            runner(part, pack, models) if isinstance(part, Part) else ServedStage(name, part, pack)
        )

    if isinstance(system.tracker, Agent):
        return system.tracker.pipeline(pack, desk)
    if not isinstance(system.tracker, Endpoint):
        tracker = stage("tracker", system.tracker)
    else:
        tracker = EndpointStage(system.tracker, pack)
        if system.tracker.is_whole:
            return Pipeline(pack, tracker, list, list, is_checked=False)
    chooser = system.policy and stage("policy", system.policy)
    return Pipeline(
        pack,
        tracker,
        GroundedPolicy(chooser, pack, desk) if chooser else RulePolicy(pack, desk),
        stage("responder", system.responder) if system.responder else TemplateResponder(pack),
        is_checked=not isinstance(system.tracker, Endpoint),
        dialogues_at_once=_CACHED if isinstance(tracker, Tracker) else Pipeline.dialogues_at_once,
    )
