"""Writing files and folders whole or not at all, as a disk can fill up at any moment."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dialogue_engine.errors import InputError


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield a place for a file or folder, which takes the path once the block has ended well."""
    try:
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as scratch:
            yield (draft := Path(scratch, path.name))
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_output(path: Path, write: Callable[[BinaryIO], None], mode: int = 0) -> None:
    """Without a mode of its own, the file keeps that of the one that it replaces."""
    if path.exists() and not path.is_file():  # A pipe or a device has nothing to lose.
        with path.open("wb") as file:
            write(file)
        return
    path = path.resolve()  # A link stays a link.
    with drafted(path) as draft, draft.open("wb") as file:
        if mode:
            draft.chmod(mode)
        elif path.exists():
            shutil.copymode(path, draft)
        write(file)
        file.flush()
        os.fsync(file.fileno())
