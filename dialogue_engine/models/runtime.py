"""Choosing a runtime for a checkpoint: CTranslate2 on the CPU, transformers on a GPU."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from dialogue_engine.models.checkpoint import Checkpoint

# Texts in, one text out for each.
Generate = Callable[[Sequence[str]], list[str]]
Runtime = Literal["auto", "ctranslate2", "transformers"]

_MODELS_IN_MEMORY = 6
_loading = threading.Lock()


@dataclass(frozen=True)
class ModelStore:
    # Where converted models are kept.
    cache: Path
    # A folder that holds backbones by name, for machines without Hugging Face.
    backbones: Path | None = None
    runtime: Runtime = "auto"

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
        with _loading:
            return _load(self, folder)


@lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load(store: ModelStore, folder: Path) -> Generate:
    checkpoint = Checkpoint(folder)
    backbone = store.backbone(checkpoint.card.backbone)
    # Imported here because PyTorch takes seconds to load, and the CPU runtime has no use for it.
    if checkpoint.card.labels or store.runtime_name() == "transformers":
        from dialogue_engine.models.reference import ReferenceModel

        return ReferenceModel(checkpoint, backbone)
    from dialogue_engine.models.ctranslate import CTranslateModel

    return CTranslateModel(checkpoint, backbone, store.cache)
