"""The settings of a training run."""

from msgspec import Struct


class Recipe(Struct, frozen=True):
    backbone: str
    steps: int = 2000
    batch_size: int = 24
    learning_rate: float = 1.5e-3
    # LoRA's rank. With 0, every weight is trained.
    rank: int = 64
    seed: int = 0
    # A checkpoint's folder to start from, in place of the bare backbone.
    parent: str = ""
    # A classifier's labels.
    labels: tuple[str, ...] = ()
    # Stop once this many checks in a row bring no better loss on dev. With 0, never.
    patience: int = 0
    check_every: int = 200
    # The rate holds until this share of the steps is left, then falls to zero.
    decay: float = 0.6
