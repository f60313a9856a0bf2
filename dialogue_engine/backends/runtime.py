"""Choosing a runtime for a checkpoint: ONNX Runtime on the CPU, transformers on a GPU."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from shutil import which
from typing import Literal

from cachetools import LRUCache

from dialogue_engine.backends.causal import LineWriter
from dialogue_engine.backends.checkpoint import CARD, Checkpoint
from dialogue_engine.errors import InputError

# Texts in, one text out for each.
Generate = Callable[[Sequence[str]], list[str]]
Model = Generate | LineWriter
Runtime = Literal["auto", "onnxruntime", "transformers"]

MODELS_IN_MEMORY = 6

_loaded: LRUCache[object, Model] = LRUCache(MODELS_IN_MEMORY)
_keeping = threading.Lock()
_loading: dict[object, threading.Lock] = {}


@dataclass(frozen=True)
class ModelStore:
    # Where converted models are kept.
    cache: Path
    # A folder that holds backbones by name, for machines without Hugging Face.
    backbones: Path | None = None
    runtime: Runtime = "auto"
    # Batches get models of their own, set up for throughput, so a chat never queues behind one.
    for_batches: bool = False

    def backbone(self, name: str) -> str:
        folders = (
            (self.backbones / name, self.backbones / Path(name).name) if self.backbones else ()
        )
        return next((str(folder) for folder in folders if folder.is_dir()), name)

    def runtime_name(self) -> Runtime:
        if self.runtime != "auto":
            return self.runtime
        return "transformers" if self.has_gpu() else "onnxruntime"

    def has_gpu(self) -> bool:
        # The driver's own program is looked for first, as PyTorch takes seconds to load.
        if self.runtime == "onnxruntime" or not which("nvidia-smi"):
            return False
        from dialogue_engine.backends import devices

        return devices.has_gpu()

    def holds(self, folder: Path) -> bool:
        return _key(self, folder) in _loaded

    def load(self, folder: Path) -> Model:
        """Return a checkpoint's model. Each is loaded once, whichever thread asks first."""
        key = _key(self, folder)
        with _loading.setdefault((self, folder), threading.Lock()):
            with _keeping:
                model: Model | None = _loaded.get(key)
            if model is None:
                model = _load(self, folder)
                with _keeping:
                    _loaded[key] = model
            return model


def models_in_memory() -> int:
    return len(_loaded)


def _key(store: ModelStore, folder: Path) -> tuple[ModelStore, Path, int]:
    """By the card's date too, in case other weights have taken the folder since."""
    if not (folder / CARD).is_file():
        raise InputError(f"{folder}: the checkpoint is no longer there")
    return store, folder, (folder / CARD).stat().st_mtime_ns


def _load(store: ModelStore, folder: Path) -> Model:
    checkpoint = Checkpoint(folder)
    backbone = store.backbone(checkpoint.card.backbone)
    # Imported here because PyTorch takes seconds to load, and the CPU runtime has no use for it.
    if not checkpoint.card.labels and store.runtime_name() == "onnxruntime":
        from dialogue_engine.backends.causal_compiled import GRAPH, compiled_writer
        from dialogue_engine.backends.compiled import CompiledModel, compiled

        if ready := compiled(checkpoint, backbone, store.cache):
            load = compiled_writer if (ready / GRAPH).exists() else CompiledModel
            return load(ready, store.for_batches)
    from dialogue_engine.backends.causal_reference import reference_writer
    from dialogue_engine.backends.reference import ReferenceModel
    from dialogue_engine.backends.weights import is_causal

    if not checkpoint.card.labels and is_causal(checkpoint.source(backbone)):
        return reference_writer(checkpoint, backbone)
    return ReferenceModel(checkpoint, backbone)
