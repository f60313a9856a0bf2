"""The engine's calls for scripts and notebooks. docs/library.md shows them."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from dialogue_engine.backends.checkpoint import CARD, Checkpoint
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.context import Context
from dialogue_engine.corpora import read_corpus
from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.dialogue import Turn
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.shipped import BUILT_IN_PACK, FIXTURES
from dialogue_engine.systems import Part, System, assemble

Location = str | os.PathLike[str]


def load_corpus(path: Location) -> Corpus:
    """Read a corpus from a folder, a zip or a file, in any layout that the portal imports."""
    return read_corpus(Path(path).expanduser())


def load_pack(pack: Location | Pack = BUILT_IN_PACK) -> Pack:
    """Read a pack from a spreadsheet or a folder, or a shipped one by its name."""
    if isinstance(pack, Pack):
        return pack
    path = Path(pack).expanduser()
    shipped = FIXTURES / "packs" / path
    return read_pack(shipped if shipped.is_dir() and not path.exists() else path)


class Chat:
    """One conversation. Its bookings are kept in its turns alone."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.turns: tuple[Turn, ...] = ()

    def say(self, utterance: str) -> Turn:
        """Return the new turn, with its `response`, `state` and `acts`."""
        today = self._pipeline.pack.today()
        [context] = self._pipeline([Context(self.turns, Turn(utterance), "chat", today=today)])
        self.turns += (context.turn,)
        return context.turn


@dataclass(frozen=True)
class Bot:
    """A named system, which can be set to work on a pack."""

    name: str
    system: System

    def chat(self, pack: Location | Pack = BUILT_IN_PACK) -> Chat:
        return Chat(self.pipeline(load_pack(pack)))

    def pipeline(self, pack: Pack, for_batches: bool = False) -> Pipeline:
        cache = os.environ.get("PORTAL_MODELS_DIR") or platformdirs.user_cache_dir(
            "dialogue-portal"
        )
        backbones = os.environ.get("PORTAL_BACKBONES_DIR")
        models = ModelStore(
            Path(cache), Path(backbones) if backbones else None, "auto", for_batches
        )
        return assemble(self.system, pack, RehearsalDesk(pack), models)


def load_system(name: Location = "default") -> Bot:
    """Load a shipped system by its name, or a tracker from its checkpoint's folder."""
    shipped = json.loads((FIXTURES / "systems.json").read_bytes())
    if name in shipped:
        folders = {
            stage: FIXTURES / "checkpoints" / checkpoint
            for stage, checkpoint in shipped[name].items()
            if stage != "description"
        }
    elif (Path(name) / CARD).is_file():
        folders = {"tracker": Path(name)}
    else:
        raise InputError(f"{name} is no checkpoint's folder, and none of {', '.join(shipped)}")
    parts = {stage: Part(Checkpoint(each).card.method, each) for stage, each in folders.items()}
    if METHODS[parts["tracker"].method].stage != "tracker":
        raise InputError(f"{name} is not a tracker's checkpoint")
    return Bot(Path(name).name, System(**parts))
