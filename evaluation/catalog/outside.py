"""Registering a checkpoint that was made elsewhere: a folder, or a name on Hugging Face."""

import re
import shutil
import tempfile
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
from evaluation.outputs import drafted

T = TypeVar("T")

_ADAPTER_CONFIG = "adapter_config.json"
_WEIGHTS = ".safetensors"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class _AdapterConfig(Struct):
    base_model_name_or_path: str


class _ModelConfig(Struct):
    id2label: dict[int, str] = {}


def read_card(name: str, method: str, source: str) -> engine.Card:
    """Return the source's own card, or the little that can be told without one."""
    check_new_name(Checkpoint, name)
    check_new_name(System, name)
    folder = _located(source)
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
    elif not _HUB_NAME.fullmatch(source):
        raise InputError(f"{source}: neither a folder nor a Hugging Face name such as owner/model")
    if METHODS[method].classifies and not labels:
        raise InputError(
            "a classifier must be a folder that lists its labels, in its card or config.json"
        )
    notes = "Trained elsewhere, on data that is not known here."
    return engine.Card(
        method, backbone, notes=notes, services=tuple(SCHEMA), slots=settable(SCHEMA), labels=labels
    )


def add_outside_checkpoint(name: str, method: str, source: str) -> Checkpoint:
    """A folder's files are copied, so that a backup has them and the folder can go."""
    card, origin = read_card(name, method, source), _located(source)
    folder = checkpoint_home(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists():  # It is the source itself.
        engine.write_card(folder, card)
    else:
        with drafted(folder) as draft:
            _copy_model(origin, draft)
            engine.write_card(draft, card)
    with transaction.atomic():
        checkpoint = register_checkpoint(name, folder)
        add_system_for(checkpoint)
    return checkpoint


def store_pointed_models() -> None:
    """Copy in the whole models that version 0.1.0 only pointed to, where they are still there."""
    for checkpoint in Checkpoint.objects.filter(is_built_in=False):
        folder, origin = checkpoint.folder, Path(checkpoint.card.backbone)
        is_pointer = (folder / engine.CARD).is_file() and not engine.Checkpoint(folder).has_weights
        if is_pointer and origin.is_absolute() and origin.is_dir():
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
                _copy_model(origin, Path(scratch))
                # The weights come last, as they are what makes the folder a model.
                for path in sorted(Path(scratch).iterdir(), key=lambda p: p.suffix == _WEIGHTS):
                    path.replace(folder / path.name)


def _located(source: str) -> Path:
    """An adapter on Hugging Face is downloaded now. A whole model there waits for its first use."""
    folder = Path(source).expanduser()
    if folder.is_dir() or not _HUB_NAME.fullmatch(source):
        return folder
    from huggingface_hub import errors, hf_hub_download  # Late, as it is slow to load.

    try:
        config = Path(hf_hub_download(source, _ADAPTER_CONFIG))
    except (OSError, ValueError, errors.EntryNotFoundError):
        return folder
    try:
        hf_hub_download(source, engine.ADAPTER, revision=config.parent.name)
    except OSError as error:
        raise InputError(f"{source}: cannot download its {engine.ADAPTER}") from error
    return config.parent


def _copy_model(origin: Path, folder: Path) -> None:
    """Copy what is loaded, and not a trainer's states or the same weights in other formats."""
    folder.mkdir(exist_ok=True)
    for path in origin.iterdir() if origin.is_dir() else ():
        if path.is_file() and path.suffix in (_WEIGHTS, ".json", ".txt", ".model", ".md"):
            shutil.copyfile(path, folder / path.name)


def _config(path: Path, shape: type[T]) -> T:
    with open_files(path) as files:
        return files.json(path.name, shape)
