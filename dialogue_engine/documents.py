"""Reading the small files that people write by hand, in YAML or in JSON."""

from pathlib import Path
from typing import Any

import yaml

from dialogue_engine.errors import InputError
from dialogue_engine.files import open_files

MAX_CHARACTERS = 5_000_000
# Aliases let a short file stand for a huge one.
_MAX_VALUES = 1_000_000
_MAX_DEPTH = 50


def read_text(path: Path, name: str | None = None) -> str:
    if path.is_file() and path.stat().st_size > MAX_CHARACTERS:
        raise InputError(f"{name or path.name}: is over the limit of {MAX_CHARACTERS:,} bytes")
    with open_files(path, name) as files:
        if path.is_dir() or len(files.paths) != 1:
            raise InputError(f"{files.name}: must be one file")
        return files.text(files.paths[0])


def read_yaml(path: Path, name: str | None = None, as_written: bool = False) -> Any:
    """`as_written` keeps every value as text, where YAML would make 19:00 a number and no false."""
    text, name = read_text(path, name), name or path.name
    # JSON may be indented by tabs, which YAML forbids.
    text = text.expandtabs(1) if name.lower().endswith(".json") else text
    try:
        # libyaml, as the other parser refuses the question mark in `{text: Was it good?}`.
        _check_depth(text, name)
        document = yaml.load(text, yaml.CBaseLoader if as_written else yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: {error.problem}") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{name}: cannot be read as YAML ({type(error).__name__})") from None
    waiting, seen = [document], 0
    while waiting:
        value, seen = waiting.pop(), seen + 1
        waiting += (
            value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        )
        if seen + len(waiting) > _MAX_VALUES:
            raise InputError(f"{name}: holds more than the limit of {_MAX_VALUES:,} values")
    return document


def _check_depth(text: str, name: str) -> None:
    """libyaml's loader would run out of stack, and take the process with it."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise InputError(f"{name}: is nested more than {_MAX_DEPTH} deep")
