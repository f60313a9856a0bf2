"""Checking the paths that a command is to write."""

import os
from pathlib import Path

from dialogue_engine.errors import InputError


def check_outputs(paths: list[Path], inputs: list[Path]) -> None:
    """A bad path is found before the work, not after it."""
    taken = [path.resolve() for path in inputs]
    for path in paths:
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(
                f"cannot write {path}: it must be a file in a folder that you can write to"
            )
        if path.resolve() in taken:
            raise InputError(f"cannot write {path}: this command already uses that file")
        taken.append(path.resolve())
