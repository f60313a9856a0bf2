"""Registering a checkpoint that was made elsewhere: a folder, or a name on Hugging Face."""

import re
import shutil
from pathlib import Path
from typing import TypeVar

from django.db import transaction
from msgspec import Struct

from dialogue_engine.backends import checkpoint as engine
from dialogue_engine.corpora.multiwoz_terms import SCHEMA
from dialogue_engine.errors import InputError
from dialogue_engine.files import open_files
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.schema import settable
from evaluation.catalog.models import Checkpoint, System
from evaluation.catalog.services import (
    add_system_for,
    check_new_name,
    checkpoint_home,
    register_checkpoint,
)

T = TypeVar("T")

_ADAPTER_CONFIG = "adapter_config.json"


class _AdapterConfig(Struct):
    base_model_name_or_path: str


class _ModelConfig(Struct):
    id2label: dict[int, str] = {}


def read_card(name: str, method: str, source: str) -> engine.Card:
    """Return the source's own card, or the little that can be told without one."""
    check_new_name(Checkpoint, name)
    check_new_name(System, name)
    folder = Path(source).expanduser()
    if checkpoint_home(name).exists() and checkpoint_home(name) != folder.resolve():
        raise InputError(
            f"{checkpoint_home(name)} is in the way; remove it, or choose another name"
        )
    backbone, labels = source, tuple[str, ...]()
    if folder.is_dir():
        if not any(folder.glob("*.safetensors")):
            raise InputError(f"{source}: holds no .safetensors weights, and no others are loaded")
        if (folder / engine.CARD).is_file():
            card = engine.Checkpoint(folder).card
            if card.method != method:
                raise InputError(
                    f"{source}: its card says that it is for {card.method}, not {method}"
                )
            return card
        backbone = str(folder.resolve())
        if (folder / engine.ADAPTER).is_file():
            backbone = _config(folder / _ADAPTER_CONFIG, _AdapterConfig).base_model_name_or_path
        elif METHODS[method].classifies:
            named = _config(folder / "config.json", _ModelConfig).id2label
            labels = tuple(named[number] for number in sorted(named))
    elif not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source):
        raise InputError(f"{source}: neither a folder nor a Hugging Face name such as owner/model")
    if METHODS[method].classifies and not labels:
        raise InputError(
            "a classifier must be a folder that lists its labels, in its card or config.json"
        )
    notes = "Trained elsewhere, on data that is not known here."
    return engine.Card(
        method, backbone, notes=notes, services=tuple(SCHEMA), slots=settable(SCHEMA), labels=labels
    )


@transaction.atomic
def add_outside_checkpoint(name: str, method: str, source: str) -> Checkpoint:
    card, origin = read_card(name, method, source), Path(source).expanduser()
    folder = checkpoint_home(name)
    # Whole weights without a card stay where they are, and the card points to them.
    is_own = (origin / engine.CARD).is_file() or (origin / engine.ADAPTER).is_file()
    if is_own and not folder.exists():
        shutil.copytree(origin, folder)
    folder.mkdir(parents=True, exist_ok=True)
    engine.write_card(folder, card)
    checkpoint = register_checkpoint(name, folder)
    add_system_for(checkpoint)
    return checkpoint


def _config(path: Path, shape: type[T]) -> T:
    with open_files(path) as files:
        return files.json(path.name, shape)
