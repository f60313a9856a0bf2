"""Passing checkpoints between hosts through Django's storage, each as one zip under its digest."""

import tempfile
import zipfile
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from filelock import FileLock

from dialogue_engine.backends.checkpoint import CARD
from dialogue_engine.errors import InputError

_KEPT = (".json", ".safetensors", ".txt", ".model")


def put(folder: Path, digest: str) -> None:
    if settings.EMBEDDED or not (folder / CARD).is_file() or default_storage.exists(_name(digest)):
        return
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            for path in sorted(folder.iterdir()):
                if path.suffix in _KEPT:
                    archive.write(path, path.name)
        default_storage.save(_name(digest), File(file))


def fetched(home: Path, digest: str) -> Path:
    """Return this host's copy of a checkpoint. With one host only, that is where it was made."""
    if settings.EMBEDDED:
        return home
    folder: Path = settings.MODELS_DIR / "checkpoints" / digest
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _unpack(digest, folder)
    return folder


def _unpack(digest: str, folder: Path) -> None:
    if not default_storage.exists(_name(digest)):
        raise InputError(f"{_name(digest)} is not in the storage, which every host must share")
    # The finished folder appears at once or not at all.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        with default_storage.open(_name(digest)) as file, zipfile.ZipFile(file) as archive:
            archive.extractall(Path(scratch, "whole"))
        Path(scratch, "whole").rename(folder)


def _name(digest: str) -> str:
    return f"checkpoints/{digest}.zip"
