"""A checkpoint: a folder with a LoRA adapter or whole weights, and a model card."""

import hashlib
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from dialogue_engine.errors import InputError
from dialogue_engine.files import parse_json

CARD = "card.json"
TRAINED_ON = "trained_on.txt"
LABEL_SEPARATOR = "; "
ADAPTER = "adapter_model.safetensors"


class Card(Struct, frozen=True, omit_defaults=True):
    method: str
    backbone: str
    # Each corpus that it learnt from, with its credit.
    data: dict[str, str] = {}
    commands: tuple[str, ...] = ()
    seed: int = 0
    minutes: float = 0
    examples: int = 0
    notes: str = ""
    dev_scores: dict[str, float] = {}
    # The services that it has learnt, and so can serve, and their slots, as in `hotel-area`.
    services: tuple[str, ...] = ()
    slots: tuple[str, ...] = ()
    # A classifier's labels.
    labels: tuple[str, ...] = ()


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        if not (folder / CARD).is_file():
            raise InputError(f"{folder}: not a checkpoint, as it has no {CARD}")
        self.folder = folder
        self.card = parse_json((folder / CARD).read_text("utf-8"), Card, str(folder / CARD))

    @property
    def is_adapter(self) -> bool:
        return (self.folder / ADAPTER).is_file()

    @property
    def has_weights(self) -> bool:
        """Without any, the card only points to a model that lies elsewhere, as its backbone."""
        return any(self.folder.glob("*.safetensors"))

    def source(self, backbone: str) -> str:
        """Return where the whole model, or the one under the adapter, is loaded from."""
        return str(self.folder) if self.has_weights and not self.is_adapter else backbone

    @property
    def trained_on(self) -> set[str]:
        """The training dialogues' fingerprints, so that a report can say when it scores one."""
        path = self.folder / TRAINED_ON
        return set(path.read_text("ascii").split()) if path.is_file() else set()

    @cached_property
    def digest(self) -> str:
        """Identifies the weights, wherever the folder lies."""
        folder = self.folder if self.has_weights else Path(self.card.backbone)
        digest = hashlib.sha256(b"" if folder.is_dir() else self.card.backbone.encode())
        for path in sorted(folder.glob("*.safetensors")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")
