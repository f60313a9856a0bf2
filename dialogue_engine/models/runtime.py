"""Choosing a runtime for a checkpoint: CTranslate2 on the CPU, transformers on a GPU."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from dialogue_engine.errors import InputError
from dialogue_engine.models.checkpoint import CARD, Checkpoint

# Texts in, one text out for each.
Generate = Callable[[Sequence[str]], list[str]]
Runtime = Literal["auto", "ctranslate2", "transformers"]

_MODELS_IN_MEMORY = 6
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
        import ctranslate2

        if not ctranslate2.get_cuda_device_count():
            return "ctranslate2"
        import torch

        return "transformers" if torch.cuda.is_available() else "ctranslate2"

    def load(self, folder: Path) -> Generate:
        """Return a checkpoint's model. Each is loaded once, whichever thread asks first."""
        if not (folder / CARD).is_file():
            raise InputError(f"{folder}: the checkpoint is no longer there")
        with _loading.setdefault((self, folder), threading.Lock()):
            # By the card's date too, in case other weights have taken the folder since.
            return _load(self, folder, (folder / CARD).stat().st_mtime_ns)


@lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load(store: ModelStore, folder: Path, _written: int) -> Generate:
    checkpoint = Checkpoint(folder)
    backbone = store.backbone(checkpoint.card.backbone)
    # Imported here because PyTorch takes seconds to load, and the CPU runtime has no use for it.
    if checkpoint.card.labels or store.runtime_name() == "transformers":
        from dialogue_engine.models.reference import ReferenceModel

        return ReferenceModel(checkpoint, backbone)
    from dialogue_engine.models.ctranslate import CTranslateModel

    return CTranslateModel(checkpoint, backbone, store.cache, store.for_batches)
