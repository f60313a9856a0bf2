"""Where a training run has got to, saved so that it can resume."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch

from dialogue_engine.errors import InputError
from dialogue_engine.training.recipe import Recipe

PROGRESS = "progress.pt"


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0
    # The lowest loss on dev so far, the weights that had it, and the checks since.
    best_loss: float = float("inf")
    best_weights: dict[str, torch.Tensor] | None = None
    checks_since_best: int = 0

    def note_check(self, loss: float, weights: dict[str, torch.Tensor]) -> None:
        self.checks_since_best += 1
        if loss < self.best_loss:
            self.best_loss, self.checks_since_best = loss, 0
            self.best_weights = {name: weight.detach().clone() for name, weight in weights.items()}

    def is_over(self, recipe: Recipe) -> bool:
        return self.step >= recipe.steps or 0 < recipe.patience <= self.checks_since_best


def resume(folder: Path, recipe: Recipe, model: Any, optimizer: Any) -> Progress:
    if not (folder / PROGRESS).exists():
        return Progress()
    saved = torch.load(folder / PROGRESS, map_location="cpu", weights_only=True)
    if msgspec.convert(saved["recipe"], Recipe) != recipe:
        raise InputError(
            f"{folder} holds a run with other settings; repeat those, or choose another name"
        )
    model.load_state_dict(saved["weights"], strict=False)
    optimizer.load_state_dict(saved["optimizer"])
    return Progress(**saved["progress"])


def save(folder: Path, recipe: Recipe, progress: Progress, weights: Any, optimizer: Any) -> None:
    saved = {
        "recipe": msgspec.to_builtins(recipe),
        "progress": vars(progress),
        "weights": weights,
        "optimizer": optimizer.state_dict(),
    }
    # A run that is killed while saving keeps its previous save.
    draft = folder / f"{PROGRESS}.part"
    torch.save(saved, draft)
    draft.replace(folder / PROGRESS)
