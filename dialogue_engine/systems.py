"""A system is data: a tracker, a policy and a responder, each by name. This assembles one."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from dialogue_engine.models.runner import Runner, TextFormat
from dialogue_engine.models.runtime import ModelStore
from dialogue_engine.packs.booking import Desk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline, Stage
from dialogue_engine.policies.rules import RulePolicy
from dialogue_engine.responders.templates import TemplateResponder
from dialogue_engine.trackers import changes

TRACKERS: dict[str, TextFormat] = {
    "tracker": TextFormat("tracker", changes.write_input, changes.read_output),
}
POLICIES: dict[str, Callable[[Pack, Desk], Stage]] = {"rules": RulePolicy}
RESPONDERS: dict[str, Callable[[Pack], Stage]] = {"templates": TemplateResponder}


class System(Struct, frozen=True):
    tracker: str
    # The tracker's checkpoint folder.
    checkpoint: Path
    policy: str = "rules"
    responder: str = "templates"


def assemble(system: System, pack: Pack, desk: Desk, models: ModelStore) -> Pipeline:
    return Pipeline(
        pack,
        Runner(TRACKERS[system.tracker], models.load(system.checkpoint), pack),
        POLICIES[system.policy](pack, desk),
        RESPONDERS[system.responder](pack),
    )
